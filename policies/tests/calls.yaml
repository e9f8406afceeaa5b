# Tool calls. The action tool.call stands for any tool that no rule names.

who: alex
cases:
  - name: a call
    action: tool.call
    resource: general
    facts: {context: {via: server, stage: deliver, thread: general-main, agent: pilot}}
    cases:
      - {name: waits, who: [alex, owner, pilot], expect: approval_required, reason: approval_required}
      - {name: runs when remembered, facts: {context.approvals.remembered: true}, expect: allowed}
      - {name: does not wait for someone who may not invoke, who: sam, expect: forbidden, reason: level_insufficient}
      - name: with an approval
        facts: {context.approvals.count: 1}
        cases:
          - {name: runs, who: [alex, pilot], expect: allowed, audit: false}
          - {name: is not for someone who may not invoke, who: robin, expect: not_found}
          - {name: is held to the invocation guard, facts: {pilot.tool_class: host}, expect: agent_invocation_denied, reason: tool_class_owner_only}
          - {name: needs an agent that writes there, who: pilot, resource: campaigns, facts: {context.thread: campaigns-main}, expect: forbidden, reason: level_insufficient}
          - {name: is not for another agent, who: writer, facts: {writer.grants.write: [general]}, expect: forbidden, reason: level_insufficient}
          - {name: ends with archiving, who: [alex, pilot], facts: {general.archived: true}, expect: channel_read_only}
          - {name: rests in a read-only channel, who: [alex, pilot], facts: {general.read_only: true}, expect: channel_read_only}

  - name: a call token
    resource: instance
    facts: {context: {via: token, credential: call_token}}
    cases:
      - {name: makes and lists calls, who: [alex, pilot], action: [call.create, call.list], expect: allowed, audit: false}
      - {name: works on its own calls, who: [alex, pilot], action: [call.read, call.withdraw, call.report], facts: {context.call.own: true}, expect: allowed}
      - {name: sees no other call of its person, action: [call.read, call.withdraw, call.report], facts: {context.call.requester: alex}, expect: not_found}
      - name: does nothing else
        action: [self.read, token.list, token.create, token.revoke, remembered_approval.list, remembered_approval.read, remembered_approval.revoke]
        expect: forbidden
        reason: call_token_not_accepted

  - name: without a call token
    resource: instance
    cases:
      - {name: no call is made, action: call.create, expect: forbidden, reason: call_token_required}
      - {name: anyone may list what they see, action: [call.list, remembered_approval.list], expect: allowed}
      - name: a call or remembered approval
        action: [call.read, remembered_approval.read, remembered_approval.revoke]
        cases:
          - {name: is open to its requester and to owners, who: [alex, owner], facts: {context.call.requester: alex}, expect: allowed}
          - {name: is open to those who may answer, who: sam, facts: {context.call.answerable: true}, expect: allowed}
          - {name: is hidden from others, who: [sam, pilot], facts: {context.call.requester: alex}, expect: not_found, reason: no_grant}
          - {name: of an agent alone is hidden too, facts: {context.call: {}}, expect: not_found, reason: no_grant}
          - {name: that does not exist is hidden from owners, who: owner, expect: not_found, reason: no_grant}
      - {name: revoking is audited, who: owner, action: remembered_approval.revoke, facts: {context.call: {}}, expect: allowed, audit: true}
      - {name: the requester withdraws, action: call.withdraw, facts: {context.call.requester: alex}, expect: allowed}
      - {name: nobody else withdraws, who: owner, action: call.withdraw, facts: {context.call.requester: alex}, expect: forbidden, reason: not_self}
      - {name: nobody withdraws for an agent alone, who: owner, action: call.withdraw, facts: {context.call: {}}, expect: forbidden, reason: not_self}
      - {name: nobody reports a result, action: call.report, facts: {context.call.requester: alex}, expect: forbidden, reason: not_self}
      - {name: what does not exist is not worked on, action: [call.withdraw, call.report], expect: not_found}

  - name: answering
    action: call.answer
    resource: general
    facts: {context: {thread: general-main, agent: pilot, call: {requester: sam, choice: once}}}
    cases:
      - {name: is for approvers, who: [alex, owner], expect: allowed, audit: true}
      - {name: is checked again later, facts: {context: {via: server, stage: deliver}}, expect: allowed}
      - {name: is not for an API token, facts: {context: {via: token, credential: token}}, expect: forbidden, reason: session_required}
      - {name: is not for a token whatever it claims, facts: {context.via: token}, expect: forbidden, reason: session_required}
      - {name: is not for a token when checked again, facts: {context: {via: server, credential: token}}, expect: forbidden, reason: session_required}
      - {name: is not for a call token, facts: {context: {via: token, credential: call_token}}, expect: forbidden, reason: call_token_not_accepted}
      - {name: is not for agents, who: pilot, expect: forbidden, reason: subject_kind_not_allowed}
      - {name: needs trigger, who: sam, expect: forbidden, reason: level_insufficient}
      - {name: needs the right to invoke that agent, facts: {pilot.tool_class: host}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: always is for owners, who: owner, facts: {context.call.choice: always}, expect: allowed}
      - {name: always is for nobody else, facts: {context.call.choice: always}, expect: forbidden, reason: owner_only}
      - {name: in general is for approvers, facts: {context.call: absent}, expect: allowed}
      - name: without approve_actions
        who: sam
        facts: {sam.grants.trigger: [general]}
        cases:
          - {name: the requester may deny, facts: {context.call.choice: deny}, expect: allowed}
          - {name: the requester may not approve, expect: forbidden, reason: capability_missing}
          - {name: a choice is needed, facts: {context.call.choice: absent}, expect: forbidden, reason: capability_missing}
          - {name: a call is needed, facts: {context.call: absent}, expect: forbidden, reason: capability_missing}
          - {name: nobody else may deny, facts: {context.call: {choice: deny, requester: alex}}, expect: forbidden, reason: capability_missing}
          - {name: nobody may deny for an agent alone, facts: {context.call: {choice: deny, requester: absent}}, expect: forbidden, reason: capability_missing}

  - name: creating a call token
    action: call_token.create
    resource: general
    facts: {context: {thread: general-main, agent: pilot, step_up_age: 1m}}
    cases:
      - {name: is for those who may invoke the agent, expect: allowed, audit: true}
      - {name: needs trigger, who: sam, expect: forbidden, reason: level_insufficient}
      - {name: is for people, who: pilot, expect: forbidden, reason: subject_kind_not_allowed}
      - {name: is held to the invocation guard, facts: {pilot.tool_class: host}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: needs a step-up, who: owner, action: [call_token.create, call_token.create_autonomous], facts: {context.step_up_age: 1h}, expect: step_up_required}
      - {name: for an agent alone is for owners, who: owner, action: call_token.create_autonomous, expect: allowed, audit: true}
      - {name: for an agent alone is for nobody else, action: call_token.create_autonomous, expect: forbidden, reason: owner_only}
      - {name: for a run takes its token, who: pilot, action: run.call_token.create, facts: {context.token: {}}, expect: allowed, audit: true}
      - {name: for a run takes an old one, who: pilot, action: run.call_token.create, facts: {context.token: {current: false, expires_at: "2020-01-01T00:00:00Z"}}, expect: allowed, audit: true}
      - {name: for a run needs its token, who: pilot, action: run.call_token.create, expect: invocation_token_invalid}
