# Building and testing need only Go. The other targets need buf, golangci-lint,
# ruff and mypy, which .ci/run installs.

# The packages in which goroutines meet. To race whole processes too, which takes longer than
# CI has, run: make race CONCURRENT=./cmd/vakra
CONCURRENT := ./agentgw ./agentgw/calls ./agentgw/embedding ./agentgw/remote ./agentgw/broker ./coordinator ./executor \
	./storage/archive ./storage/chunkstore ./internal/cluster ./internal/rpc/... ./internal/memo ./internal/telemetry \
	./internal/sweep/command ./internal/console ./internal/results/compare ./internal/results/outdir ./internal/results ./internal/viewer/host ./internal/viewer/live \
	./internal/suite/audit ./internal/suite/builder ./internal/suite/hub/... \
	./internal/tools/bi ./internal/tools/explore ./internal/tools/mcp ./internal/tools/search ./internal/tools/sqlite
# These race sweep, plan and runclient, whose tests are whole commands.
COMMANDS := ^Test(ASweepFileReaches|ADryRunEstimates|RejudgingNeeds|ARunStoppedByItsBudget|HowACommandEnds)
RACE := go test -race -short -gcflags='github.com/ncruces/go-sqlite3-wasm/...=-race=false -d=checkptr=0 -dwarf=false'

PYTHON := python examples bench/peers cmd/vakra/testdata internal/suite/upstream/chroma/testdata
# What the Python package needs of the protos. Its protobuf brings the imports, which
# would change with buf's version.
STUBS := python/src/vakra/agent.binpb
MAKE_STUBS := buf build --type vakra.v1.AgentService --exclude-source-info --output - | \
	buf build - --exclude-imports --as-file-descriptor-set --output

.PHONY: build release test race race-build real-models trainer-python adapter trainer lint generate release-protos check-generated

build:
	CGO_ENABLED=0 go build -trimpath -o bin/vakra ./cmd/vakra

# An archive for each platform, in dist/. It has the files that the docs' commands name.
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64
SHIPPED := LICENSE README.md CHANGELOG.md docs examples deploy/k8s python/LICENSE python/pyproject.toml python/src
release:
	for platform in $(PLATFORMS); do \
		name=vakra-$(VERSION)-$${platform%/*}-$${platform#*/} && mkdir -p dist/$$name && \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath \
			-ldflags '-s -X github.com/vakra-cluster/vakra/internal/version.stamp=$(VERSION)' -o dist/$$name/vakra ./cmd/vakra && \
		tar --exclude=__pycache__ -cf dist/$$name.tar $(SHIPPED) && tar -C dist/$$name -xf dist/$$name.tar && \
		tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name dist/$$name.tar || exit 1; \
	done

test:
	go test ./...

# Real data is too slow under the race detector, and so is SQLite, whose
# connections are each used by one goroutine at a time.
race:
	$(RACE) $(CONCURRENT)
	$(RACE) ./cmd/vakra -run '$(COMMANDS)'

race-build:
	$(RACE) -exec true $(CONCURRENT) ./cmd/vakra >/dev/null

# Real models on llama.cpp, Ollama and LiteLLM. It needs micromamba, 12 GB, VAKRA_CHECKOUT and ../shared.
VAKRA_MODELS ?= $(HOME)/.cache/vakra-models
real-models:
	.ci/models $(VAKRA_MODELS) full
	VAKRA_MODELS=$(VAKRA_MODELS) go test ./cmd/vakra -run '^TestReal' -v -timeout 2h -all-servers

# TRL has a Python of its own, since other frameworks load PyTorch if it is there. It needs micromamba and 3 GB.
TRAINER ?= $(HOME)/.cache/vakra-trainer
trainer-python:
	[ -e $(TRAINER)/bin/uv ] || micromamba create --yes --quiet --prefix $(TRAINER) --channel conda-forge python=3.12 uv pytorch-cpu
	$(TRAINER)/bin/uv pip install --quiet --system-certs --python $(TRAINER)/bin/python pytest --editable './python[trl]'

adapter: trainer-python
	go build -o $(TRAINER)/bin/vakra ./cmd/vakra
	VAKRA_PROGRAM=$(TRAINER)/bin/vakra $(TRAINER)/bin/python -m pytest -q -p no:cacheprovider python/tests/test_trl.py

# The training guide with its training. It needs postgres, 10 GB of memory, and some minutes of a CPU.
trainer: trainer-python
	go test ./cmd/vakra -run TestTheTrainingGuide -v -timeout 1h -trainer $(TRAINER)/bin/python

lint:
	go vet ./...
	go mod tidy -diff
	golangci-lint run
	ruff check --no-cache $(PYTHON) agentgw/remote/testdata internal/results/export/testdata
	ruff format --no-cache --check $(PYTHON)
	@# bench/peers is left out, since checking Inspect AI takes minutes.
	mypy --config-file python/pyproject.toml --strict --cache-dir=/dev/null python/src examples/python
	buf lint
	buf breaking --against .ci/released.binpb
	buf format --diff --exit-code

generate:
	buf generate
	$(MAKE_STUBS) $(STUBS)
	go test ./cmd/vakra -run TestTheCommandReference -rewrite-reference

release-protos:
	buf build --exclude-source-info --output .ci/released.binpb

check-generated:
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && buf generate --output "$$fresh" && \
		$(MAKE_STUBS) "$$fresh/stubs.binpb" && cmp "$$fresh/stubs.binpb" $(STUBS) && \
		diff -r -x '*.proto' "$$fresh/proto" proto || { echo "the generated code is stale: run make generate" >&2; exit 1; }
