# What a principal holds at a place. `holds` lists all of it: whatever is left out must not be held.

cases:
  - name: a grant
    who: robin
    resource: general
    cases:
      - {name: is needed to hold anything, holds: []}
      - {name: of read, facts: {robin.grants.read: [general]}, holds: [read]}
      - {name: of write includes read, facts: {robin.grants.write: [general]}, holds: [read, write]}
      - {name: of trigger includes write, facts: {robin.grants.trigger: [general]}, holds: [read, write, trigger]}
      - {name: on the space reaches its channels, facts: {robin.grants.read: [support]}, holds: [read]}
      - {name: on the instance reaches every channel, facts: {robin.grants.read: [instance]}, holds: [read]}
      - {name: on a channel does not reach its space, who: sam, resource: support, holds: []}
      - {name: on a channel does not reach its neighbour, who: sam, resource: escalations, holds: []}
      - name: of a lower level takes nothing away
        facts: {robin.grants: {trigger: [support], read: [general]}}
        holds: [read, write, trigger]

  - name: a capability
    who: robin
    resource: general
    cases:
      - {name: upload is no level, facts: {robin.grants.upload: [support]}, holds: [upload]}
      - {name: approve_actions is no level, facts: {robin.grants.approve_actions: [support]}, holds: [approve_actions]}
      - {name: export is no level, facts: {robin.grants.export: [support]}, holds: [export]}
      - {name: manage is no level, facts: {robin.grants.manage: [support]}, holds: [manage]}
      - name: adds to those of other grants
        who: alex
        facts: {alex.grants.export: [general]}
        holds: [read, write, trigger, upload, approve_actions, export]

  - name: an owner
    who: owner
    resource: [instance, support, general]
    cases:
      - {name: holds everything in a session, holds: [read, write, trigger, upload, approve_actions, export, manage, owner]}
      - name: holds everything in a server check
        facts: {context.via: server}
        holds: [read, write, trigger, upload, approve_actions, export, manage, owner]
      - {name: holds nothing by token, facts: {context.via: token}, holds: []}
      - {name: keeps their own grants by token, facts: {context.via: token, owner.grants.read: [instance]}, holds: [read]}

  - name: an operator
    resource: general
    facts: {context.via: token}
    cases:
      - {name: writes in its channel, who: pilot, holds: [read, write]}
      - {name: holds nothing in another's channel, who: writer, holds: []}
      - {name: holds nothing once the channel has none, who: pilot, facts: {general.operator: absent}, holds: []}
      - name: writes in a thread that it kept
        who: writer
        facts: {context.thread: general-side, general-side.operator: writer}
        holds: [read, write]
      - {name: holds nothing in another's thread, who: writer, facts: {context.thread: general-side}, holds: []}
      - name: holds nothing in a thread without one
        who: writer
        facts: {context.thread: general-side, general-side.operator: absent}
        holds: []

  - name: a DM
    resource: alex-and-sam
    cases:
      - {name: gives its participants write and upload, who: [alex, sam], holds: [read, write, upload]}
      - {name: is closed to everyone else, who: [robin, owner, pilot, bridge], holds: []}
      - name: is opened by no grant
        who: [robin, pilot, bridge]
        facts: {principal.grants: {trigger: [alex-and-sam], upload: [alex-and-sam], manage: [alex-and-sam]}}
        holds: []
      - {name: gives an owner who takes part no more, who: owner, facts: {resource.participants: [owner, sam]}, holds: [read, write, upload]}
      - {name: is the only place with participants, who: robin, resource: general, facts: {general.participants: [robin]}, holds: []}

  - name: agents and apps never hold more than write and upload
    who: [writer, bridge]
    resource: general
    facts:
      principal.grants: {trigger: [support], upload: [support], approve_actions: [support], export: [support], manage: [support]}
    holds: [read, write, upload]

  - {name: the disabled hold nothing, who: [owner, alex, pilot, bridge], resource: general, facts: {principal.active: false}, holds: []}
  - {name: a caller without a credential holds nothing, who: nobody, resource: general, holds: []}
  - {name: nothing is held at a place that does not exist, who: owner, resource: nowhere, holds: []}
