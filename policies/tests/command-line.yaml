# The session that `assent login` keeps in a file.

facts: {context: {credential: cli_session, step_up_age: 1m}}
cases:
  - name: in a thread
    who: [alex, owner]
    resource: general
    facts: {context: {thread: general-main, agent: pilot, mentioned: true}}
    cases:
      - {name: it sets an agent to work, action: agent.invoke, expect: allowed}
      - name: it answers no card
        action: interaction.create
        facts: {context.component: {value: deny}}
        expect: forbidden
        reason: command_line_session
      - {name: it answers no call, action: call.answer, expect: forbidden, reason: command_line_session}
      - {name: it makes a call token, action: call_token.create, expect: allowed}

  - name: for an owner
    who: owner
    resource: instance
    cases:
      - {name: it administers, action: [user.create, audit.read, changes.apply], expect: allowed}
      - {name: it makes an agent's token, action: token.create, facts: {context.agent: pilot}, expect: allowed}
      - {name: it makes no personal token, action: token.create, facts: {context.user: owner}, expect: forbidden, reason: command_line_session}

  - {name: a batch is for owners, who: alex, action: changes.apply, resource: instance, expect: forbidden, reason: owner_only}
