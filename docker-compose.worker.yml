# Joins this machine's actors to a cluster whose credentials are in ./credentials:
#   DEGUV_LEARNER=HOST:7000 docker compose -f docker-compose.worker.yml up --scale actor=16
name: deguv-worker

services:
  actor:
    image: deguv:cpu
    build:
      context: .
      dockerfile: deploy/Dockerfile
    pull_policy: never
    restart: on-failure:20
    user: ${DEGUV_USER:-1000} # Whoever owns the credentials.
    command:
      - actor
      - --learner=${DEGUV_LEARNER:?set it to the learner's HOST:7000}
      - --metrics=127.0.0.1:9100
      - --credentials=/deguv/credentials
    volumes:
      - ${DEGUV_CREDENTIALS:-./credentials}:/deguv/credentials:ro
    healthcheck:
      interval: 15s
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/9100"]
