{{- with .Values.admission.webhook }}
{{- if .enabled }}
{{- $authority := .caBundle | b64enc }}
{{- if not .tlsSecret }}
{{- if .caBundle }}
{{- fail "admission.webhook.caBundle is the authority of your own admission.webhook.tlsSecret; set both" }}
{{- end }}
{{- /* An upgrade keeps the certificate. The authority's key is thrown away. */}}
{{- $data := (lookup "v1" "Secret" $.Release.Namespace "gpuaas-admission").data }}
{{- if not $data }}
{{- $name := printf "gpuaas-admission.%s.svc" $.Release.Namespace }}
{{- $ca := genCA "gpuaas-admission-ca" 3650 }}
{{- $own := genSignedCert "gpuaas-admission" nil (list $name) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
{{- end }}
{{- $authority = get $data "ca.crt" }}
apiVersion: v1
kind: Secret
metadata:
  name: gpuaas-admission
  {{- include "gpuaas.metadata" $ | nindent 2 }}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
{{- else if not (or .caBundle .annotations) }}
{{- fail "the API server must trust admission.webhook.tlsSecret; set admission.webhook.caBundle, or annotations for an injector" }}
{{- end }}
---
# Apart from the API's Service, which may be open to the outside.
apiVersion: v1
kind: Service
metadata:
  name: gpuaas-admission
  {{- include "gpuaas.metadata" $ | nindent 2 }}
spec:
  selector: {{- include "gpuaas.selector" $ | nindent 4 }}
  ports:
    - {name: admission, port: 443, targetPort: admission, appProtocol: https}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: gpuaas-route
  labels: {{- include "gpuaas.labels" $ | nindent 4 }}
  annotations: {{- toYaml .annotations | nindent 4 }}
webhooks:
  - name: route.gpuaas.io
    failurePolicy: Ignore  # while we are down, pods are made as they were written
    timeoutSeconds: 5
    sideEffects: None
    reinvocationPolicy: IfNeeded  # another webhook may add the GPUs
    admissionReviewVersions: [v1]
    {{- include "gpuaas.optedIn" $ | nindent 4 }}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
    clientConfig:
      service: {name: gpuaas-admission, namespace: {{ $.Release.Namespace | quote }}, path: /route}
      {{- with $authority }}
      caBundle: {{ . }}
      {{- end }}
{{- end }}
{{- end }}
