# How kubectl-gpuaas finds the service, and who may use it. See docs/kubernetes-access.md.
{{- if not .Values.watchOnly }}
{{- $service := "https:gpuaas:https" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: gpuaas
  namespace: kube-public
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
data:
  namespace: {{ .Release.Namespace | quote }}
  service: {{ $service | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpuaas-signpost
  namespace: kube-public
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [gpuaas]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpuaas-signpost
  namespace: kube-public
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuaas-signpost}
subjects:
  - {kind: ServiceAccount, name: gpuaas, namespace: {{ .Release.Namespace | quote }}}
---
# Bind it to those who may pause preemption, and see and cancel every job.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuaas-admin
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
rules:
  - apiGroups: [gpuaas.io]
    resources: [schedulers]
    verbs: [update]
---
# Taking a ticket. Nobody signs these requests, and this role can't approve any.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gpuaas-user
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
rules:
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpuaas-user
  namespace: kube-public
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [gpuaas]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: gpuaas-proxy
  {{- include "gpuaas.metadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: [{{ $service | quote }}]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gpuaas-user
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gpuaas-user}
subjects: {{- toYaml .Values.cliUsers | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpuaas-user
  namespace: kube-public
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuaas-user}
subjects: {{- toYaml .Values.cliUsers | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: gpuaas-proxy
  {{- include "gpuaas.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gpuaas-proxy}
subjects: {{- toYaml .Values.cliUsers | nindent 2 }}
{{- end }}
