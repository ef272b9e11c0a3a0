# deploy/README.md describes every value.

image:
  repository: gpuaas  # build deploy/Containerfile, push it, and name it here
  tag: ""             # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# The policy (docs/policy.md): its keys, or its text, as from --set-file policy=policy.yaml.
policy:
# Or a ConfigMap of your own in the release's namespace, with the key policy.yaml.
existingPolicyConfigMap: ""
# Who changes the policy, for the audit log (docs/audit.md).
policyAuthor:
  required: false  # refuse a change that doesn't name its author truly
  name: ""         # yours, as `kubectl auth whoami` prints it

# Schedule nothing, and get only the right to read (docs/kubernetes-watch.md).
watchOnly: false

# Stopped schedulers whose pods are ours too, such as [volcano] (docs/kubernetes-workloads.md).
answerTo: []

# Confines the scheduler. Empty is the whole cluster.
confine:
  nodeSelector: ""  # such as "pool=research"
  namespaces: []    # such as [vision, "speech-*"]

# For GPU pods in namespaces with the label gpuaas.io/managed: "true".
admission:
  bypass: allow  # allow, warn or deny those that go around gpuaas
  route: false   # give them schedulerName: gpuaas
  # The same by a webhook, for clusters with no MutatingAdmissionPolicy.
  webhook:
    enabled: false
    tlsSecret: ""    # for gpuaas-admission.NAMESPACE.svc; by default the chart makes one
    caBundle: ""     # its authority, as PEM
    annotations: {}  # or those by which cert-manager, say, fills that in

# A server that holds dcgm-exporter's metrics, for finding idle GPUs (docs/idle.md).
prometheus:
  url: ""              # such as http://prometheus-operated.monitoring:9090
  interval: 30s        # no shorter than its scrape interval
  caConfigMap: ""      # with the key ca.crt
  tokenSecret: ""      # with the key token
  useOwnToken: false   # or send our service account's

ledger:
  persistent: true
  size: 5Gi
  storageClass: ""  # the cluster's default
  existingClaim: ""

# A Secret of type kubernetes.io/tls. Without one, the service makes a certificate of its own.
tlsSecret: ""
service:
  type: ClusterIP
  port: 443

# The dashboard, on that Service (docs/dashboard-access.md).
dashboard:
  url: ""        # where users open it, if not through kubectl port-forward
  hostNames: []  # further names by which browsers ask for it
  sessionLife: 12h
  # An authenticating proxy in front of it. It is believed only with one of the first two.
  proxy:
    secret: ""       # a Secret with the key secret
    caConfigMap: ""  # with the key ca.crt, the authority of its client certificate
    name: ""         # that certificate's common name
    userHeader: X-Forwarded-User
    groupsHeader: ""  # such as X-Forwarded-Groups; the proxy must drop the client's own
    groupsSeparator: ","
    prefix: ""        # before each user and group, such as "oidc:"

# Who may reach the service with kubectl-gpuaas. Their RBAC decides what they see there.
cliUsers:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

metrics:
  annotations: true      # prometheus.io/scrape and its kin, on the Service
  serviceMonitor: false  # needs the Prometheus Operator
  serviceMonitorLabels: {}
  tlsConfig: {}          # the ServiceMonitor's; empty leaves the certificate unchecked
logFormat: text  # or json
# A Secret with the addresses of webhooks: its key K is the policy's url_file /etc/gpuaas/webhooks/K.
webhookSecret: ""

# The scheduler's own pod.
resources:
  requests: {cpu: 200m, memory: 256Mi}
fsGroup: 65532  # makes the volume writable; left out on OpenShift, which assigns its own
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
