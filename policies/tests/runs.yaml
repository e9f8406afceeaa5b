# Driving and cancelling a run of Pilot's in General.

resource: general
facts: {context: {thread: general-main, agent: pilot}}
cases:
  - name: driving a run
    action: [run.start, run.token.renew, run.finish]
    facts: {context: {via: token, token: {}}}
    cases:
      - {name: is for its agent, who: pilot, expect: allowed, audit: false}
      - {name: is not for a guest, who: writer, facts: {writer.grants.write: [general]}, expect: forbidden, reason: not_self}
      - {name: is only for agents, who: [alex, bridge], expect: forbidden, reason: subject_kind_not_allowed}
      - name: outside the channel
        who: writer
        cases:
          - {name: goes on for its agent, facts: {context.agent: writer}, expect: allowed}
          - {name: finds no run of another, expect: not_found, reason: no_grant}
          - {name: finds no run without an agent, facts: {context.agent: absent}, expect: not_found, reason: no_grant}
          - {name: opens nothing else, action: [message.read, component.update], facts: {context.agent: writer}, expect: not_found, reason: no_grant}

  - name: the invocation token
    who: pilot
    action: [run.start, run.token.renew]
    facts: {context.via: token}
    cases:
      - {name: must be genuine, expect: invocation_token_invalid, reason: invalid}
      - {name: must be the newest, facts: {context.token.current: false}, expect: invocation_token_invalid, reason: superseded}
      - {name: is good until it expires, facts: {context.token.expires_at: "2030-01-07T12:00:00.001Z"}, expect: allowed}
      - {name: is void at that moment, facts: {context.token.expires_at: "2030-01-07T12:00:00Z"}, expect: invocation_token_invalid, reason: expired}
      - {name: is not needed to finish, action: run.finish, expect: allowed}

  - name: a start that reports
    who: pilot
    action: run.start
    facts: {context.via: token}
    cases:
      - {name: what the token names, facts: {context.token: {billing_mode_used: organization, tool_class_used: chat}}, expect: allowed}
      - {name: another billing mode, facts: {context.token.billing_mode_used: personal}, expect: conflict, reason: billing_mode_mismatch}
      - {name: scoped tools for chat, facts: {context.token.tool_class_used: scoped}, expect: conflict, reason: tool_class_mismatch}
      - {name: host tools for chat, facts: {context.token.tool_class_used: host}, expect: conflict, reason: tool_class_mismatch}
      - {name: host tools for scoped, facts: {context.token: {tool_class: scoped, tool_class_used: host}}, expect: conflict, reason: tool_class_mismatch}
      - {name: host tools for host, facts: {context.token: {tool_class: host, tool_class_used: host}}, expect: allowed}
      - {name: scoped tools for host, facts: {context.token: {tool_class: host, tool_class_used: scoped}}, expect: allowed}
      - {name: chat for scoped, facts: {context.token: {tool_class: scoped, tool_class_used: chat}}, expect: allowed}

  - name: cancelling
    action: run.cancel
    facts: {context.user: alex}
    cases:
      - {name: is for the starter and owners, who: [alex, owner], expect: allowed, audit: true}
      - {name: is for managers with trigger, who: sam, facts: {sam.grants: {trigger: [general], manage: [general]}}, expect: allowed, audit: true}
      - {name: is not for other members, who: sam, facts: {sam.grants.trigger: [general]}, expect: forbidden, reason: not_self}
      - {name: needs a manager's trigger, who: sam, facts: {sam.grants.manage: [general]}, expect: forbidden, reason: level_insufficient}
      - {name: needs the starter's trigger, who: sam, facts: {context.user: sam}, expect: forbidden, reason: level_insufficient}
