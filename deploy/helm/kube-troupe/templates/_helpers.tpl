{{- define "troupe.selector" -}}
app.kubernetes.io/name: kube-troupe
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "troupe.labels" -}}
{{ include "troupe.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Of an object that is named after the release. */}}
{{- define "troupe.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "troupe.labels" . | nindent 2 }}
{{- end }}
