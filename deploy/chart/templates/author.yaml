{{- if .Values.policyAuthor.required }}
# Kubernetes doesn't tell a watcher who changed an object, so the author says, and this checks it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpuaas-author
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}}
    resourceRules:
      - operations: [CREATE, UPDATE]
        apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        resourceNames: [{{ include "gpuaas.policyConfigMap" . | quote }}]
  variables:
    - name: author
      expression: object.metadata.?annotations[?'gpuaas.io/changed-by'].orValue('')
    - name: isAsBefore
      expression: >-
        oldObject != null && oldObject.?data.orValue({}) == object.?data.orValue({}) &&
        oldObject.metadata.?annotations[?'gpuaas.io/changed-by'].orValue('') == variables.author
  validations:
    - expression: variables.isAsBefore || variables.author == request.userInfo.username
      messageExpression: >-
        'the audit log of gpuaas names who changes its policy; set the annotation ' +
        'gpuaas.io/changed-by, or the Helm value policyAuthor.name, to ' + request.userInfo.username
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpuaas-author
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  policyName: gpuaas-author
  validationActions: [Deny]
{{- end }}
