# Alex started a run of Pilot's in General, and Pilot asks for approval. Sam may approve there too.

action: interaction.create
resource: general
facts:
  general.labels: [production]
  sam.grants: {trigger: [general], approve_actions: [general]}
  context.thread: general-main
  context.agent: pilot
  context.component:
    required_capability: approve_actions
    value: once
    run: {agent: pilot, starter: alex}

cases:
  - name: another person approves
    who: [sam, owner]
    expect: allowed
    audit: true

  - name: the starter does not
    who: alex
    expect: forbidden
    reason: own_run_in_production

  - name: not even an owner who started the run
    who: owner
    facts: {context.component.run.starter: owner}
    expect: forbidden
    reason: own_run_in_production

  - name: whoever clicks a card without a run starts its run
    who: [alex, sam]
    facts: {context.component.run: absent}
    expect: forbidden
    reason: own_run_in_production

  - name: with Sam a contractor
    facts: {sam.groups: [Contractors]}
    cases:
      - name: Sam does not approve
        who: sam
        expect: forbidden
        reason: contractor_in_production

      - name: both can deny
        who: [alex, sam]
        facts: {context.component.value: deny}
        expect: allowed

      - name: neither approves through a form
        who: [alex, sam]
        facts: {context.component: {type: form, value: absent}}
        expect: forbidden

      - name: both approve outside of production
        who: [alex, sam]
        facts: {general.labels: []}
        expect: allowed

      - name: both use components that approve nothing
        who: [alex, sam]
        cases:
          - {name: plain, facts: {context.component.required_capability: absent}, expect: allowed}
          - {name: for uploads, facts: {context.component.required_capability: upload, sam.grants.upload: [general]}, expect: allowed}

      - name: both still trigger
        who: [alex, sam]
        action: agent.invoke
        facts: {context.component: absent}
        expect: allowed
