{{- if .Values.admission.route }}
{{- $stable := .Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" }}
apiVersion: admissionregistration.k8s.io/{{ ternary "v1" "v1beta1" $stable }}
kind: MutatingAdmissionPolicy
metadata:
  name: gpuaas-route
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded  # a webhook may add the GPUs
  matchConstraints:
    {{- include "gpuaas.optedIn" . | nindent 4 }}
    resourceRules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
  matchConditions:
    - name: unplaced
      expression: object.spec.?nodeName.orValue('') == ''
    {{- with .Values.answerTo }}
    - name: not-ours-already
      expression: |-
        !(object.spec.schedulerName in {{ toJson . }})
    {{- end }}
    - name: asks-for-gpus
      expression: |-
        {{- include "gpuaas.asksForGpus" "object.spec" | nindent 8 }}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: "[JSONPatch{op: 'add', path: '/spec/schedulerName', value: 'gpuaas'}]"
---
apiVersion: admissionregistration.k8s.io/{{ ternary "v1" "v1beta1" $stable }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: gpuaas-route
  labels: {{- include "gpuaas.labels" . | nindent 4 }}
spec:
  policyName: gpuaas-route
{{- end }}
