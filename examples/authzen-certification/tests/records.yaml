who: alice
resource: record-1
cases:
  - {name: everyone reads, who: [alice, bob], action: read, expect: allowed}

  - name: writing
    action: write
    cases:
      - {name: a member writes an active record, expect: allowed}
      - {name: but not an archived one, resource: record-2, expect: denied}
      - {name: an admin writes an archived record, who: bob, resource: record-2, expect: allowed}
      - {name: but not an active one, who: bob, expect: denied}

  - name: deleting
    action: delete
    cases:
      - {name: softly, facts: {context.soft: true}, expect: allowed}
      - {name: not for good, facts: {context.soft: false}, expect: denied}
      - {name: nor without saying how, expect: denied}
