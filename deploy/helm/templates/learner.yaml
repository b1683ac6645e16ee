{{- $self := dict "root" . "role" "learner" "replicas" 1 "port" 7000 }}
{{- $shard := include "deguv.name" (dict "root" . "role" "shard") }}
{{- $shards := list }}
{{- range until (int .Values.shard.replicas) }}
{{- $shards = append $shards (printf "%s-%d.%s.%s.svc:7100" $shard . $shard $.Release.Namespace) }}
{{- end }}
{{- $_ := set $self "args" (list "learner" "--listen=0.0.0.0:7000"
      (printf "--replay=%s" (join "," $shards))
      (printf "--run-dir=/deguv/runs/%v" .Values.run)
      "--config=/deguv/config/config.yaml") }}
{{ include "deguv.statefulSet" $self }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "deguv.name" $self }}
  labels: {{- include "deguv.labels" $self | nindent 4 }}
data:
  config.yaml: {{ toYaml .Values.config | quote }}
