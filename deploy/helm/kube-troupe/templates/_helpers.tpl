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

{{/* The built-in types that run, as a JSON list. */}}
{{- define "troupe.builtIn" -}}
{{- $generated := .Files.Get "rules.yaml" | fromYaml }}
{{- $names := list }}
{{- /* `helm upgrade --reuse-values` leaves out a value that the earlier chart lacked. */}}
{{- if ne (toString .Values.builtIn) "false" }}
  {{- range .Values.controllers | default (keys $generated | sortAlpha) }}
    {{- if hasKey $generated . }}
      {{- $names = append $names . }}
    {{- else if not (regexMatch "(^| )--actor[= ]" (join " " $.Values.extraArgs)) }}
      {{- fail (printf "controllers cannot hold %q: choose from %s" . (keys $generated | sortAlpha | join ", ")) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toJson $names }}
{{- end }}

{{- define "troupe.leaseName" -}}
{{- $alone := empty (include "troupe.builtIn" . | fromJsonArray) }}
{{- .Values.leaseName | default (ternary (printf "kube-troupe-%s" .Release.Name) "kube-troupe" $alone) }}
{{- end }}
