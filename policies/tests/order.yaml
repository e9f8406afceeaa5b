# When several rules deny, the earliest names the reason. Each case breaks two neighbours in that order.

resource: general
cases:
  - {name: disabled before hidden, who: robin, action: message.read, facts: {robin.active: false}, expect: unauthenticated, reason: principal_inactive}
  - {name: hidden before owner only, who: robin, action: channel.operator.set, expect: not_found, reason: no_grant}
  - {name: owner only before not one's own, who: bridge, action: token.create, facts: {context.user: sam}, expect: forbidden, reason: owner_only}
  - {name: the wrong kind before not one's own, who: alex, action: run.finish, facts: {context.agent: pilot}, expect: forbidden, reason: subject_kind_not_allowed}
  - {name: not one's own before archived, who: alex, action: message.update, facts: {context.user: sam, general.archived: true}, expect: forbidden, reason: not_self}
  - {name: archived before read-only, who: alex, action: message.create, facts: {general: {archived: true, read_only: true}}, expect: channel_read_only, reason: channel_archived}
  - {name: read-only before the level, who: sam, action: message.create, facts: {general.read_only: true}, expect: channel_read_only, reason: channel_read_only}
  - name: the level before the scope
    who: bridge
    action: message.create
    facts: {bridge: {scopes: [], grants: {write: [], read: [general]}}}
    expect: forbidden
    reason: level_insufficient
  - {name: the capability before the session, who: alex, action: channel.archive, facts: {context.via: token}, expect: forbidden, reason: capability_missing}
  - name: the step-up before the delegation guard
    who: owner
    action: grant.create
    facts: {context: {agent: writer, grant.level: trigger}}
    expect: step_up_required
    reason: step_up_required
  - name: a grant to oneself before its end
    who: alex
    action: grant.create
    facts: {alex.grants.manage: [general], context: {step_up_age: 1m, user: alex, grant.manage_ends_at: 2030-02-01}}
    expect: forbidden
    reason: delegation_to_self

  - name: in the token guard
    who: pilot
    action: run.start
    facts: {context: {via: token, agent: pilot, token: {billing_mode_used: personal, tool_class_used: host}}}
    cases:
      - {name: superseded before expired, facts: {context.token: {current: false, expires_at: 2030-01-01}}, expect: invocation_token_invalid, reason: superseded}
      - {name: expired before the billing mode, facts: {context.token.expires_at: 2030-01-01}, expect: invocation_token_invalid, reason: expired}
      - {name: the billing mode before the tool class, expect: conflict, reason: billing_mode_mismatch}

  - name: in an invocation
    who: alex
    action: agent.invoke
    facts: {context: {thread: general-main, agent: pilot}}
    cases:
      - {name: not human before not addressed, who: bridge, facts: {context.mentioned: false}, expect: agent_invocation_denied, reason: origin_not_human}
      - {name: not addressed before archived, facts: {context.mentioned: false, general.archived: true}, expect: agent_invocation_denied, reason: not_addressed}
      - {name: the level before reach, who: sam, facts: {pilot.active: false}, expect: forbidden, reason: level_insufficient}
      - {name: reach before billing, facts: {pilot: {active: false, billing_mode: personal}}, expect: agent_invocation_denied, reason: agent_not_reachable}
      - name: billing before tools
        facts: {pilot: {billing_mode: personal, tool_class: host}}
        expect: agent_invocation_denied
        reason: billing_mode_personal_not_holder
      - {name: tools before a used component, facts: {pilot.tool_class: host, context.component.state: used}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: a used component before its capability, facts: {context.component: {state: used, required_capability: export}}, expect: component_used, reason: component_inactive}
      - {name: the capability before the restriction, facts: {context.component: {required_capability: export, restricted_to: owner}}, expect: forbidden, reason: capability_missing}
      - {name: the restriction before the project, facts: {context.component.restricted_to: owner, general.project.ready: false}, expect: forbidden, reason: component_restricted}
      - name: the environment before another's run
        facts: {general.project.ready: true, context.active_run: {agent: writer, starter: sam}}
        expect: agent_invocation_denied
        reason: dev_environment_not_ready
      - name: another's run before a component without one
        facts: {context: {component: {}, active_run: {agent: writer, starter: sam}}}
        expect: agent_invocation_denied
        reason: run_active_other_agent
