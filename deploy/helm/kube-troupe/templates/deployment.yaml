{{- range .Values.extraArgs }}
  {{- if regexMatch "^(--(mode|controllers|namespace|listen|leader-elect|leader-elect-resource-name|leader-elect-resource-namespace)(=|$)|-n)" . }}
    {{- fail (printf "extraArgs cannot hold %s, as the RBAC or the probes would not match: use the chart's values" .) }}
  {{- end }}
{{- end }}
{{- $priority := .Values.priorityClassName }}
{{- if and (kindIs "invalid" $priority) (eq .Values.mode "replace") }}
  {{- $priority = "system-cluster-critical" }}
{{- end -}}

apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "troupe.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # A replica is ready once its caches are complete, so a leader that is replaced always has a warm successor.
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "troupe.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "troupe.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      {{- with $priority }}
      priorityClassName: {{ quote . }}
      {{- end }}
      dnsPolicy: {{ .Values.dnsPolicy }}
      enableServiceLinks: false
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "troupe.selector" $ | nindent 14 }}
        {{- end }}
      volumes: {{ toJson .Values.extraVolumes }}
      containers:
        - name: troupe
          {{- $repository := required "set image.repository to an image that you built from deploy/Dockerfile" .Values.image.repository }}
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"") | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --mode={{ .Values.mode }}
            - --listen=:{{ .Values.port }}
            - {{ printf "--leader-elect-resource-name=%s" (include "troupe.leaseName" .) | quote }}
            - --leader-elect-resource-namespace={{ .Release.Namespace }}
            {{- with .Values.controllers }}
            - {{ printf "--controllers=%s" (join "," .) | quote }}
            {{- end }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range .Values.allowCidrs }}
            - {{ printf "--allow-cidr=%s" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- $env := .Values.extraEnv }}
          {{- if .Values.apiServer.host }}
            {{- $env = append $env (dict "name" "KUBERNETES_SERVICE_HOST" "value" .Values.apiServer.host) }}
            {{- $env = append $env (dict "name" "KUBERNETES_SERVICE_PORT" "value" (toString .Values.apiServer.port)) }}
          {{- end }}
          env: {{ toJson $env }}
          ports:
            - { name: http, containerPort: {{ .Values.port }} }
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: {{ toJson .Values.extraVolumeMounts }}
