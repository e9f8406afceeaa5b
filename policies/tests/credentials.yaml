# Who is asking: credentials, logins and enrollment codes.

resource: instance
cases:
  - {name: discovery needs nothing, who: nobody, action: instance.discovery.read, expect: allowed, audit: false}

  - name: a login
    action: auth.login
    facts: {context.credential: none}
    cases:
      - {name: is audited, who: alex, expect: allowed, audit: true}
      - {name: needs an account, who: nobody, expect: unauthenticated, reason: unauthenticated}
      - {name: needs an active person, who: alex, facts: {alex.active: false}, expect: unauthenticated, reason: principal_inactive}
      - {name: is subject to the rules of every catalogued action, who: alex, facts: {resource.kind: unknown}, expect: not_found}

  - name: stepping up and logging out
    action: [auth.step_up, auth.logout]
    cases:
      - {name: need a session and no step-up, who: alex, expect: allowed, audit: true}
      - {name: are not for tokens, who: [alex, pilot, bridge], facts: {context.via: token}, expect: forbidden, reason: step_up_not_possible}

  - name: a credential
    action: Check::credential
    cases:
      - {name: passes while it is live, who: [alex, pilot, bridge], expect: allowed}
      - {name: is required, who: nobody, expect: unauthenticated, reason: unauthenticated}
      - {name: of a revoked session, who: alex, facts: {context.revoked: true}, expect: unauthenticated, reason: session_revoked}
      - name: of a revoked token
        who: [alex, pilot, bridge]
        facts: {context: {revoked: true, via: token}}
        expect: unauthenticated
        reason: token_revoked
      - name: of a disabled principal says so before it says revoked
        who: [alex, pilot, bridge]
        facts: {principal.active: false, context.revoked: true}
        expect: unauthenticated
        reason: principal_inactive

  - name: an enrollment code
    action: Check::enrollment
    facts: {context.via: server, context.user: robin, robin.enrolled: false}
    cases:
      - {name: of an owner works, who: owner, expect: allowed}
      - {name: may reset a member, who: owner, facts: {robin.enrolled: true}, expect: allowed}
      - {name: may enroll a new owner, who: owner, facts: {robin.owner: true}, expect: allowed}
      - {name: dies with its issuer's ownership, who: alex, expect: unauthenticated, reason: issuer_not_owner}
      - {name: dies when its issuer is disabled, who: owner, facts: {principal.active: false}, expect: unauthenticated, reason: issuer_not_owner}
      - name: takes over no owner's account
        who: owner
        facts: {robin: {owner: true, enrolled: true}}
        expect: unauthenticated
        reason: owner_recovery_only

  - name: recovery at the server
    action: Check::recovery
    cases:
      - {name: is for an owner, who: owner, expect: allowed}
      - {name: is for nobody else, who: alex, expect: forbidden, reason: owner_only}
      - {name: is not for a disabled owner, who: owner, facts: {owner.active: false}, expect: forbidden, reason: owner_only}
