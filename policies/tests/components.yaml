# Operating a card. A click is also decided as agent.invoke, so the invocation guard holds for it.
# Unless a case says otherwise, Alex clicks a button of Pilot's that belongs to no run.

who: alex
action: [interaction.create, agent.invoke]
resource: general
facts: {context: {thread: general-main, agent: pilot, mentioned: false, component: {}}}
cases:
  - name: a click
    cases:
      - {name: needs trigger, expect: allowed, audit: false}
      - {name: is more than reading, who: sam, expect: forbidden, reason: level_insufficient}
      - {name: is only for people, who: [pilot, bridge], expect: agent_invocation_denied, reason: origin_not_human}
      - {name: ends with archiving, facts: {general.archived: true}, expect: channel_read_only, reason: channel_archived}
      - {name: is bound by the invocation guard, facts: {pilot.tool_class: host}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: without a component is no approval, facts: {context: {component: absent, mentioned: true}}, expect: allowed, audit: false}

  - name: a component
    cases:
      - {name: is used once, facts: {context.component.state: used}, expect: component_used, reason: component_inactive}
      - {name: may be disabled, facts: {context.component.state: disabled}, expect: component_used, reason: component_inactive}
      - {name: is open until it expires, facts: {context.component.expires_at: "2030-01-07T12:00:00.001Z"}, expect: allowed}
      - {name: is closed at that moment, facts: {context.component.expires_at: "2030-01-07T12:00:00Z"}, expect: component_used, reason: component_inactive}
      - name: ends with its run
        facts: {context.component.run: {agent: pilot, starter: alex, active: false}}
        expect: component_used
        reason: component_inactive
      - {name: is delivered although the click used it, facts: {context: {stage: deliver, via: server, component.state: used}}, expect: allowed}

  - name: a required capability
    facts: {context.component.required_capability: approve_actions}
    cases:
      - {name: of approve_actions is audited, action: interaction.create, expect: allowed, audit: true}
      - {name: of another kind is not, facts: {context.component.required_capability: upload}, expect: allowed, audit: false}
      - {name: must be held, facts: {alex.grants.approve_actions: []}, expect: forbidden, reason: capability_missing}
      - name: must still be held at delivery
        facts: {alex.grants.approve_actions: [], context: {stage: deliver, via: server}}
        expect: forbidden
        reason: capability_missing

  - name: restricted to the run's starter
    facts: {context.component: {restricted_to: run_starter, run: {agent: pilot, starter: alex}}}
    cases:
      - {name: admits them and owners, who: [alex, owner], expect: allowed}
      - {name: admits no one else, facts: {context.component.run.starter: sam}, expect: forbidden, reason: component_restricted}
      - {name: admits no member without a run, facts: {context.component.run: absent}, expect: forbidden, reason: component_restricted}

  - name: restricted to owners
    facts: {context.component.restricted_to: owner}
    cases:
      - {name: admits them, who: owner, expect: allowed}
      - {name: admits no one else, expect: forbidden, reason: component_restricted}

  - name: during a run
    facts: {context.active_run: {agent: pilot, starter: sam}}
    cases:
      - {name: its own components work, facts: {context.component.run: {agent: pilot, starter: sam}}, expect: allowed}
      - {name: one without a run waits, expect: agent_invocation_denied, reason: run_active}
      - {name: the click that opened it is delivered, facts: {context: {stage: deliver, via: server}}, expect: allowed}
