version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    gocritic:
      disabled-checks:
        # These fire on the pointer checks that cgo generates.
        - dupSubExpr
        - underef
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    generated: disable # or the linter passes over every file that uses cgo
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/go-libuv/libuv

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
