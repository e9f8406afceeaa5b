VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
GOLANGCI_LINT_VERSION := 2.15.0

export CGO_ENABLED := 0
GO_BUILD = go build -ldflags '-s -w -X main.version=$(VERSION)'

# need installs the programs that are missing, from the Debian packages of the same names.
need = missing="$$(for tool in $(1); do PATH="$$PATH:/usr/sbin" command -v $$tool >/dev/null || echo $$tool; done | xargs)"; \
	[ -z "$$missing" ] || { \
		echo "The tests need $$missing. Installing with apt-get; on other systems, put them on the PATH."; \
		sudo=; [ "$$(id -u)" -eq 0 ] || sudo=sudo; \
		$$sudo apt-get update -qq && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	}

.PHONY: build run test lint generate install dist help

build: ## Build bin/assent
	$(GO_BUILD) -o bin/assent ./cmd/assent

run: ## Start the demo on its own PostgreSQL and Redis
	@echo "Building bin/assent"
	@$(MAKE) --silent --no-print-directory build
	@bin/assent dev --demo --install

test: ## Run every test; what they need is installed if missing
	@$(call need,chromium curl jq)
	go test ./...

# The linter stays out of go.mod. One in GOPATH/bin is used if it has the right version.
lint: ## Run go vet and golangci-lint
	go vet ./...
	@linter="$$(go env GOPATH)/bin/golangci-lint"; \
	if [ "$$("$$linter" version --short 2>/dev/null)" != $(GOLANGCI_LINT_VERSION) ]; then \
		tools="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/golangci-lint-$(GOLANGCI_LINT_VERSION)"; \
		linter="$$tools/golangci-lint"; \
		[ -x "$$linter" ] || GOBIN="$$tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION) || exit; \
	fi; \
	echo "$$linter run"; "$$linter" run --allow-serial-runners ./...

generate: ## Rewrite generated code and docs
	go generate ./...

install: build ## Copy the binary to PREFIX/bin (~/.local, or /usr/local for root)
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/assent "$(DESTDIR)$(PREFIX)/bin/assent"

dist: ## Build static binaries for Linux and macOS in dist/
	for platform in $(PLATFORMS); do \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(GO_BUILD) -trimpath -o dist/assent-$$platform ./cmd/assent || exit; \
	done

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

CEDAR_WASM_VERSION := 4.13.0

.PHONY: crosscheck
crosscheck: ## Have Cedar's reference implementation check the built-in rules (needs npm)
	@tools="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/cedar-wasm-$(CEDAR_WASM_VERSION)"; \
	[ -d "$$tools/node_modules" ] || npm install --prefix "$$tools" --ignore-scripts @cedar-policy/cedar-wasm@$(CEDAR_WASM_VERSION) || exit; \
	NODE_PATH="$$tools/node_modules" go test -count=1 -tags crosscheck ./engine/tools/cases -ginkgo.label-filter=crosscheck

.PHONY: test-proofs bench-proofs

test-proofs: ## Check the prover on 10,000 random pairs and on every built-in mutant
	go test ./engine/tools/proof -timeout 1h -v -ginkgo.focus 'Soundness|mutants of' -pairs 10000 -mutant-stride 1

bench-proofs: ## Time diffs, proofs and a replay of a million records
	GOGC=400 go test ./engine/tools/proof -timeout 1h -run '^$$' -bench 'Compare|Prove' -benchtime 3x
	GOGC=400 go test ./engine/tools/mutate -timeout 1h -run '^$$' -bench 'AddedRules|PinnedTools' -benchtime 3x
	go test ./engine/tools/proof -timeout 1h -run '^$$' -bench Replay -benchtime 1000000x

.PHONY: test-typescript
test-typescript: ## Approve a card of the demo with a client generated in TypeScript (needs npm)
	go test -count=1 -tags typescript ./internal/agenttest -ginkgo.label-filter=typescript

MCP_PACKAGES := sdk@1.32.3 client@2.6.0 conformance@0.1.16 server-filesystem@2026.8.31 server-everything@2026.8.31

.PHONY: test-mcp
test-mcp: ## Run the official MCP clients, servers and conformance suite through the gateway (needs Node.js 22)
	@node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' || { echo "The conformance suite needs Node.js 22 or later." >&2; exit 2; }
	@tools="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/mcp"; \
	npm install --prefix "$$tools" --ignore-scripts --no-audit --no-fund --prefer-offline $(addprefix @modelcontextprotocol/,$(MCP_PACKAGES)) && \
	MCP_PACKAGES="$$tools" go test -count=1 -tags typescript ./internal/apitest/gateway -ginkgo.label-filter=interop

.PHONY: interop test-fresh bench

interop: ## Run the AuthZEN Todo interop cases over HTTP: make interop DECISIONS=FILE
	@[ -f "$(DECISIONS)" ] || { echo "DECISIONS must be the path of the interop suite's decisions file" >&2; exit 2; }
	AUTHZEN_DECISIONS="$$(realpath "$(DECISIONS)")" go test -count=1 ./internal/apitest/decisions -v -ginkgo.v -ginkgo.label-filter=interop

test-fresh: ## Show that a second node is never stale, over 1,000 changes of each kind
	CHANGES_PER_KIND=1000 go test -count=1 ./internal/apitest/decisions -timeout 1h -ginkgo.focus 'another node'

OPA_VERSION := v1.22.4
SPICEDB_VERSION := v1.56.2
TOOLHIVE_VERSION := v0.47.0

# A peer in GOPATH/bin is used if it has the right version. `go run ./cmd/assent-bench -h` lists BENCH_FLAGS.
bench: build ## Measure decisions, clicks and tool calls beside OPA, SpiceDB and ToolHive, then every operation
	@peer() { \
		for dir in "$$(go env GOPATH)/bin" "$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/$$1-$$3"; do \
			go version -m "$$dir/$$1" 2>/dev/null | grep -q "^.mod.*$$3" && { echo "$$dir/$$1"; return; }; \
		done; \
		GOBIN="$$dir" go install "$$2@$$3" && echo "$$dir/$$1"; \
	}; \
	opa="$$(peer opa github.com/open-policy-agent/opa $(OPA_VERSION))" && \
	spicedb="$$(peer spicedb github.com/authzed/spicedb/cmd/spicedb $(SPICEDB_VERSION))" && \
	toolhive="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/toolhive-$(TOOLHIVE_VERSION)" && mkdir -p "$$toolhive" && \
	cp cmd/assent-bench/testdata/toolhive/main.go "$$toolhive" && \
	printf 'module toolhive\ngo 1.26.0\nrequire github.com/stacklok/toolhive $(TOOLHIVE_VERSION)\n' > "$$toolhive/go.mod" && \
	go build -C "$$toolhive" -mod=mod && \
	go run ./cmd/assent-bench -assent bin/assent -opa "$$opa" -spicedb "$$spicedb" -toolhive "$$toolhive/toolhive" $(BENCH_FLAGS)

.PHONY: chaos soak

chaos: ## Answer 5,000 cards and 3,000 tool calls while nodes, tool servers, PostgreSQL and Redis fail; SEED=N repeats a run's choices
	go test -count=1 ./internal/chaos -timeout 1h -v -approvals 5000 -calls 3000 $(if $(SEED),-ginkgo.seed $(SEED))

soak: ## Show flat memory, goroutines and connections over ten minutes of load
	go test -count=1 -tags soak ./internal/chaos -timeout 1h -v -ginkgo.label-filter=soak

OIDC_PROVIDER_VERSION := 9.16.1

.PHONY: test-oidc
test-oidc: ## Sign in to the console at a real OpenID Connect provider (needs npm and chromium)
	@tools="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/oidc-provider-$(OIDC_PROVIDER_VERSION)"; \
	[ -d "$$tools/node_modules" ] || npm install --prefix "$$tools" --ignore-scripts oidc-provider@$(OIDC_PROVIDER_VERSION) || exit; \
	NODE_PATH="$$tools/node_modules" go test -count=1 -tags oidc ./server/console -ginkgo.label-filter=oidc

MAILPIT_VERSION := v1.33.1

.PHONY: test-mail
test-mail: ## Send a notice through Mailpit, which is built if it is not on the PATH
	@tools="$${XDG_CACHE_HOME:-$$HOME/.cache}/assent/mailpit-$(MAILPIT_VERSION)"; PATH="$$PATH:$$tools"; \
	command -v mailpit >/dev/null || GOBIN="$$tools" go install github.com/axllent/mailpit@$(MAILPIT_VERSION) || exit; \
	go test -count=1 -tags mailpit ./internal/apitest/notices -ginkgo.label-filter=mailpit

.PHONY: bench-company

bench-company: ## Time a setup file of 10,000 people, and an audit log of 500,000 entries
	go test -count=1 -v -timeout 20m -tags scale ./cmd/assent -ginkgo.label-filter=scale

.PHONY: test-infra
test-infra: ## Run behind PgBouncer and nginx, and through a Sentinel failover; they are installed if missing
	@$(call need,pgbouncer nginx redis-server)
	PATH="$$PATH:/usr/sbin" go test -count=1 -tags infra ./internal/apitest/infra
