# yaml-language-server: $schema=cases.schema.json
#
# The names come from the built-in example world, in which Alex may trigger Pilot in General.

action: agent.invoke
resource: general
facts:
  context.thread: general-main
  context.agent: pilot

cases:
  - name: members trigger agents in other channels
    who: alex
    expect: allowed

  - name: members do not trigger agents in a quiet channel
    who: alex
    facts:
      general.labels: [quiet]
    expect: forbidden
    reason: channel_is_quiet

  - name: owners do
    who: owner
    facts:
      general.labels: [quiet]
    expect: allowed
