{{- if not .Values.credentialsSecret }}
{{- $self := dict "root" . }}
{{- $name := include "deguv.secret" $self }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
  labels: {{- include "deguv.labels" $self | nindent 4 }}
{{- /* An upgrade keeps them, or running pods would be shut out. */}}
{{- with (lookup "v1" "Secret" .Release.Namespace $name).data }}
data: {{ toJson . }}
{{- else }}
{{- $authority := genCA "deguv cluster" 3650 }}
{{- $member := genSignedCert "deguv" (list "127.0.0.1") (list "deguv" "localhost") 3650 $authority }}
data:
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $member.Cert }}
  tls.key: {{ b64enc $member.Key }}
{{- end }}
{{- end }}
