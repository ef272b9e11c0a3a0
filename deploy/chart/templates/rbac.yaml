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
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices, resourceclaims, deviceclasses]
    verbs: [list, watch]
  # What pods' owners and PodGroups declare for them. The cluster needn't have these.
  {{- range $group, $resources := dict
      "batch" "jobs"
      "apps" "replicasets, deployments, statefulsets"
      "jobset.x-k8s.io" "jobsets"
      "leaderworkerset.x-k8s.io" "leaderworkersets"
      "trainer.kubeflow.org" "trainjobs"
      "kubeflow.org" "pytorchjobs, tfjobs, jaxjobs, xgboostjobs, paddlejobs, mpijobs"
      "ray.io" "rayclusters, rayjobs, rayservices"
      "batch.volcano.sh" "jobs"
      "scheduling.volcano.sh" "podgroups"
      "scheduling.x-k8s.io" "podgroups"
      "scheduling.run.ai" "podgroups"
      "scheduling.k8s.io" "priorityclasses"
      "kueue.x-k8s.io" "workloadpriorityclasses" }}
  - apiGroups: [{{ $group }}]
    resources: [{{ $resources }}]
    verbs: [get, list, watch]
  {{- end }}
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
  # A victim's backoffLimit if it is not to be requeued, waking a Job that hasn't replaced a victim,
  # and resuming one that waits for Kueue.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [patch]
  # Suspending a RayJob that its preemption would fail, and resuming it.
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [patch]
  # Controllers make no pods for a PodGroup of Volcano until it is Inqueue.
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups, podgroups/status]
    verbs: [patch]
  # Naming the node for a claim that waits for its first consumer, or its local volume.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
  # Allocating devices to a claim. From Kubernetes 1.36 that takes resourceclaims/binding too.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaims/status, resourceclaims/binding]
    verbs: [patch]
  # A claim with parameters for its driver may refuse a patch, so its finalizer is added this way.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [get, update]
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
