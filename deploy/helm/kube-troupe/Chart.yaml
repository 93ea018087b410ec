apiVersion: v2
name: kube-troupe
description: An actor-model multi-controller runtime that publishes the endpoints of Kubernetes Services.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
