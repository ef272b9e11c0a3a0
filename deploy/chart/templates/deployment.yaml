{{- $admits := include "gpuaas.admits" . }}
{{- if and .Values.watchOnly (or $admits .Values.answerTo .Values.confine.namespaces) }}
{{- fail "with watchOnly no pod is scheduled; leave out answerTo, admission and confine.namespaces" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gpuaas
  {{- include "gpuaas.metadata" . | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}  # one instance has the ledger
  selector:
    matchLabels: {{- include "gpuaas.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "gpuaas.labels" . | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: gpuaas
      enableServiceLinks: false  # our own Service would set variables that start with GPUAAS_
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
        {{- if and .Values.fsGroup (not (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
        fsGroup: {{ int64 .Values.fsGroup }}
        fsGroupChangePolicy: OnRootMismatch
        {{- end }}
      containers:
        - name: gpuaas
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --kubernetes
            # A folder within the volume, so that it belongs to whichever user we are given.
            - --state=/var/lib/gpuaas/state
            - {{ printf "--policy-configmap=%s" (include "gpuaas.policyConfigMap" .) | quote }}
            - --listen=:8443
            - --log-format={{ .Values.logFormat }}
            {{- if .Values.watchOnly }}
            - --watch-only
            {{- end }}
            {{- if .Values.admission.webhook.enabled }}
            - --admission-listen=:9443
            - --admission-cert=/etc/gpuaas/admission/tls.crt
            - --admission-key=/etc/gpuaas/admission/tls.key
            {{- end }}
            {{- if .Values.tlsSecret }}
            - --tls-cert=/etc/gpuaas/tls/tls.crt
            - --tls-key=/etc/gpuaas/tls/tls.key
            {{- end }}
            {{- $service := printf "gpuaas.%s" .Release.Namespace }}
            {{- $names := list "gpuaas" $service (print $service ".svc") (print $service ".svc.cluster.local") }}
            {{- with .Values.dashboard }}
            - {{ printf "--host-names=%s" (concat $names .hostNames | join ",") | quote }}
            - {{ printf "--session-life=%s" .sessionLife | quote }}
            {{- if .url }}
            - {{ printf "--dashboard-url=%s" .url | quote }}
            {{- end }}
            {{- end }}
            {{- with .Values.dashboard.proxy }}
            {{- if .secret }}
            - --proxy-secret-file=/etc/gpuaas/proxy-secret/secret
            {{- end }}
            {{- if .caConfigMap }}
            - --proxy-ca=/etc/gpuaas/proxy-ca/ca.crt
            - {{ printf "--proxy-name=%s" (required "dashboard.proxy.caConfigMap needs dashboard.proxy.name" .name) | quote }}
            {{- end }}
            {{- if or .secret .caConfigMap }}
            - {{ printf "--proxy-user-header=%s" .userHeader | quote }}
            - {{ printf "--proxy-prefix=%s" .prefix | quote }}
            {{- if .groupsHeader }}
            - {{ printf "--proxy-groups-header=%s" .groupsHeader | quote }}
            - {{ printf "--proxy-groups-separator=%s" .groupsSeparator | quote }}
            {{- end }}
            {{- else if or .name .groupsHeader .prefix }}
            {{- fail "a proxy must prove itself; set dashboard.proxy.secret or dashboard.proxy.caConfigMap" }}
            {{- end }}
            {{- end }}
            {{- with .Values.answerTo }}
            - {{ printf "--answer-to=%s" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.confine.nodeSelector }}
            - {{ printf "--node-selector=%s" . | quote }}
            {{- end }}
            {{- with .Values.confine.namespaces }}
            - {{ printf "--namespaces=%s" (join "," .) | quote }}
            {{- end }}
            {{- with .Values.prometheus }}
            {{- if .url }}
            - {{ printf "--prometheus=%s" .url | quote }}
            - {{ printf "--prometheus-interval=%s" .interval | quote }}
            {{- end }}
            {{- if .caConfigMap }}
            - --prometheus-ca=/etc/gpuaas/prometheus-ca/ca.crt
            {{- end }}
            {{- if .tokenSecret }}
            - --prometheus-token-file=/etc/gpuaas/prometheus-token/token
            {{- else if .useOwnToken }}
            - --prometheus-token-file=/var/run/secrets/kubernetes.io/serviceaccount/token
            {{- end }}
            {{- end }}
          env:
            # For `kubectl exec deploy/gpuaas -- gpuaas pause`.
            - {name: GPUAAS_SOCKET, value: /var/lib/gpuaas/state/gpuaas.sock}
          ports:
            - {name: https, containerPort: 8443}
            {{- if .Values.admission.webhook.enabled }}
            - {name: admission, containerPort: 9443}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:  # it holds any Lease that it needs, and has read the cluster
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: ledger, mountPath: /var/lib/gpuaas}
            - {name: scratch, mountPath: /tmp}  # SQLite's temporary files
            {{- if .Values.admission.webhook.enabled }}
            - {name: admission, mountPath: /etc/gpuaas/admission, readOnly: true}
            {{- end }}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /etc/gpuaas/tls, readOnly: true}
            {{- end }}
            {{- if .Values.dashboard.proxy.secret }}
            - {name: proxy-secret, mountPath: /etc/gpuaas/proxy-secret, readOnly: true}
            {{- end }}
            {{- if .Values.dashboard.proxy.caConfigMap }}
            - {name: proxy-ca, mountPath: /etc/gpuaas/proxy-ca, readOnly: true}
            {{- end }}
            {{- if .Values.webhookSecret }}
            - {name: webhooks, mountPath: /etc/gpuaas/webhooks, readOnly: true}
            {{- end }}
            {{- if .Values.prometheus.caConfigMap }}
            - {name: prometheus-ca, mountPath: /etc/gpuaas/prometheus-ca, readOnly: true}
            {{- end }}
            {{- if .Values.prometheus.tokenSecret }}
            - {name: prometheus-token, mountPath: /etc/gpuaas/prometheus-token, readOnly: true}
            {{- end }}
      volumes:
        - name: ledger
          {{- if .Values.ledger.persistent }}
          persistentVolumeClaim:
            claimName: {{ .Values.ledger.existingClaim | default "gpuaas-ledger" | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - {name: scratch, emptyDir: {}}
        {{- if .Values.admission.webhook.enabled }}
        - name: admission
          secret: {secretName: {{ .Values.admission.webhook.tlsSecret | default "gpuaas-admission" | quote }}}
        {{- end }}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret: {secretName: {{ . | quote }}}
        {{- end }}
        {{- with .Values.dashboard.proxy.secret }}
        - name: proxy-secret
          secret: {secretName: {{ . | quote }}}
        {{- end }}
        {{- with .Values.dashboard.proxy.caConfigMap }}
        - name: proxy-ca
          configMap: {name: {{ . | quote }}}
        {{- end }}
        {{- with .Values.webhookSecret }}
        - name: webhooks
          secret: {secretName: {{ . | quote }}, optional: true}  # scheduling doesn't wait for it
        {{- end }}
        {{- with .Values.prometheus.caConfigMap }}
        - name: prometheus-ca
          configMap: {name: {{ . | quote }}}
        {{- end }}
        {{- with .Values.prometheus.tokenSecret }}
        - name: prometheus-token
          secret: {secretName: {{ . | quote }}}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
