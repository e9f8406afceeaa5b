# What must stay true across a change of rights, and which runs a change ends.

cases:
  - name: an active owner
    who: nobody
    action: Check::ownership
    resource: instance
    cases:
      - {name: is enough, facts: {context.active_owners: 1}, expect: allowed}
      - {name: must remain, facts: {context.active_owners: 0}, expect: conflict, reason: last_owner}

  - name: where a personal agent operates
    who: alex
    action: Check::access
    resource: [research, notes]
    facts: {context.via: server, alex.grants.trigger: [research]}
    cases:
      - {name: its holder has trigger, who: owner, expect: allowed}
      - {name: nobody else has, expect: conflict, reason: i1_violation}
      - {name: a second owner counts, who: sam, facts: {sam.owner: true}, expect: conflict, reason: i1_violation}
      - {name: everyone counts if it has no holder, who: owner, facts: {assistant.holder: absent}, expect: conflict, reason: i1_violation}
      - {name: others may write, facts: {alex.grants: {trigger: [], write: [research]}}, expect: allowed}
      - {name: a disabled person does not count, facts: {alex.active: false}, expect: allowed}
      - {name: an archived place does not count, facts: {resource.archived: true}, expect: allowed}
      - {name: a disabled agent does not count, facts: {assistant.active: false}, expect: allowed}
      - {name: another operator frees the place, facts: {resource.operator: pilot}, expect: allowed}
      - {name: so does having none, facts: {resource.operator: absent}, expect: allowed}

  - name: a started run
    who: alex
    action: Check::run
    resource: general
    facts: {context: {via: server, thread: general-main, agent: pilot}}
    cases:
      - {name: goes on while nothing is lost, expect: allowed}
      - {name: ends with its starter's account, facts: {alex.active: false}, expect: conflict, reason: principal_inactive}
      - {name: ends with its starter's trigger, facts: {alex.grants: {trigger: [], write: [support]}}, expect: conflict, reason: access_revoked}
      - {name: ends with its agent, facts: {pilot.active: false}, expect: conflict, reason: agent_disabled}
      - {name: ends with archiving, facts: {general.archived: true}, expect: conflict, reason: channel_archived}
      - {name: ends in a read-only channel, facts: {general.read_only: true}, expect: conflict, reason: channel_read_only}
