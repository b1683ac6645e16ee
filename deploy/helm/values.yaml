# Build it with deploy/Dockerfile, and push it where the cluster can pull it.
image: deguv:cpu
imagePullSecrets: []

# Names the run's folder on each volume. The same name resumes; a new one starts afresh.
run: first
# The experiment. `deguv list --keys` explains every key.
config:
  task: robosuite/Lift
  preset: quick
  seed: 1

# A secret with ca.crt, tls.crt and tls.key. If none is named, the chart makes one.
credentialsSecret: ""
storageClass: ""

learner:
  # For a GPU: the CUDA image, and nvidia.com/gpu: 1 among the limits.
  image: ""
  storage: 10Gi
  # A claim to mount read-only at /deguv/data, such as photographs for overlay_folder.
  dataClaim: ""
  resources:
    requests: {cpu: 2, memory: 4Gi}
    limits: {memory: 4Gi}
  nodeSelector: {}
  tolerations: []

shard:
  replicas: 2
  storage: 10Gi
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 2Gi}
  nodeSelector: {}
  tolerations: []

actor:
  replicas: 4
  resources:
    requests: {cpu: 1, memory: 512Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

evaluator:
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

serviceMonitor:
  # It is made only where the Prometheus Operator is installed.
  enabled: true
  labels: {}
