BENCH_ARGS ?=
FUZZTIME ?= 30s
TEST_ARGS ?= ./...
RUN ?= .
PREFIX ?= /usr/local
VERSION ?= $(shell scripts/version.sh)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# A profile-guided build compiles every dependency once more, so only the binary gets one.
# All else is built alike, to share the cache.
PGO ?= auto
export GOFLAGS += -pgo=off -trimpath

.PHONY: build install uninstall dist demo unit unit-race test test-long test-public test-packages record-release \
	lint bench bench-scale bench-sync fuzz clean

build:
	go build -pgo=$(PGO) -ldflags '-X main.release=$(VERSION)' -o bin/jgload ./cmd/jgload

# Not every shell expands the ~ of PREFIX=~/.local.
prefix = $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(HOME)$(PREFIX:~%=%),$(PREFIX))

install: build
	scripts/install.sh bin/jgload '$(prefix)'

uninstall:
	cd '$(prefix)' && rm -rf bin/jgload share/doc/jgload share/bash-completion/completions/jgload \
		share/zsh/site-functions/_jgload share/fish/vendor_completions.d/jgload.fish

dist:
	@BUILD_FLAGS=-pgo=$(PGO) scripts/dist.sh '$(VERSION)' $(PLATFORMS)

demo: build
	@scripts/install-java.sh
	@scripts/demo.sh

# The tests that need no server and no Java.
unit:
	@scripts/without-servers.sh go test -count=1 -vet=off -tags= -timeout 5m $(TEST_ARGS)

# The same under the race detector, which needs a C compiler.
unit-race:
	@scripts/without-servers.sh go test -count=1 -vet=off -tags= -race -timeout 20m $(TEST_ARGS)

# Results are never cached, since Go cannot see what the servers hold. The tests share three JVMs, and often wait.
test: build
	@scripts/with-servers.sh go run ./scripts/with-search \
		go test -count=1 -p 2 -parallel 4 -timeout 30m -tags servers $(TEST_ARGS)

# The fault run, the cluster, secured servers, other versions and large graphs. RUN chooses among them.
test-long: build
	@scripts/with-servers.sh go run ./scripts/with-search go test -count=1 -p 1 -timeout 4h -v -tags servers,long -run '$(RUN)' \
		./internal/acceptance ./internal/graph/ids ./internal/store/direct/filescan ./internal/store/search \
		./internal/local ./internal/testing/testservers ./bench/load

# Other people's data sets, which are in the folder DATA.
test-public: build
	$(if $(DATA),,$(error Name the folder of the data sets, as in: make test-public DATA=path))
	@scripts/with-servers.sh go test -count=1 -tags servers,public -run '^TestPublic' ./internal/acceptance -data '$(abspath $(DATA))'

test-packages:
	@scripts/install-java.sh
	@scripts/test-packages.sh

# What the first release stored, for TestWhatTheReleaseStoredOpens. It needs that commit in the clone.
record-release: build
	@scripts/with-servers.sh scripts/record-release.sh f356557

lint:
	@scripts/lint.sh

bench: build
	@scripts/with-servers.sh go run ./bench load $(BENCH_ARGS)

bench-scale: build
	@scripts/with-servers.sh go run ./bench load --cases scale $(BENCH_ARGS)

bench-sync: build
	@scripts/with-servers.sh go run ./bench sync $(BENCH_ARGS)

fuzz:
	@scripts/fuzz.sh $(FUZZTIME)

clean:
	rm -rf bin dist
