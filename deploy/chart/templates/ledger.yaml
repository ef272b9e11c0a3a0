{{- if and .Values.ledger.persistent (not .Values.ledger.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gpuaas-ledger
  {{- include "gpuaas.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep  # the history outlasts `helm uninstall`
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.ledger.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ .Values.ledger.size | quote }}}
{{- end }}
