# A whole cluster on one machine. .env chooses the experiment; docs/cluster.md is the manual.
name: deguv

x-role: &role
  image: deguv:cpu
  pull_policy: never
  restart: on-failure:20
  stop_grace_period: 30s
  depends_on:
    certs:
      condition: service_completed_successfully

x-probe: &probe
  interval: 15s
  timeout: 10s
  start_period: 2m

x-worker: &worker
  <<: *role
  volumes:
    - credentials:/deguv/credentials:ro
  healthcheck:
    <<: *probe
    test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9100"]

x-shard: &shard
  <<: *role
  command:
    - replay
    - --listen=0.0.0.0:7100
    - --dir=/deguv/replay/${DEGUV_RUN}
    - --run-name=${DEGUV_RUN}
    - --metrics=0.0.0.0:9100
    - --credentials=/deguv/credentials
  healthcheck:
    <<: *probe
    test: [CMD, deguv, health, "127.0.0.1:7100", --credentials=/deguv/credentials]

services:
  certs:
    image: deguv:cpu
    build:
      context: .
      dockerfile: deploy/Dockerfile
    pull_policy: never
    network_mode: none
    command: [certs, /deguv/credentials]
    volumes:
      - credentials:/deguv/credentials

  learner:
    <<: *role
    command:
      - learner
      - --listen=0.0.0.0:7000
      - --replay=shard-0:7100,shard-1:7100
      - --advertise=:7100,:7101
      - --run-dir=/deguv/runs/${DEGUV_RUN}
      - --task=${DEGUV_TASK}
      - --config=/deguv/config.yaml
      - --metrics=0.0.0.0:9100
      - --credentials=/deguv/credentials
    cpu_shares: 16384 # However many actors there are, updates come first.
    ports:
      - ${DEGUV_PUBLISH:-127.0.0.1}:7000:7000
    volumes:
      - credentials:/deguv/credentials:ro
      - ${DEGUV_RUNS}:/deguv/runs
      - ${DEGUV_CONFIG}:/deguv/config.yaml:ro
      - ${DEGUV_DATA}:/deguv/data:ro
    healthcheck:
      <<: *probe
      test: [CMD, deguv, health, "127.0.0.1:7000", --credentials=/deguv/credentials]

  shard-0:
    <<: *shard
    ports:
      - ${DEGUV_PUBLISH:-127.0.0.1}:7100:7100
    volumes:
      - credentials:/deguv/credentials:ro
      - shard-0:/deguv/replay

  shard-1:
    <<: *shard
    ports:
      - ${DEGUV_PUBLISH:-127.0.0.1}:7101:7100
    volumes:
      - credentials:/deguv/credentials:ro
      - shard-1:/deguv/replay

  actor:
    <<: *worker
    command:
      - actor
      - --learner=learner:7000
      - --direct
      - --metrics=0.0.0.0:9100
      - --credentials=/deguv/credentials
    deploy:
      replicas: 2

  evaluator:
    <<: *worker
    command:
      - evaluator
      - --learner=learner:7000
      - --metrics=0.0.0.0:9100
      - --credentials=/deguv/credentials
    cpu_shares: 128

  # docker compose run --rm -T export > policy.onnx
  export:
    image: deguv:cpu
    pull_policy: never
    profiles: [tools]
    network_mode: none
    command: [export, "/deguv/runs/${DEGUV_RUN}", --out=-]
    volumes:
      - ${DEGUV_RUNS}:/deguv/runs:ro

  prometheus:
    <<: *role
    image: prom/prometheus:v2.53.0 # It runs as user 65534, as deguv does, so it can read the key.
    pull_policy: missing
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - credentials:/deguv/credentials:ro
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/healthy"]

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/deguv.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./deploy/grafana:/etc/grafana/provisioning:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *probe
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]

volumes:
  credentials:
  runs:
  shard-0:
  shard-1:
  prometheus:
  grafana:
