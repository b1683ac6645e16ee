# From the repository's root: docker build -f deploy/Dockerfile -t deguv:cpu .
# --build-arg DEGUV_BUILD=cuda makes the image for a GPU learner.

FROM debian:12-slim AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 python3-pip
ARG DEGUV_BUILD=cpu
WORKDIR /opt/deguv
COPY . .
# The doctor builds the program, tries it, and leaves the compiled scenes beside the assets.
RUN ./run doctor && deploy/stage "$DEGUV_BUILD" /stage

FROM debian:12-slim
COPY --from=build /stage /
# New volumes take their owner from these.
RUN install -d -o 65534 -g 65534 /deguv/credentials /deguv/replay /deguv/runs
USER 65534:65534
WORKDIR /deguv
ENTRYPOINT ["deguv"]
