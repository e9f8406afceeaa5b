# Approval cards of Pilot's. Unless a case says otherwise, Alex, who may approve, clicks.

who: alex
resource: general
facts: {context: {thread: general-main, agent: pilot, card: {approval: true, answered: false}}}
cases:
  - name: a click
    action: [interaction.create, agent.invoke]
    facts: {context: {mentioned: false, component: {required_capability: approve_actions, value: once}}}
    cases:
      - name: on always
        facts: {context.component.value: always}
        cases:
          - {name: is for owners, who: owner, expect: allowed}
          - {name: is for no one else whatever the button admits, expect: forbidden, reason: component_restricted}
          - {name: is checked again at delivery, facts: {context: {stage: deliver, via: server}}, expect: forbidden, reason: component_restricted}
          - {name: is just a word without approve_actions, facts: {context.component.required_capability: absent}, expect: allowed}
          - {name: is just a word with another capability, facts: {context.component.required_capability: upload}, expect: allowed}

      - name: that waits to be used
        facts: {context: {stage: deliver, via: server, component: {state: used, use_by: "2030-01-07T12:00:00Z"}}}
        cases:
          - {name: is good until its time is up, facts: {context.component.use_by: "2030-01-07T12:00:00.001Z"}, expect: allowed}
          - {name: is void at that moment, who: [alex, owner], expect: agent_invocation_denied, reason: approval_expired}
          - {name: is void on a form too, facts: {context.component: {type: form, value: absent}}, expect: agent_invocation_denied, reason: approval_expired}
          - {name: keeps if it says deny, facts: {context.component.value: deny}, expect: allowed}
          - {name: keeps if it is no approval, facts: {context.component.required_capability: absent}, expect: allowed}
          - {name: keeps if it needs another capability, facts: {context.component.required_capability: upload}, expect: allowed}
          - {name: lets the run go on once it was used, facts: {context.component.use_by: absent}, expect: allowed}
          - name: is void once its person has enrolled anew
            who: [alex, owner]
            facts: {context.component.use_by: "2030-01-07T13:00:00Z", context.revoked_at: "2030-01-07T11:00:00Z"}
            expect: agent_invocation_denied
            reason: credentials_ended

  - name: a message is void once its person has enrolled anew
    action: agent.invoke
    who: [alex, owner]
    facts: {context: {stage: deliver, via: server, mentioned: true, card: absent, revoked_at: "2030-01-07T11:00:00Z"}}
    expect: agent_invocation_denied
    reason: credentials_ended

  - name: a click that needs no capability
    action: interaction.create
    facts: {context: {mentioned: false, component: {value: deny}}}
    cases:
      - {name: is audited on an approval card, expect: allowed, audit: true}
      - {name: is not on an ordinary one, facts: {context.card.approval: false}, expect: allowed, audit: false}

  - name: deleting
    action: message.delete
    who: pilot
    facts: {context.card.answered: true}
    cases:
      - {name: is not for the agent once there is an answer, expect: conflict, reason: card_answered}
      - {name: is open to it until then, facts: {context.card.answered: false}, expect: allowed}
      - {name: is open to it for an ordinary card, facts: {context.card.approval: false}, expect: allowed}
      - {name: is open to a manager, who: [sam, owner], facts: {sam.grants.manage: [general]}, expect: allowed, audit: true}
