# Actions for one kind of principal, and for one's own things.

resource: instance
cases:
  - {name: anyone active reads themself and the feed, who: [robin, pilot, bridge], action: [self.read, events.catch_up], expect: allowed, audit: false}
  - name: the disabled do not
    who: [robin, pilot, bridge]
    action: [self.read, events.catch_up]
    facts: {principal.active: false}
    expect: unauthenticated
    reason: principal_inactive

  - name: reading people
    action: user.read
    cases:
      - {name: is for people, who: robin, expect: allowed, audit: false}
      - {name: is for apps with the scope, who: bridge, facts: {bridge.scopes: ["users:read"]}, expect: allowed}
      - {name: is not for other apps, who: bridge, expect: scope_missing, reason: scope_missing}
      - {name: is not for agents, who: pilot, expect: forbidden, reason: subject_kind_not_allowed}

  - name: starting a DM
    action: dm.create
    cases:
      - {name: is for people, who: robin, expect: allowed, audit: false}
      - {name: is not for machines, who: [pilot, bridge], expect: forbidden, reason: subject_kind_not_allowed}

  - name: creating a token
    action: token.create
    facts: {context.step_up_age: 1m}
    cases:
      - {name: for oneself, who: alex, facts: {context.user: alex}, expect: allowed, audit: true}
      - {name: for an agent as an owner, who: owner, facts: {context.agent: pilot}, expect: allowed, audit: true}
      - {name: for an app as an owner, who: owner, facts: {context.app: bridge}, expect: allowed, audit: true}
      - {name: for an agent as anyone else, who: [alex, pilot], facts: {context.agent: pilot}, expect: forbidden, reason: owner_only}
      - {name: for another person, who: [alex, owner], facts: {context.user: sam}, expect: forbidden, reason: not_self}
      - {name: for a person as a machine, who: [pilot, bridge], facts: {context.user: sam}, expect: forbidden, reason: owner_only}
      - {name: needs a step-up, who: alex, facts: {context: {user: alex, step_up_age: absent}}, expect: step_up_required, reason: step_up_required}
      - {name: with a token, who: alex, facts: {context: {user: alex, via: token}}, expect: forbidden, reason: step_up_not_possible}

  - name: listing tokens
    action: token.list
    cases:
      - {name: is for their person and owners, who: [alex, owner], facts: {context.user: alex}, expect: allowed, audit: false}
      - {name: is not for other people, who: sam, facts: {context.user: alex}, expect: forbidden, reason: not_self}
      - {name: is not for managers, who: sam, facts: {context.user: alex, sam.grants.manage: [instance]}, expect: forbidden, reason: not_self}
      - {name: is not for their agent, who: pilot, facts: {context.agent: pilot}, expect: forbidden, reason: subject_kind_not_allowed}

  - name: revoking a token
    action: token.revoke
    cases:
      - {name: is for its person and owners, who: [alex, owner], facts: {context.user: alex}, expect: allowed, audit: true}
      - {name: of an agent is for owners, who: owner, facts: {context.agent: pilot}, expect: allowed, audit: true}
      - {name: of another person finds nothing, who: sam, facts: {context.user: alex}, expect: not_found, reason: no_grant}
      - {name: of an agent finds nothing, who: [sam, pilot], facts: {context.agent: pilot}, expect: not_found, reason: no_grant}

  - name: asking for a decision
    action: access.evaluate
    cases:
      - {name: about oneself as a person, who: alex, facts: {context.user: alex}, expect: allowed, audit: false}
      - {name: about oneself as an agent, who: pilot, facts: {context.agent: pilot}, expect: allowed}
      - {name: about oneself as an app, who: bridge, facts: {context.app: bridge}, expect: allowed}
      - {name: about others as an owner, who: owner, facts: {context.user: alex}, expect: allowed}
      - {name: about others as an app with the scope, who: bridge, facts: {context.user: alex, bridge.scopes: ["access:evaluate"]}, expect: allowed}
      - {name: about a person without the scope, who: bridge, facts: {context.user: alex}, expect: scope_missing, reason: scope_missing}
      - name: about another app without the scope
        world: {App: {importer: {}}}
        who: bridge
        facts: {context.app: importer}
        expect: scope_missing
        reason: scope_missing
      - {name: about others as anyone else, who: [sam, pilot], facts: {context.app: bridge}, expect: forbidden, reason: not_self}

  - name: heartbeats and events
    action: [agent.heartbeat, agent.events.consume]
    facts: {context: {via: token, agent: pilot}}
    cases:
      - {name: are the agent's own, who: pilot, expect: allowed, audit: false}
      - {name: are not another's, who: writer, expect: forbidden, reason: not_self}
      - {name: are only for agents, who: [owner, bridge], expect: forbidden, reason: subject_kind_not_allowed}

  - name: a channel's configuration and readiness
    action: [agent.config.read, project.readiness.report]
    resource: project-a
    facts: {principal.grants.write: [project-a]}
    cases:
      - {name: are for its operator, who: runner, expect: allowed, audit: false}
      - {name: are not for a guest, who: pilot, expect: forbidden, reason: not_self}
      - {name: are for no agent if it has no operator, who: runner, facts: {project-a.operator: absent}, expect: forbidden, reason: not_self}
      - {name: are only for agents, who: [owner, bridge], expect: forbidden, reason: subject_kind_not_allowed}
