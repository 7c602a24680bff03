version: "2"

run:
  timeout: 30m
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    depguard:
      rules:
        upstream-validation:
          files: ["!**/analyzer/internal/validate/**"]
          deny:
            - pkg: k8s.io/kubernetes
              desc: only the validate package imports Kubernetes' own code
        kubeconfig-loader:
          files: ["!$test"]
          deny:
            - pkg: k8s.io/client-go/tools/clientcmd
              desc: its errors print tokens, so it is only a judge in tests

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/klint-dev/klint]
