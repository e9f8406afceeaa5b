# What owners and managers do.

cases:
  - name: sensitive administration
    resource: instance
    action: [user.create, user.update, user.profile.set, user.external_id.set, user.disable, user.enable, owner.add, owner.remove,
      group.create, group.delete, group.member.add, group.member.remove,
      agent.create, agent.update, agent.disable, agent.enable, app.create, app.disable, signing_key.rotate,
      space.archive, space.operator.set, channel.operator.set, channel.project.bind, labels.set, notifier.manage,
      audit.read, audit.verify, access.view_as]
    facts: {context.step_up_age: 1m}
    cases:
      - {name: is audited, who: owner, expect: allowed, audit: true}
      - {name: is not for managers, who: alex, facts: {alex.grants.manage: [instance]}, expect: forbidden, reason: owner_only}
      - {name: is not for an owner's token, who: owner, facts: {context.via: token}, expect: forbidden, reason: owner_only}
      - {name: needs a step-up, who: owner, facts: {context.step_up_age: absent}, expect: step_up_required, reason: step_up_required}

  - name: a step-up
    who: owner
    action: user.create
    resource: instance
    cases:
      - {name: is good at its greatest age, facts: {context.step_up_age: 5m}, expect: allowed}
      - {name: is stale after that, facts: {context.step_up_age: 5m1ms}, expect: step_up_required, reason: step_up_required}
      - {name: is not possible in a server check, facts: {context: {via: server, step_up_age: 1m}}, expect: forbidden, reason: step_up_not_possible}

  - name: updating a person
    who: owner
    action: user.update
    resource: instance
    facts: {context: {step_up_age: 1m, user: alex}}
    cases:
      - {name: works on a member, expect: allowed}
      - {name: works on an owner who has not enrolled, facts: {alex: {owner: true, enrolled: false}}, expect: allowed}
      - {name: takes over no owner's account, facts: {alex.owner: true}, expect: forbidden, reason: owner_recovery_only}

  - name: setting a company identity
    who: owner
    action: user.external_id.set
    resource: instance
    facts: {context: {step_up_age: 1m, user: alex}}
    cases:
      - {name: works on a member, expect: allowed}
      - {name: works on an owner who has not enrolled, facts: {alex: {owner: true, enrolled: false}}, expect: allowed}
      - {name: works on oneself, facts: {context.user: owner}, expect: allowed}
      - {name: takes over no owner's account, facts: {alex.owner: true}, expect: forbidden, reason: not_self}

  - name: without a step-up
    resource: instance
    cases:
      - {name: an owner creates a space, who: owner, action: space.create, expect: allowed, audit: true}
      - {name: an owner looks things up, who: owner, action: [policy.explain, group.read, app.read, notifier.read], expect: allowed, audit: false}
      - name: nobody else does either
        who: [alex, pilot, bridge]
        action: [space.create, policy.explain, group.read, app.read, notifier.read]
        expect: forbidden
        reason: owner_only

  - name: a manager
    who: [sam, owner]
    resource: general
    facts: {sam.grants.manage: [support]}
    cases:
      - {name: reads settings, action: [grant.read, access.explain, access.preview, channel.behavior.read], expect: allowed, audit: false}
      - {name: makes ordinary changes, action: [space.update, channel.create, channel.update], expect: allowed, audit: true}
      - name: makes sensitive changes
        action: [channel.archive, channel.read_only.set, channel.behavior.update]
        cases:
          - {name: after a step-up, facts: {context.step_up_age: 1m}, expect: allowed, audit: true}
          - {name: not before, expect: step_up_required, reason: step_up_required}
          - {name: never by token, who: sam, facts: {context.via: token}, expect: forbidden, reason: step_up_not_possible}
      - name: passes the rules in an archived or read-only channel
        action: [channel.update, channel.read_only.set]
        facts: {general: {archived: true, read_only: true}, context.step_up_age: 1m}
        expect: allowed

  - name: no level stands in for manage
    who: alex
    resource: general
    action: [grant.read, access.explain, access.preview, channel.behavior.read, space.update, channel.create, channel.update,
      channel.archive, channel.read_only.set, channel.behavior.update]
    facts: {context.step_up_age: 1m}
    expect: forbidden
    reason: capability_missing
