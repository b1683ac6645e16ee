{{- $learner := printf "--learner=%s:7000" (include "deguv.name" (dict "root" . "role" "learner")) }}
{{- range list "actor" "evaluator" }}
{{- $self := dict "root" $ "role" . "args" (list . $learner) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "deguv.name" $self }}
  labels: {{- include "deguv.labels" $self | nindent 4 }}
spec:
  replicas: {{ (get $.Values .).replicas }}
  {{- include "deguv.pod" $self | nindent 2 }}
{{- end }}
