{{- if ne .Values.admission.bypass "allow" }}
# The API server evaluates this itself, so nothing waits on the service. Workloads are checked as
# well as pods, since nobody sees what a controller is told about the pods that it creates.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: gpuaas-bypass
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    {{- include "gpuaas.optedIn" . | nindent 4 }}
    resourceRules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
      - {operations: [CREATE], apiGroups: [batch], apiVersions: [v1], resources: [jobs, cronjobs]}
      - {operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments, statefulsets]}
  variables:
    - name: spec
      expression: >-
        request.kind.kind == 'Pod' ? dyn(object).spec :
        request.kind.kind == 'CronJob' ? dyn(object).spec.jobTemplate.spec.template.spec :
        dyn(object).spec.template.spec
    - name: asksForGpus
      expression: |-
        {{- include "gpuaas.asksForGpus" "variables.spec" | nindent 8 }}
  validations:
    - expression: "!variables.asksForGpus || variables.spec.?nodeName.orValue('') == ''"
      message: >-
        gpuaas shares the GPUs of this namespace, and nodeName goes around it; use a nodeSelector
        on kubernetes.io/hostname instead
      reason: Forbidden
    - expression: >-
        !variables.asksForGpus || variables.spec.schedulerName in {{ prepend .Values.answerTo "gpuaas" | toJson }}
        {{- if or .Values.admission.route .Values.admission.webhook.enabled }} || request.kind.kind != 'Pod'{{ end }}
      message: "gpuaas shares the GPUs of this namespace; set schedulerName: gpuaas in the pod's spec"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: gpuaas-bypass
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  policyName: gpuaas-bypass
  validationActions: [{{ title .Values.admission.bypass }}, Audit]
{{- end }}
