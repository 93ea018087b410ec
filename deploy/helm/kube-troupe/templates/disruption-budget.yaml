apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "troupe.selector" . | nindent 6 }}
