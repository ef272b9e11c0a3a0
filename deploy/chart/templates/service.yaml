apiVersion: v1
kind: Service
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "gpuaas.selector" . | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.service.port }}, targetPort: https, appProtocol: https}
