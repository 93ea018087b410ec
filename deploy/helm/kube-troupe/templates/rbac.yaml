{{- $generated := .Files.Get "rules.yaml" | fromYaml }}
{{- $cluster := .Values.extraRules }}
{{- $served := list }}
{{- $lease := list }}
{{- $builtIn := include "troupe.builtIn" . | fromJsonArray }}
{{- $leaseName := include "troupe.leaseName" . }}
{{- range $builtIn }}
  {{- $rules := index $generated . $.Values.mode }}
  {{- $cluster = concat $cluster $rules.cluster }}
  {{- $served = concat $served $rules.served }}
  {{- $lease = concat $lease $rules.lease }}
{{- end }}
{{- if or (empty $builtIn) (gt (len (.Values.controllers | default list)) (len $builtIn)) }}
  {{- /* A user's type has its rules in extraRules, and needs the Lease in the modes in which `selector` does. */}}
  {{- $lease = concat $lease (index $generated "selector" .Values.mode).lease }}
{{- end }}
{{- range $lease }}
  {{- if .resourceNames }}{{ $_ := set . "resourceNames" (list $leaseName) }}{{ end }}
{{- end }}
{{- if and $lease (empty $builtIn) (hasPrefix "kube-troupe-" $leaseName) }}
  {{- /* It warns if another process holds the common Lease. */}}
  {{- $lease = append $lease (merge (dict "resourceNames" (list "kube-troupe") "verbs" (list "get")) (first $lease)) }}
{{- end }}

{{- /* The rules by namespace; the ClusterRole's are under the empty one. */}}
{{- $roles := dict "" (ternary $cluster (concat $cluster $served) (not (empty .Values.namespaces))) }}
{{- range .Values.namespaces }}
  {{- $_ := set $roles . $served }}
{{- end }}
{{- range $namespace, $rules := .Values.extraRoles }}
  {{- $_ := set $roles $namespace (concat (get $roles $namespace | default list) $rules) }}
{{- end }}
{{- $_ := set $roles .Release.Namespace (concat (get $roles .Release.Namespace | default list) $lease) }}
{{- $name := printf "kube-troupe:%s:%s" .Release.Namespace .Release.Name -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
{{- range $namespace, $rules := $roles }}
{{- if $rules }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
{{- $metadata := dict "name" $name "labels" (include "troupe.labels" $ | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml (uniq $rules) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    namespace: {{ $.Release.Namespace | quote }}
    name: {{ $.Release.Name | quote }}
{{- end }}
{{- end }}
