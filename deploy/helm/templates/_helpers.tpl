{{/* Each of these takes a dictionary of "root" and "role". */}}

{{- define "deguv.name" -}}
{{ .root.Release.Name | trunc 40 | trimSuffix "-" }}-{{ .role }}
{{- end }}

{{- define "deguv.labels" -}}
app.kubernetes.io/name: deguv
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .role }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "deguv.secret" -}}
{{ .root.Values.credentialsSecret | default (include "deguv.name" (dict "root" .root "role" "credentials")) }}
{{- end }}

{{/*
The selector and the pod of any role. It also takes "args" and, for a role that serves gRPC and keeps
a volume, "port".
*/}}
{{- define "deguv.pod" -}}
{{- $values := get .root.Values .role -}}
{{- $learner := eq .role "learner" -}}
selector:
  matchLabels: {{- include "deguv.labels" . | nindent 4 }}
template:
  metadata:
    labels: {{- include "deguv.labels" . | nindent 6 }}
    {{- if $learner }}
    annotations:
      checksum/config: {{ toYaml .root.Values.config | sha256sum }}
    {{- end }}
  spec:
    terminationGracePeriodSeconds: 30
    automountServiceAccountToken: false
    securityContext:
      runAsNonRoot: true
      runAsUser: 65534
      fsGroup: 65534
      seccompProfile: {type: RuntimeDefault}
    imagePullSecrets: {{ toJson .root.Values.imagePullSecrets }}
    nodeSelector: {{ toJson $values.nodeSelector }}
    tolerations: {{ toJson $values.tolerations }}
    containers:
      - name: {{ .role }}
        image: {{ $values.image | default .root.Values.image | quote }}
        args:
          {{- range .args }}
          - {{ quote . }}
          {{- end }}
          - --credentials=/deguv/credentials
          - --metrics=0.0.0.0:9100
          - --stay # Kubernetes would restart a role that exited at the run's end.
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        resources: {{ toJson $values.resources }}
        ports:
          - {name: metrics, containerPort: 9100}
          {{- with .port }}
          - {name: grpc, containerPort: {{ . }}}
          {{- end }}
        {{- /* Kubernetes' own gRPC probe cannot present a certificate. */}}
        {{- $check := dict "tcpSocket" (dict "port" "metrics") }}
        {{- with .port }}
        {{- $command := list "deguv" "health" (printf "127.0.0.1:%v" .) "--credentials=/deguv/credentials" }}
        {{- $check = dict "exec" (dict "command" $command) }}
        {{- end }}
        startupProbe: {{ merge (dict "periodSeconds" 3 "timeoutSeconds" 10 "failureThreshold" 200) $check | toJson }}
        readinessProbe: {{ merge (dict "periodSeconds" 15 "timeoutSeconds" 10) $check | toJson }}
        livenessProbe: {{ merge (dict "periodSeconds" 30 "timeoutSeconds" 10) $check | toJson }}
        volumeMounts:
          - {name: credentials, mountPath: /deguv/credentials, readOnly: true}
          {{- if .port }}
          - {name: store, mountPath: /deguv/{{ ternary "runs" "replay" $learner }}}
          {{- end }}
          {{- if $learner }}
          - {name: config, mountPath: /deguv/config, readOnly: true}
          {{- end }}
          {{- if $values.dataClaim }}
          - {name: data, mountPath: /deguv/data, readOnly: true}
          {{- end }}
    volumes:
      - name: credentials
        secret: {secretName: {{ include "deguv.secret" . }}, defaultMode: 0440}
      {{- if $learner }}
      - name: config
        configMap: {name: {{ include "deguv.name" . }}}
      {{- end }}
      {{- with $values.dataClaim }}
      - name: data
        persistentVolumeClaim: {claimName: {{ quote . }}, readOnly: true}
      {{- end }}
{{- end }}

{{/* Takes "replicas" too. */}}
{{- define "deguv.statefulSet" -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "deguv.name" . }}
  labels: {{- include "deguv.labels" . | nindent 4 }}
spec:
  serviceName: {{ include "deguv.name" . }}
  replicas: {{ .replicas }}
  podManagementPolicy: Parallel
  {{- include "deguv.pod" . | nindent 2 }}
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .root.Values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ (get .root.Values .role).storage }}}
{{- end }}
