# Gives the learner a GPU: docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  learner:
    image: deguv:cuda
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        DEGUV_BUILD: cuda
    pull_policy: never
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
