# What may not be seen is answered as if it did not exist.

cases:
  - name: reading in a channel
    action: [channel.read, thread.read, message.read, run.read]
    resource: general
    cases:
      - {name: needs read, who: [sam, owner, pilot, bridge], expect: allowed, audit: false}
      - {name: finds nothing without it, who: [robin, writer], expect: not_found, reason: no_grant}
      - {name: finds nothing where nothing is, who: owner, resource: nowhere, expect: not_found, reason: no_grant}
      - {name: finds no DM of others, who: owner, resource: alex-and-sam, expect: not_found, reason: no_grant}
      - {name: is not implied by knowing the instance, who: alex, resource: instance, expect: not_found, reason: no_grant}
      - {name: goes on after archiving, who: sam, facts: {general: {archived: true, read_only: true}}, expect: allowed}
      - {name: needs an app's scope, who: bridge, facts: {bridge.scopes: ["messages:write"]}, expect: scope_missing, reason: scope_missing}
      - name: is not opened by another channel
        who: sam
        resource: escalations
        facts: {context.through.place: general}
        expect: not_found
        reason: no_grant

  - name: a space
    action: space.read
    resource: support
    cases:
      - {name: is seen with read on it, who: alex, expect: allowed, audit: false}
      - {name: is seen through one of its channels, who: sam, facts: {context.through.place: general}, expect: allowed}
      - {name: is not seen through a hidden channel, who: sam, facts: {context.through.place: escalations}, expect: not_found, reason: no_grant}
      - {name: is hidden otherwise, who: robin, expect: not_found, reason: no_grant}
      - {name: is not the instance, who: alex, resource: instance, expect: not_found, reason: no_grant}

  - name: an agent
    action: agent.read
    resource: instance
    facts: {context.agent: pilot}
    cases:
      - {name: is seen by owners and itself, who: [owner, pilot], expect: allowed, audit: false}
      - {name: is seen through a channel that it operates, who: sam, facts: {context.through.place: general}, expect: allowed}
      - {name: is hidden without such a channel, who: [sam, writer], expect: not_found, reason: no_grant}
      - {name: is not seen through a hidden channel, who: sam, facts: {context.through.place: escalations}, expect: not_found, reason: no_grant}
      - {name: is not seen through another's channel, who: sam, facts: {context.through.place: campaigns}, expect: not_found, reason: no_grant}
      - name: is not seen through a channel without an operator
        who: sam
        facts: {context.through.place: general, general.operator: absent}
        expect: not_found
        reason: no_grant
      - {name: that does not exist, who: sam, facts: {context: {agent: absent, through.place: general}}, expect: not_found, reason: no_grant}
