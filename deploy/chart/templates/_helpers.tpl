{{/* Names don't depend on the release's: a cluster has one scheduler called gpuaas. */}}

{{- define "gpuaas.selector" -}}
app.kubernetes.io/name: gpuaas
{{- end }}

{{- define "gpuaas.labels" -}}
{{ include "gpuaas.selector" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "gpuaas.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "gpuaas.labels" . | nindent 2 }}
{{- end }}

{{- define "gpuaas.policyConfigMap" -}}
{{ .Values.existingPolicyConfigMap | default "gpuaas-policy" }}
{{- end }}

{{/* CEL: whether the pod spec that the argument names asks for a resource that we schedule as a GPU.
     Kubernetes requires a limit for each. */}}
{{- define "gpuaas.asksForGpus" -}}
[{{ . }}.containers, {{ . }}.?initContainers.orValue([])].exists(list,
  list.exists(c, has(c.resources) && has(c.resources.limits) && c.resources.limits.exists(name,
    (name in ['nvidia.com/gpu', 'nvidia.com/gpu.shared', 'amd.com/gpu'] ||
     name.startsWith('nvidia.com/mig-')) && string(dyn(c.resources.limits)[name]) != '0')))
{{- end }}

{{- define "gpuaas.optedIn" -}}
namespaceSelector:
  matchLabels: {gpuaas.io/managed: "true"}
{{- end }}

{{/* Not empty if anything is done to pods at admission. */}}
{{- define "gpuaas.admits" -}}
{{- with .Values.admission }}{{ if or .route .webhook.enabled (ne .bypass "allow") }}true{{ end }}{{ end }}
{{- end }}
