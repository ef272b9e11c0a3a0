{{- if .Values.metrics.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: gpuaas
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict) .Values.metrics.serviceMonitorLabels (include "gpuaas.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "gpuaas.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      path: /metrics
      tlsConfig: {{- .Values.metrics.tlsConfig | default (dict "insecureSkipVerify" true) | toYaml | nindent 8 }}
{{- end }}
