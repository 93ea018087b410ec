{{- if .Values.serviceMonitor.enabled }}
---
# Only Prometheus uses this Service.
apiVersion: v1
kind: Service
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "troupe.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.port }}, targetPort: http }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "troupe.selector" . | nindent 6 }}
  endpoints:
    - { port: http, interval: {{ quote .Values.serviceMonitor.interval }} }
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
    {{- with .Values.alerts.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
