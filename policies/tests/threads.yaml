# Who may post a card, what a denied request shows, and the tool class that a token names.

resource: general
cases:
  - name: a card's author
    action: Check::card_author
    cases:
      - {name: is an agent, who: pilot, expect: allowed}
      - {name: is no person, who: [alex, owner], expect: forbidden, reason: subject_kind_not_allowed}
      - {name: is no app, who: bridge, expect: feature_disabled, reason: subject_kind_not_allowed}

  - name: a card
    who: pilot
    action: Check::card
    facts: {context.thread: general-main}
    cases:
      - {name: needs no run, expect: allowed}
      - {name: may name its author's run, facts: {context.agent: pilot}, expect: allowed}
      - {name: may name no other, facts: {context.agent: writer}, expect: not_found, reason: not_self}
      - {name: needs components switched on, facts: {pilot.components_disabled: true}, expect: feature_disabled, reason: components_disabled}
      - {name: passes with them on, facts: {pilot.components_disabled: false}, expect: allowed}
      - {name: is refused for its run first, facts: {context.agent: writer, pilot.components_disabled: true}, expect: not_found, reason: not_self}

  - name: a denied message
    action: Check::addressed
    facts: {context: {thread: general-main, agent: pilot}}
    cases:
      - {name: fails if it mentions the agent, who: [alex, sam], expect: allowed}
      - {name: is talk from an agent or app, who: [pilot, bridge], expect: agent_invocation_denied, reason: origin_not_human}
      - {name: is talk without a required mention, who: alex, facts: {context.mentioned: false}, expect: agent_invocation_denied, reason: not_addressed}
      - name: that needs no mention
        facts: {context: {thread: general-side, mentioned: false}}
        cases:
          - {name: fails from someone with trigger, who: alex, expect: allowed}
          - {name: is talk from anyone else, who: sam, facts: {sam.grants.write: [general]}, expect: forbidden, reason: not_addressed}

  - name: a failure
    action: Check::failure
    facts: {context: {thread: general-main, agent: pilot}}
    cases:
      - {name: keeps its reason for someone with trigger, who: alex, expect: allowed}
      - {name: says that trigger is lacking, who: sam, facts: {sam.grants.write: [general]}, expect: forbidden, reason: no_trigger_right}
      - name: at delivery
        facts: {context: {stage: deliver, via: server}}
        cases:
          - {name: keeps its reason for someone with trigger, who: alex, expect: allowed}
          - {name: says that trigger was revoked, who: [sam, robin], facts: {sam.grants.write: [general]}, expect: forbidden, reason: access_revoked}
          - {name: keeps the reason of a disabled person, who: alex, facts: {alex.active: false}, expect: allowed}
          - {name: keeps the reason of an archived channel, who: sam, facts: {general.archived: true}, expect: allowed}
          - {name: keeps the reason of a read-only channel, who: sam, facts: {general.read_only: true}, expect: allowed}
          - {name: says revoked of a hidden channel, who: robin, facts: {general.archived: true}, expect: forbidden, reason: access_revoked}

  - name: a run under a new operator
    who: alex
    action: Check::reachable
    facts: {context: {via: server, thread: general-main, agent: writer}, writer.grants.write: [general]}
    cases:
      - {name: goes on for a guest, facts: {general.behavior.allow_mentioned_agents: true}, expect: allowed}
      - {name: ends for any other agent, expect: agent_invocation_denied, reason: agent_not_reachable}
      - name: ends in a DM
        resource: alex-and-sam
        facts: {context: {thread: alex-and-sam-main, agent: pilot}, alex-and-sam-main.operator: pilot}
        expect: agent_invocation_denied
        reason: agent_not_reachable
      - {name: ends for a disabled one, facts: {context.agent: pilot, pilot.active: false}, expect: agent_invocation_denied, reason: agent_not_reachable}

  - name: a token names
    action: Check::tool_class
    resource: instance
    cases:
      - {name: the configured class without a report, who: pilot, expect: allowed}
      - {name: that class over chat, who: [pilot, writer, runner], facts: {principal.reported_tool_class: chat}, expect: allowed}
      - {name: that class over scoped, who: [writer, runner], facts: {principal.reported_tool_class: scoped}, expect: allowed}
      - {name: host where both say so, who: runner, facts: {principal.reported_tool_class: host}, expect: allowed}
      - {name: a reported scoped over chat, who: pilot, facts: {pilot.reported_tool_class: scoped}, expect: forbidden, reason: reported_tool_class_higher}
      - name: a reported host over both others
        who: [pilot, writer]
        facts: {principal.reported_tool_class: host}
        expect: forbidden
        reason: reported_tool_class_higher
