# Passing rights on. Alex manages Support and grants Robin read on General, unless a case says otherwise.

who: alex
action: [grant.create, grant.revoke]
resource: general
facts: {alex.grants.manage: [support], context: {step_up_age: 1m, user: robin, grant: {}}}
cases:
  - name: granting and revoking
    cases:
      - {name: are audited, who: [alex, owner], expect: allowed, audit: true}
      - {name: need manage, facts: {alex.grants.manage: []}, expect: forbidden, reason: capability_missing}
      - {name: need a step-up, facts: {context.step_up_age: absent}, expect: step_up_required, reason: step_up_required}
      - {name: pass the rules after archiving, facts: {general.archived: true}, expect: allowed}
      - {name: can be asked about without a grant, facts: {context.grant: absent}, expect: allowed}
      - {name: can be asked about for a group without a grant, facts: {alex.groups: [Leads], context: {user: absent, group: Leads, grant: absent}}, expect: allowed}
      - {name: can be asked about for an agent without a grant, who: owner, facts: {context: {user: absent, agent: writer, grant: absent}}, expect: allowed}

  - name: a manager passes on
    cases:
      - {name: all that they hold, facts: {context.grant: {level: trigger, capabilities: [upload, approve_actions, manage]}}, expect: allowed}
      - name: no higher level
        facts: {alex.grants: {trigger: [], write: [support]}, context.grant: {level: trigger, capabilities: [export]}}
        expect: forbidden
        reason: delegation_exceeds_own_level
      - {name: no other capability, facts: {context.grant.capabilities: [upload, export]}, expect: forbidden, reason: delegation_exceeds_own_capabilities}

  - name: on the instance
    resource: instance
    cases:
      - {name: owners decide, who: owner, expect: allowed}
      - {name: managers do not, facts: {alex.grants: {read: [instance], manage: [instance]}}, expect: forbidden, reason: owner_only}
      - {name: a grant is hidden from who cannot read it, action: grant.revoke, expect: not_found, reason: no_grant}

  - name: for an agent
    facts: {context: {user: absent, agent: writer}}
    cases:
      - {name: an owner gives write and upload, who: owner, facts: {context.grant: {level: write, capabilities: [upload]}}, expect: allowed}
      - {name: a manager gives nothing, expect: forbidden, reason: owner_only}
      - {name: nobody gives trigger, who: [alex, owner], facts: {context.grant.level: trigger}, expect: forbidden, reason: subject_kind_not_allowed}
      - {name: nobody gives other capabilities, who: owner, facts: {context.grant.capabilities: [upload, export]}, expect: forbidden, reason: subject_kind_not_allowed}

  - name: for an app
    facts: {context: {user: absent, app: bridge}}
    cases:
      - {name: an owner gives write, who: owner, facts: {context.grant.level: write}, expect: allowed}
      - {name: a manager gives nothing, expect: forbidden, reason: owner_only}
      - {name: nobody gives trigger, who: owner, facts: {context.grant.level: trigger}, expect: forbidden, reason: subject_kind_not_allowed}

  - name: lent rights cannot be kept
    action: grant.create
    cases:
      - {name: by a grant to oneself, facts: {context.user: alex}, expect: forbidden, reason: delegation_to_self}
      - {name: but one's own grant can be revoked, action: grant.revoke, facts: {context.user: alex}, expect: allowed}
      - {name: but an owner grants to themself, who: owner, facts: {context.user: owner}, expect: allowed}
      - name: through a group
        facts: {alex.groups: [Leads], context: {user: absent, group: Leads, grant.capabilities: [manage]}}
        cases:
          - {name: of one's own, expect: forbidden, reason: delegation_to_self}
          - {name: but it may get other rights, facts: {context.grant.capabilities: [upload]}, expect: allowed}
          - {name: but other groups may manage, facts: {context.group: Readers}, expect: allowed}
      - name: past the end of one's manage
        facts: {context.grant.manage_ends_at: 2030-02-01}
        cases:
          - {name: by a grant without an end, expect: forbidden, reason: delegation_outlasts_own_grant}
          - {name: by a later end, facts: {context.grant.expires_at: "2030-02-01T00:00:00.001Z"}, expect: forbidden, reason: delegation_outlasts_own_grant}
          - {name: but the same end is fine, facts: {context.grant.expires_at: 2030-02-01}, expect: allowed}
          - {name: but revoking is free, action: grant.revoke, expect: allowed}
          - {name: but owners are not bound, who: owner, expect: allowed}
