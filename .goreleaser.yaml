# yaml-language-server: $schema=https://goreleaser.com/static/schema.json
version: 2
project_name: klint

before:
  hooks:
    - make completions

builds:
  - main: ./cmd/klint
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/klint-dev/klint/analyzer/cli.release=v{{ .Version }}"]
    targets: [linux_amd64_v1, linux_arm64, darwin_amd64_v1, darwin_arm64, windows_amd64_v1]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs, completions]

nfpms:
  - formats: [deb]
    maintainer: The klint maintainers
    description: Tells what will break before you deploy to Kubernetes
    section: devel
    recommends: [git]
    contents:
      - src: completions/klint.bash
        dst: /usr/share/bash-completion/completions/klint
      - src: completions/klint.zsh
        dst: /usr/share/zsh/vendor-completions/_klint
      - src: completions/klint.fish
        dst: /usr/share/fish/vendor_completions.d/klint.fish
      - src: README.md
        dst: /usr/share/doc/klint/README.md

# A tag such as v1.2.3-rc.1 must not become the latest release.
release:
  prerelease: auto

checksum:
  name_template: checksums.txt
