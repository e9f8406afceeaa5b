# A company's identity provider, and the people and groups that it manages.

resource: instance
world:
  App:
    provider: {handle: provider, scopes: ["directory:write"]}
cases:
  - {name: an app with the scope reads, who: provider, action: scim.read, expect: allowed, audit: false}
  - name: nobody else does
    who: [owner, pilot, bridge]
    action: scim.read
    expect: scope_missing
    reason: scope_missing

  - name: a person
    who: provider
    action: [scim.user.create, scim.user.update, scim.user.link, scim.user.disable, scim.user.enable]
    cases:
      - {name: is changed by their app, facts: {context.user: sam, context.managed_by: provider}, expect: allowed, audit: true}
      - {name: is hidden if no app manages them, facts: {context.user: sam}, expect: not_found, reason: not_managed}
      - {name: is hidden from another app, facts: {context.user: sam, context.managed_by: bridge}, expect: not_found, reason: not_managed}

  - name: a group
    who: provider
    action: [scim.group.create, scim.group.update, scim.group.delete, scim.group.member.add, scim.group.member.remove]
    cases:
      - {name: is changed by its app, facts: {context.group: Readers, context.managed_by: provider}, expect: allowed, audit: true}
      - {name: is hidden if no app manages it, facts: {context.group: Readers}, expect: not_found, reason: not_managed}

  - name: an owner whom the app manages
    who: provider
    facts: {context.user: owner, context.managed_by: provider}
    cases:
      - {name: can be renamed and disabled, action: [scim.user.update, scim.user.disable], expect: allowed}
      - {name: is neither linked nor enabled, action: [scim.user.link, scim.user.enable], expect: forbidden, reason: owner_only}

  - name: someone who is not known might be an owner
    who: provider
    action: [scim.user.link, scim.user.enable]
    expect: forbidden
    reason: owner_only

  - name: a managed person
    who: owner
    facts: {context.user: sam, context.managed_by: provider, context.step_up_age: 1m}
    cases:
      - {name: gets no enrollment code, action: user.update, expect: forbidden, reason: managed_by_company}
      - {name: can be disabled and taken back by an owner, action: [user.disable, user.external_id.set], expect: allowed}
