apiVersion: v1
kind: ServiceAccount
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuaas
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
rules:
  # What there is, and where a pod may run.
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, persistentvolumes, persistentvolumeclaims]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  {{- if .Values.admission.webhook.enabled }}
  # Whether a new pod's claims are for GPUs.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates, deviceclasses]
    verbs: [get]
  {{- end }}
  {{- if not .Values.watchOnly }}
  # Placing and preempting. A borrower whose disruption budget forbids eviction is deleted.
  - apiGroups: [""]
    resources: [pods/binding, pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch, delete]
  # Whether a victim's Job has a podFailurePolicy, and its backoffLimit if it is not to be requeued.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, patch]
  # Naming the node for a claim that waits for its first consumer, or its local volume.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
  # Saying why.
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  # Who is calling our API, and what they may do.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  # Redeeming the tickets of kubectl-gpuaas.
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [get, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpuaas
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpuaas}
subjects:
  - {kind: ServiceAccount, name: gpuaas, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
rules:
  {{- if not .Values.watchOnly }}
  # RBAC can't limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [gpuaas]
    verbs: [get, update]
  {{- end }}
  # The policy.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuaas}
subjects:
  - {kind: ServiceAccount, name: gpuaas, namespace: {{ .Release.Namespace | quote }}}
