world:
  Todos::User:
    viewer: {email: alex@example.com, roles: [viewer]}
    editor: {email: sam@example.com, roles: [editor]}
    admin: {email: robin@example.com, roles: [admin]}
    genius: {email: genius@example.com, roles: [evil_genius]}
    stranger: {}
  Todos::Todo:
    item: {}
