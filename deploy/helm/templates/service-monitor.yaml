{{- if and .Values.serviceMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
{{- $self := dict "root" . }}
{{- $secret := include "deguv.secret" $self }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "deguv.name" (dict "root" . "role" "metrics") }}
  labels: {{ merge (include "deguv.labels" $self | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "deguv.labels" $self | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 5s
      scheme: https
      tlsConfig:
        serverName: deguv
        ca:
          secret: {name: {{ $secret }}, key: ca.crt}
        cert:
          secret: {name: {{ $secret }}, key: tls.crt}
        keySecret: {name: {{ $secret }}, key: tls.key}
{{- end }}
