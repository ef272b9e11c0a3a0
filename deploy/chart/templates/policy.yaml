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
data:
  policy.yaml: {{ ternary $policy (toYaml $policy) (kindIs "string" $policy) | toJson }}
{{- end }}
