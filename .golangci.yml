version: "2"

run:
  build-tags: [infra, mailpit, crosscheck, scale, soak, typescript]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - ginkgolinter
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Imports point one way: cmd > server and workers > store > engine > policies.
        # Patterns start at this file's folder, so where the checkout lies does not matter.
        below-cmd:
          files: ["!${base-path}/cmd/**"]
          deny:
            - { pkg: example.com/assent/cmd, desc: nothing imports a command }
        below-server:
          files: ["!${base-path}/cmd/**", "!${base-path}/server/**", "!${base-path}/internal/*test/**", "!${base-path}/internal/chaos/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/setup/**", "!${base-path}/internal/demo/**"]
          deny:
            - { pkg: example.com/assent/server, desc: "only cmd, the demo and the suites are above server" }
        client-of-the-api:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "${base-path}/internal/setup/**"]
          allow: [example.com/assent/server/client]
          deny:
            - { pkg: example.com/assent/server, desc: the command line goes through the SDK }
            - { pkg: example.com/assent/store, desc: the command line goes through the SDK }
        below-workers:
          files: ["!${base-path}/cmd/**", "!${base-path}/workers/**", "!${base-path}/internal/*test/**"]
          deny:
            - { pkg: example.com/assent/workers, desc: only cmd and the suites are above workers }
        below-store:
          files: ["${base-path}/engine/**", "${base-path}/policies/**", "${base-path}/schemas/**", "${base-path}/server/client/**"]
          deny:
            - { pkg: example.com/assent/store, desc: store is above this package }
        store-knows-no-feature:
          files: ["${base-path}/store/*.go"]
          deny:
            - { pkg: example.com/assent/store/, desc: the pool and the transaction know no feature }
            - { pkg: example.com/assent/engine, desc: a transaction only runs SQL }
        below-engine:
          files: ["${base-path}/policies/**", "${base-path}/schemas/**"]
          deny:
            - { pkg: example.com/assent/engine, desc: engine is above this package }
        schemas-is-a-leaf:
          list-mode: lax
          files: ["${base-path}/schemas/**"]
          allow: [example.com/assent/schemas]
          deny:
            - { pkg: example.com/assent, desc: schemas is a leaf }
        migrations-is-a-leaf:
          list-mode: lax
          files: ["${base-path}/migrations/**"]
          # Its tests need a database to migrate.
          allow: [example.com/assent/migrations, example.com/assent/internal/local/localtest]
          deny:
            - { pkg: example.com/assent, desc: migrations is a leaf }
        one-yaml-library:
          files: ["!${base-path}/engine/manifest_lenient.go"]
          deny:
            - { pkg: github.com/goccy/go-yaml, desc: use go.yaml.in/yaml/v3 }
        asynq-in-workers:
          files: ["!${base-path}/workers/**"]
          deny:
            - { pkg: github.com/hibiken/asynq, desc: only workers knows the queue }
        sql-in-store:
          list-mode: lax
          files: ["!$test", "!${base-path}/store/**", "!${base-path}/migrations/**", "!${base-path}/cmd/*bench*/**", "!${base-path}/internal/apitest/**", "!${base-path}/internal/local/**"]
          deny:
            - { pkg: github.com/jackc/pgx, desc: all SQL lives in store }
        pure-engine:
          list-mode: lax
          files: ["${base-path}/engine/**"]
          allow: [net/netip, net/url]
          deny:
            - { pkg: net$, desc: the engine uses no network }
            - { pkg: net/, desc: the engine uses no network }
            - { pkg: github.com/gin-gonic, desc: the engine uses no network }
            - { pkg: database/, desc: the engine uses no database }
            - { pkg: github.com/jackc, desc: the engine uses no database }
            - { pkg: github.com/redis, desc: the engine uses no database }
    errcheck:
      exclude-functions:
        # Deferred after a commit, it has nothing to report.
        - (github.com/jackc/pgx/v5.Tx).Rollback
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: context-keys-type
        - name: dot-imports
          arguments:
            - allowed-packages:
                - github.com/onsi/ginkgo/v2
                - github.com/onsi/gomega
                - github.com/onsi/gomega/gstruct
                - example.com/assent/internal/apitest
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/onsi/gomega/gstruct
        - example.com/assent/internal/apitest
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofumpt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - example.com/assent

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
