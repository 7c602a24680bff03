# Tools are taken from PATH, else installed into .tools/bin at these versions.
export PATH := $(CURDIR)/.tools/bin:$(PATH)
golangci-lint := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
regal := github.com/open-policy-agent/regal@v0.39.0
actionlint := github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
goreleaser := github.com/goreleaser/goreleaser/v2@v2.18.2
need = command -v $(1) >/dev/null || GOBIN=$(CURDIR)/.tools/bin go install $($(1))

.PHONY: build demo test race lint docs bench corpus fuzz completions snapshot release

build:
	go build -o klint ./cmd/klint

# The example is broken on purpose, so its findings do not fail the target.
demo: build
	./klint check fixtures/demo --fail-on never

test:
	go test -timeout 30m ./...

race:
	go test -race -timeout 60m ./...

lint:
	go build ./...
	go vet ./...
	$(call need,golangci-lint); golangci-lint run ./...
	$(call need,regal); regal lint policies
	$(call need,actionlint); actionlint

# Rewrites the pages of docs/ that are generated from the code.
docs:
	go test ./analyzer -run TestGeneratedDocs -update

bench: build
	go test ./analyzer -run '^$$' -bench Process -benchtime 1x -timeout 60m -klint $(CURDIR)/klint -clones '$(abspath $(CLONES))'

# Compares the findings on public repositories with analyzer/testdata/corpus.txt. UPDATE=1 rewrites that file.
corpus: build
	$(if $(CLONES),,$(error name the folder of clones: make corpus CLONES=FOLDER))
	go test ./analyzer -run TestCorpus -count 1 -timeout 60m -klint $(CURDIR)/klint -clones '$(abspath $(CLONES))' $(if $(UPDATE),-update)

completions: build
	mkdir -p completions
	for shell in bash zsh fish powershell; do ./klint completion $$shell >completions/klint.$$shell; done

# Builds the archives and the .deb into dist/, without publishing.
snapshot:
	$(call need,goreleaser); goreleaser release --snapshot --clean --timeout 2h

# Publishes them as the release of the tag that is checked out. The release workflow runs this.
release:
	$(call need,goreleaser); goreleaser release --clean --timeout 2h

FUZZTIME ?= 2m
fuzz:
	for package in $$(grep -rl '^func Fuzz' --include='*_test.go' . | xargs -n1 dirname | sort -u); do \
		for target in $$(cat $$package/*_test.go | sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p'); do \
			go test $$package -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit 1; \
		done; \
	done
