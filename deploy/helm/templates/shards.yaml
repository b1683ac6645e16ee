{{- $args := list "replay" "--listen=0.0.0.0:7100" (printf "--dir=/deguv/replay/%v" .Values.run) (printf "--run-name=%v" .Values.run) }}
{{ include "deguv.statefulSet" (dict "root" . "role" "shard" "replicas" .Values.shard.replicas "port" 7100 "args" $args) }}
