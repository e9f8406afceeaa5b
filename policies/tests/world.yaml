# The example world. A file without cases is shared by all others, and by every folder that extends
# the built-in one.

defaults:
  User: {handle: someone, active: true, labels: [], groups: [], owner: false, enrolled: true,
    grants: {read: [], write: [], trigger: [], upload: [], approve_actions: [], export: [], manage: []}}
  Agent: {handle: some-agent, active: true, labels: [], groups: [], billing_mode: organization, tool_class: chat,
    grants: {read: [], write: [], trigger: [], upload: [], approve_actions: [], export: [], manage: []}}
  App: {handle: some-app, active: true, labels: [], groups: [], scopes: [],
    grants: {read: [], write: [], trigger: [], upload: [], approve_actions: [], export: [], manage: []}}
  Anonymous: {handle: "", active: false, labels: [], groups: [],
    grants: {read: [], write: [], trigger: [], upload: [], approve_actions: [], export: [], manage: []}}
  Place:
    kind: text
    labels: []
    archived: false
    read_only: false
    participants: []
    behavior: {require_mention: true, thread_require_mention: false, free_response: false, allow_mentioned_agents: false}
  Thread: {main: false}
  context:
    via: session
    credential: session
    step_up_max_age: 5m
    time: {now: 2030-01-07T12:00:00Z, hour: 12, weekday: monday}
    stage: accept
    mentioned: true
    revoked: false
    approvals: {count: 0, others: 0, groups: [], remembered: false}
    # These fill in a record once a case gives any part of it.
    active_run: {active: true}
    call: {tool: shop/refund, own: false, answerable: false}
    component: {type: button, state: active, expires_at: 2030-01-07T13:00:00Z, restricted_to: any, run: {active: true}}
    grant: {level: read, capabilities: []}
    token: {current: true, expires_at: 2030-01-07T12:05:00Z, billing_mode: organization, tool_class: chat}

world:
  User:
    owner: {handle: owner, owner: true}
    alex: {handle: alex, grants: {trigger: [support], upload: [support], approve_actions: [support]}}
    sam: {handle: sam, groups: [Readers], grants: {trigger: [marketing], upload: [marketing], read: [general]}}
    robin: {handle: robin, grants: {trigger: [project-a], upload: [project-a]}}
  Agent:
    pilot: {handle: pilot}
    writer: {handle: writer, tool_class: scoped}
    runner: {handle: runner, tool_class: host}
    assistant: {handle: assistant, tool_class: scoped, billing_mode: personal, holder: owner}
  App:
    bridge: {handle: bridge, scopes: ["messages:read", "messages:write"], grants.write: [support]}
  Anonymous:
    nobody: {}
  Place:
    instance: {kind: instance}
    support: {in: instance, kind: space, operator: pilot}
    general: {in: support, operator: pilot}
    escalations: {in: support, operator: pilot}
    marketing: {in: instance, kind: space, operator: writer}
    campaigns: {in: marketing, operator: writer}
    engineering: {in: instance, kind: space, operator: runner}
    tools: {in: engineering, operator: runner}
    project-a: {in: engineering, kind: forum, operator: runner, project.ready: true}
    project-b: {in: engineering, kind: forum, operator: runner}
    research: {in: instance, kind: space, operator: assistant}
    notes: {in: research, operator: assistant}
    alex-and-sam: {kind: dm, participants: [alex, sam]}
    nowhere: {kind: unknown}
  Thread:
    general-main: {main: true, operator: pilot}
    general-side: {operator: pilot}
    escalations-main: {main: true, operator: pilot}
    campaigns-main: {main: true, operator: writer}
    tools-main: {main: true, operator: runner}
    project-a-task: {operator: runner}
    project-b-task: {operator: runner}
    notes-main: {main: true, operator: assistant}
    alex-and-sam-main: {main: true}
