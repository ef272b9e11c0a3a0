apiVersion: v1
kind: Service
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
  {{- if .Values.metrics.annotations }}
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/scheme: https
    prometheus.io/port: "8443"
    prometheus.io/path: /metrics
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "gpuaas.selector" . | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.service.port }}, targetPort: https, appProtocol: https}
