# The entities of a site's own types.

resource: instance
cases:
  - {name: entities are written by an app with the scope, who: bridge, action: entity.write, facts: {bridge.scopes: ["entities:write"]}, expect: allowed, audit: true}
  - {name: entities are read by an app with the scope, who: bridge, action: entity.read, facts: {bridge.scopes: ["entities:write"]}, expect: allowed, audit: false}
  - {name: entities are read by an owner, who: owner, action: entity.read, expect: allowed}
  - {name: entities are written by nobody else, who: [owner, alex, pilot, bridge], action: entity.write, expect: scope_missing, reason: scope_missing}
  - {name: entities are read by nobody else, who: [alex, pilot, bridge], action: entity.read, expect: scope_missing, reason: scope_missing}
