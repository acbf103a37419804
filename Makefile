export CGO_ENABLED := 1
# Or every child process of a test under -race would sleep for a second as it exits.
export GORACE ?= atexit_sleep_ms=0

# Go's build cache does not notice another libuv, so name it in a flag that it
# does notice. One that PKG_CONFIG_PATH selects must be found at run time too.
libuv = $(shell pkg-config $(1) libuv)
comma := ,
GO_ENV = CGO_CFLAGS="$(or $(CGO_CFLAGS),-O2 -g) -DGOUV_LIBUV=$(call libuv,--modversion)" \
	$(if $(PKG_CONFIG_PATH),CGO_LDFLAGS="$(CGO_LDFLAGS) -Wl$(comma)-rpath$(comma)$(call libuv,--variable=libdir)")
GO = $(GO_ENV) go

# Modules of their own keep peers and engines out of users' go.sum.
folders_with = $(patsubst %/$(1),%,$(sort $(shell find . \( -name '.?*' -o -name testdata -o -name node_modules \) -prune -o -name $(1) -print)))
MODULES := $(call folders_with,go.mod)
NODE_MODULES := $(addsuffix /node_modules,$(call folders_with,package-lock.json))
GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
ACTIONLINT ?= $(shell command -v actionlint)
IMAGE ?= go-libuv-service
NODE ?= $(or $(addsuffix /bin/node,$(shell scripts/conda-prefix nodejs 26)),node)

.PHONY: run test test-checked test-race test-asan test-libuvs test-musl test-windows test-arm64 check-kqueue
.PHONY: soak lint bench docker-test docker-image deps npm

run: deps
	@$(GO) run ./examples/tour

test: deps
	failed=0; for module in $(MODULES); do $(GO) -C $$module test $(TESTFLAGS) ./... || failed=1; done; exit $$failed

test-checked: test-race test-asan

test-race: deps
	$(GO) test -race -short $(TESTFLAGS) ./...

# AddressSanitizer, and cgo's full checks.
test-asan: deps
	GOEXPERIMENT=cgocheck2 $(GO) test -asan -short $(TESTFLAGS) ./...

# The short tests on each supported release of libuv, or on those in LIBUVS.
test-libuvs: deps
	LIBUVS='$(LIBUVS)' scripts/test-libuvs -short $(TESTFLAGS) ./...

test-musl test-windows test-arm64 check-kqueue:
	scripts/$@

soak: deps
	$(GO) test -count=1 -timeout 0 -v ./tests/soak -soak $(or $(SOAK),10m)

# cgo's generated C has unused parameters, so only our own files face that warning.
lint: deps
	$(CC) -fsyntax-only -Wall -Wextra -Wshadow -Werror -I. $(call libuv,--cflags) \
		$$(go list -f '{{range .CFiles}}.{{slice $$.ImportPath (len $$.Module.Path)}}/{{.}} {{end}}' ./...) $(wildcard tests/bench/c/*.c)
	CGO_CFLAGS="-O2 -Wall -Wextra -Wno-unused-parameter -Werror" go build ./...
	for module in $(MODULES); do (cd $$module && $(GO_ENV) $(GOLANGCI_LINT) run ./...) || exit 1; done
	$(ACTIONLINT)

bench: deps npm
	@cd tests/bench && $(GO) run . -node $(NODE) $(BENCHFLAGS)

docker-test:
	@scripts/container-build test

docker-image:
	@scripts/container-build runtime --tag $(IMAGE)

deps:
	@scripts/install-deps

# The peers that some tests and benchmarks run in Node.
npm: $(NODE_MODULES)

%/node_modules: %/package-lock.json
	npm ci --prefix $* --ignore-scripts --no-audit --no-fund
	@touch $@
