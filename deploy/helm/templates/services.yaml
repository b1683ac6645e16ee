{{- range $role, $port := dict "learner" 7000 "shard" 7100 "actor" 0 "evaluator" 0 }}
{{- $self := dict "root" $ "role" $role }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "deguv.name" $self }}
  labels: {{- include "deguv.labels" $self | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true # Roles wait for each other by themselves.
  selector: {{- include "deguv.labels" $self | nindent 4 }}
  ports:
    - {name: metrics, port: 9100}
    {{- with $port }}
    - {name: grpc, port: {{ . }}}
    {{- end }}
{{- end }}
