# Threads, messages and cards.

resource: general
facts: {context.thread: general-main}
cases:
  - name: writing
    action: [thread.create, message.create]
    cases:
      - {name: needs write, who: [alex, owner, pilot, bridge], expect: allowed, audit: false}
      - {name: is more than reading, who: sam, expect: forbidden, reason: level_insufficient}
      - {name: is not given by manage, who: sam, facts: {sam.grants.manage: [general]}, expect: forbidden, reason: level_insufficient}
      - {name: works in one's DM, who: sam, resource: alex-and-sam, facts: {context.thread: alex-and-sam-main}, expect: allowed}

  - name: changing a message
    action: [message.update, message.delete]
    cases:
      - {name: as the person who wrote it, who: alex, facts: {context.user: alex}, expect: allowed, audit: false}
      - {name: as the agent that wrote it, who: pilot, facts: {context.agent: pilot}, expect: allowed, audit: false}
      - {name: as the app that wrote it, who: bridge, facts: {context.app: bridge}, expect: allowed, audit: false}
      - {name: of someone else, who: [alex, pilot, bridge], facts: {context.user: sam}, expect: forbidden, reason: not_self}
      - {name: needs write even for the author, who: sam, facts: {context.user: sam}, expect: forbidden, reason: level_insufficient}

  - name: a manager
    who: [sam, owner]
    facts: {sam.grants.manage: [general]}
    cases:
      - {name: deletes a person's message, action: message.delete, facts: {context.user: alex}, expect: allowed, audit: true}
      - {name: deletes an agent's message, action: message.delete, facts: {context.agent: pilot}, expect: allowed, audit: true}
      - {name: edits nobody's message, action: message.update, facts: {context.user: alex}, expect: forbidden, reason: not_self}

  - name: whatever needs write
    action: [thread.create, message.create, message.update, message.delete]
    facts: {context.user: owner}
    cases:
      - {name: ends with archiving even for owners, who: owner, facts: {general.archived: true}, expect: channel_read_only, reason: channel_archived}
      - {name: rests in a read-only channel, who: owner, facts: {general.read_only: true}, expect: channel_read_only, reason: channel_read_only}
      - name: needs an app's scope
        who: bridge
        facts: {context: {user: absent, app: bridge}, bridge.scopes: ["messages:read"]}
        expect: scope_missing
        reason: scope_missing

  - name: reading an interaction
    action: interaction.read
    facts: {context: {user: alex, agent: pilot}}
    cases:
      - {name: is for who made it and the card's agent, who: [alex, pilot], expect: allowed, audit: false}
      - {name: is for nobody else, who: [sam, owner, bridge], expect: forbidden, reason: not_self}

  - name: updating a card and answering a click
    action: [component.update, interaction.respond]
    facts: {context.agent: pilot}
    cases:
      - {name: are for the card's agent, who: pilot, expect: allowed, audit: false}
      - {name: are not for a guest, who: writer, facts: {writer.grants.write: [general]}, expect: forbidden, reason: not_self}
      - {name: are only for agents, who: [owner, bridge], expect: forbidden, reason: subject_kind_not_allowed}
