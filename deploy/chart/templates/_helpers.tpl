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
