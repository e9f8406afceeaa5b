# Who reads the audit log.

action: audit.read
resource: instance
cases:
  - name: an owner
    who: owner
    cases:
      - {name: reads after a step-up, facts: {context.step_up_age: 5m}, expect: allowed, audit: true}
      - {name: does not after a stale one, facts: {context.step_up_age: 5m1ms}, expect: step_up_required, reason: step_up_required}
      - {name: does not in a server check, facts: {context: {via: server, step_up_age: 1m}}, expect: step_up_required, reason: step_up_required}

  - name: an app
    who: bridge
    facts: {context: {via: token, credential: token}}
    cases:
      - {name: reads with the scope, facts: {bridge.scopes: ["audit:read"]}, expect: allowed, audit: true}
      - {name: does not without it, expect: scope_missing, reason: scope_missing}
      - {name: gains nothing else by it, action: audit.verify, facts: {bridge.scopes: ["audit:read"]}, expect: forbidden, reason: owner_only}

  - {name: an agent never does, who: pilot, expect: forbidden, reason: owner_only}
