name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  CGO_ENABLED: "1"
  # These must pass everywhere. The rest are written against Linux and Wine, and only advise elsewhere.
  PORTABLE: ./uv ./uv/looptest ./internal/adapter ./cmd/loopcheck ./tests

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: mamba-org/setup-micromamba@v2
      # Some tests make a network namespace, which Ubuntu forbids to ordinary users.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  cross:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [test-musl, check-kqueue]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: mamba-org/setup-micromamba@v2
      - run: make ${{ matrix.target }}

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - run: make deps
      - run: go build ./...
      - run: go vet ./...
      - run: go test -short ${{ env.PORTABLE }}
      - run: go test -short ./...
        continue-on-error: true

  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          pacboy: gcc:p libuv:p pkgconf:p
      - run: go vet ./...
      - run: go test -short ${{ env.PORTABLE }}
      - run: go test -short ./...
        continue-on-error: true

  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: make docker-test
      - run: make docker-image
      - name: The service answers, is not root, and stops cleanly
        run: |
          docker run --detach --name service --publish 127.0.0.1:8080:8080 go-libuv-service
          curl --fail --retry 10 --retry-all-errors --retry-delay 1 http://127.0.0.1:8080/ | cmp - README.md
          test "$(ps -o uid= -p "$(docker inspect --format '{{.State.Pid}}' service)")" -ne 0
          docker stop service
          test "$(docker wait service)" -eq 0
