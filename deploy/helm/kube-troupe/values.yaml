# shadow writes nothing, alongside only what no stock controller writes, and replace everything.
mode: shadow
# False for an image of `troupe build`, which has only your types. That command writes the values for it.
builtIn: true
# The actor types to run, built-in or from an --actor in extraArgs. Empty for all.
controllers: []
# The namespaces to serve, which must exist. Empty for all.
namespaces: []
# The Lease, in the release's namespace. Default: kube-troupe, or kube-troupe-RELEASE where no built-in type runs.
leaseName: ""
# The ranges whose addresses the catalog may publish and probe. Its CRDs come from `troupe crds`.
allowCidrs: []
# More flags for `troupe run`, such as --max-endpoints-per-slice=200. Those that decide the RBAC have values of their own.
extraArgs: []
# More rules for the ClusterRole, for the types of --actor. `troupe rbac --actor FILE` prints them.
extraRules: []
# The same for Roles, by namespace.
extraRoles: {}

image:
  # Required: build deploy/Dockerfile and push it to a registry of yours.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2
port: 8086

# Default: the address of the `kubernetes` Service, whose endpoints the API server publishes itself.
apiServer:
  host: ""
  port: 443
# Default is the Node's resolver. The cluster's own is behind a Service whose endpoints troupe may publish.
dnsPolicy: Default

# Default: system-cluster-critical in replace mode, else none.
priorityClassName: null
# Memory grows with the cluster. A CPU limit would delay the Lease's renewals.
resources:
  requests: { cpu: 100m, memory: 256Mi }
# A null removes a field, for platforms that assign the user themselves.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
nodeSelector: { kubernetes.io/os: linux }
tolerations: []
affinity: {}
podAnnotations: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alerts:
  enabled: false
  labels: {}
