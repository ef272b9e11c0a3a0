{{- if and .Values.existingPolicyConfigMap .Values.policy }}
{{- fail "set policy or existingPolicyConfigMap, not both" }}
{{- else if not .Values.existingPolicyConfigMap }}
{{- $policy := .Values.policy | default "teams: {everyone: {namespaces: ['*']}}" }}
# The service watches it, so a change needs no restart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gpuaas.policyConfigMap" . }}
  {{- include "gpuaas.metadata" . | nindent 2 }}
  {{- if .Values.policyAuthor.required }}
  {{- $hint := "set policyAuthor.name to the user name that 'kubectl auth whoami' prints" }}
  annotations:
    gpuaas.io/changed-by: {{ required $hint .Values.policyAuthor.name | quote }}
  {{- end }}
data:
  policy.yaml: {{ ternary $policy (toYaml $policy) (kindIs "string" $policy) | toJson }}
{{- end }}
