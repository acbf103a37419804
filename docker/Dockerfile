# `make docker-test` builds the stage test, and `make docker-image` the stage runtime.
#
# For a program of your own, copy this file to the root of its module, delete the stage
# test, rewrite the last three lines, and run:
#
#     docker build --build-arg PACKAGE=./cmd/app --tag app .

# Any Debian or Ubuntu that has Go 1.26 on PATH.
ARG BASE_IMAGE=golang:1.26-bookworm
# A release to build from source, such as 1.52.1. Empty takes the base's package.
ARG LIBUV_VERSION=

FROM ${BASE_IMAGE} AS libuv
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates gcc libc6-dev libuv1-dev netbase pkg-config \
 && rm -rf /var/lib/apt/lists/*

FROM ${BASE_IMAGE} AS libuv-from-source
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates cmake curl gcc libc6-dev make netbase pkg-config \
 && rm -rf /var/lib/apt/lists/*
ARG LIBUV_VERSION
ARG LIBUV_SHA256=
ARG LIBUV_SOURCE=
COPY scripts/build-libuv /usr/local/bin/
RUN build-libuv "$LIBUV_VERSION" /usr/local && ldconfig

FROM libuv${LIBUV_VERSION:+-from-source} AS test
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl git make \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home tester
USER tester
ENV GOPATH=/home/tester/go
COPY --chown=tester:tester . /home/tester/src
WORKDIR /home/tester/src
ARG GOPROXY=
ARG TESTFLAGS=
RUN make test

FROM libuv${LIBUV_VERSION:+-from-source} AS builder
WORKDIR /src
ARG GOPROXY=
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG PACKAGE=./examples/service
RUN CGO_ENABLED=1 go build -tags libuv_static -trimpath -ldflags=-s -o /out/app "$PACKAGE"
# All that the program needs: the C library, certificates, the names of ports, a user and /tmp.
RUN cp --parents -L $(ldd /out/app | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt /etc/services /out \
 && echo 'app:x:65532:65532::/:' >/out/etc/passwd \
 && echo 'app:x:65532:' >/out/etc/group \
 && mkdir -m 1777 /out/tmp

FROM scratch AS runtime
COPY --from=builder /out /
USER 65532:65532
# With no shell in between, the program itself gets SIGTERM.
ENTRYPOINT ["/app"]
COPY README.md /
EXPOSE 8080
CMD ["-addr", ":8080", "-page", "/README.md"]
