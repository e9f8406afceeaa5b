resource: item
cases:
  - {name: everyone reads profiles, who: [viewer, editor], action: can_read_user, resource: stranger, expect: allowed}
  - {name: everyone reads the list, who: [viewer, editor], action: can_read_todos, expect: allowed}
  - {name: strangers do nothing, who: stranger, action: [can_read_todos, can_create_todo, can_update_todo, can_delete_todo], expect: forbidden}
  - {name: editors add to it, who: [editor, admin, genius], action: can_create_todo, expect: allowed}
  - {name: viewers do not, who: viewer, action: can_create_todo, expect: forbidden}

  - name: changing an item
    action: [can_update_todo, can_delete_todo]
    cases:
      - {name: editors change their own, who: editor, facts: {item.ownerID: sam@example.com}, expect: allowed}
      - {name: but not another's, who: editor, facts: {item.ownerID: alex@example.com}, expect: forbidden}
      - {name: nor without an address, who: editor, facts: {editor.email: absent, item.ownerID: sam@example.com}, expect: forbidden}
      - {name: nor one without an owner, who: editor, expect: forbidden}
      - {name: viewers do not change even their own, who: viewer, facts: {item.ownerID: alex@example.com}, expect: forbidden}

  - name: another's item
    facts: {item.ownerID: sam@example.com}
    cases:
      - {name: an admin deletes it, who: admin, action: can_delete_todo, expect: allowed}
      - {name: but does not update it, who: admin, action: can_update_todo, expect: forbidden}
      - {name: an evil genius updates it, who: genius, action: can_update_todo, expect: allowed}
      - {name: but does not delete it, who: genius, action: can_delete_todo, expect: forbidden}
