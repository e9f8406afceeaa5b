world:
  Member:
    viewer: {email: alex@example.com, roles: [viewer]}
    editor: {email: sam@example.com, roles: [editor]}
    admin: {email: robin@example.com, roles: [admin]}
    genius: {email: genius@example.com, roles: [evil_genius]}
  Profile:
    page: {}
  Todo:
    item: {}
