# Setting an agent to work. Unless a case says otherwise, Alex mentions Pilot in General.

who: alex
action: agent.invoke
resource: general
facts: {context: {thread: general-main, agent: pilot}}
cases:
  - name: triggering
    cases:
      - {name: needs trigger, who: [alex, owner], expect: allowed, audit: false}
      - {name: works with a personal token, facts: {context: {via: token, credential: token}}, expect: allowed}
      - {name: is more than writing, who: sam, facts: {sam.grants.write: [general]}, expect: forbidden, reason: level_insufficient}
      - {name: is only for people, who: [pilot, bridge], expect: agent_invocation_denied, reason: origin_not_human}
      - {name: ends with archiving, who: owner, facts: {general.archived: true}, expect: channel_read_only, reason: channel_archived}
      - {name: rests in a read-only channel, who: owner, facts: {general.read_only: true}, expect: channel_read_only, reason: channel_read_only}

  - name: without a mention
    facts: {context.mentioned: false}
    cases:
      - {name: the main thread stays quiet, expect: agent_invocation_denied, reason: not_addressed}
      - {name: the main thread answers if it needs none, facts: {general.behavior.require_mention: false}, expect: allowed}
      - {name: free response answers, facts: {general.behavior.free_response: true}, expect: allowed}
      - {name: another thread answers, facts: {context.thread: general-side}, expect: allowed}
      - name: another thread stays quiet if it needs one
        facts: {context.thread: general-side, general.behavior: {require_mention: false, thread_require_mention: true}}
        expect: agent_invocation_denied
        reason: not_addressed
      - {name: a click counts as one, facts: {context.component: {}}, expect: allowed}

  - name: an agent is out of reach
    cases:
      - {name: once disabled, facts: {pilot.active: false}, expect: agent_invocation_denied, reason: agent_not_reachable}
      - {name: in a thread without an operator, facts: {general-main.operator: absent}, expect: agent_invocation_denied, reason: agent_not_reachable}

  - name: a guest
    facts: {context.agent: writer, writer.grants.write: [general], general.behavior.allow_mentioned_agents: true}
    cases:
      - {name: answers a mention, expect: allowed}
      - {name: answers a click, facts: {context: {mentioned: false, component: {}}}, expect: allowed}
      - name: needs a mention even under free response
        facts: {context.mentioned: false, general.behavior.free_response: true}
        expect: agent_invocation_denied
        reason: agent_not_reachable
      - {name: needs the channel's leave, facts: {general.behavior.allow_mentioned_agents: false}, expect: agent_invocation_denied, reason: agent_not_reachable}
      - {name: needs write of its own, facts: {writer.grants: {write: [], read: [general]}}, expect: agent_invocation_denied, reason: agent_not_reachable}
      - name: is never personal even for its holder
        facts: {writer: {billing_mode: personal, holder: alex}}
        expect: agent_invocation_denied
        reason: agent_not_reachable

  - name: nobody triggers in a DM
    resource: alex-and-sam
    facts: {context.thread: alex-and-sam-main, alex-and-sam-main.operator: pilot}
    expect: forbidden
    reason: level_insufficient

  - name: a personal agent
    resource: notes
    facts: {context: {thread: notes-main, agent: assistant}, alex.grants.trigger: [notes]}
    cases:
      - {name: works for its holder, who: owner, expect: allowed}
      - {name: works for no one else, expect: agent_invocation_denied, reason: billing_mode_personal_not_holder}
      - {name: works for no other owner, facts: {alex.owner: true}, expect: agent_invocation_denied, reason: billing_mode_personal_not_holder}
      - name: works for nobody without a holder
        who: owner
        facts: {assistant.holder: absent}
        expect: agent_invocation_denied
        reason: billing_mode_personal_not_holder

  - name: an agent with host tools
    resource: tools
    facts: {context: {thread: tools-main, agent: runner}, principal.grants.trigger: [tools]}
    cases:
      - {name: works for owners, who: owner, expect: allowed}
      - {name: works for no one else, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: ignores an owner's token, who: owner, facts: {context.via: token}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - {name: cannot report them away, facts: {runner.reported_tool_class: chat}, expect: agent_invocation_denied, reason: tool_class_owner_only}
      - name: is one that reports them
        facts: {runner: {tool_class: chat, reported_tool_class: host}}
        expect: agent_invocation_denied
        reason: tool_class_owner_only
      - {name: is not one that reports scoped tools, facts: {runner: {tool_class: chat, reported_tool_class: scoped}}, expect: allowed}

  - name: a bound forum
    resource: project-a
    facts: {context: {thread: project-a-task, agent: runner}, runner.tool_class: scoped}
    cases:
      - {name: works for owners, who: owner, expect: allowed}
      - {name: has no environment for others, who: robin, expect: agent_invocation_denied, reason: dev_environment_not_ready}
      - {name: waits for its project, who: [owner, robin], facts: {project-a.project.ready: false}, expect: agent_invocation_denied, reason: project_not_ready}
      - {name: is an ordinary forum once unbound, who: robin, facts: {project-a.project: absent}, expect: allowed}

  - name: an active run
    facts: {context.active_run: {agent: pilot, starter: sam}}
    cases:
      - {name: takes a follow-up, expect: allowed}
      - {name: of another agent holds the thread, facts: {context.active_run.agent: writer}, expect: agent_invocation_denied, reason: run_active_other_agent}
