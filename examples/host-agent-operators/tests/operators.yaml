# Robin is an operator, with grants on the space where Runner works.

who: robin
action: agent.invoke
resource: tools
facts:
  robin.groups: [Runner operators]
  robin.grants.trigger: [engineering]
  robin.grants.approve_actions: [engineering]
  context.thread: tools-main
  context.agent: runner

cases:
  - name: an operator triggers Runner
    expect: allowed

  - name: the request still passes at delivery
    facts: {context.stage: deliver, context.via: server}
    expect: allowed

  - name: an operator approves its actions, and that is audited
    action: interaction.create
    facts: {context.component.required_capability: approve_actions}
    expect: allowed
    audit: true

  - name: approving still needs the capability
    action: interaction.create
    facts: {context.component.required_capability: approve_actions, robin.grants.approve_actions: []}
    expect: forbidden
    reason: capability_missing

  - name: the group is no grant
    facts: {robin.grants.trigger: [], robin.grants.read: [engineering]}
    expect: forbidden
    reason: level_insufficient

  - name: a bound project stays with the owners
    resource: project-a
    facts: {context.thread: project-a-task}
    expect: agent_invocation_denied
    reason: dev_environment_not_ready

  - name: owners still trigger Runner
    who: owner
    expect: allowed

  - name: agents without host tools work as before
    facts: {robin.groups: [], runner.tool_class: scoped}
    expect: allowed

  - name: the exception ends outside the group
    facts: {robin.groups: []}
    expect: agent_invocation_denied
    reason: tool_class_owner_only

  - name: the exception ends at other host agents
    facts: {runner.handle: deployer}
    expect: agent_invocation_denied
    reason: tool_class_owner_only

  - name: the exception ends at a token
    facts: {context.via: token, context.credential: token}
    expect: agent_invocation_denied
    reason: tool_class_owner_only

  - name: the exception ends at another agent that only reports host tools
    facts: {runner.handle: deployer, runner.tool_class: chat, runner.reported_tool_class: host}
    expect: agent_invocation_denied
    reason: tool_class_owner_only

  - name: reporting lesser tools makes no agent a host agent
    facts: {robin.groups: [], runner.tool_class: chat, runner.reported_tool_class: scoped}
    expect: allowed
