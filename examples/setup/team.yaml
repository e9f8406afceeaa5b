# `assent setup apply team.yaml` makes an instance match this file. See docs/setup.md.
people:
  alex: {name: Alex, email: alex@example.com}
  sam: {name: Sam, labels: [contractor]}
groups:
  Finance: [sam]
agents:
  pilot: {name: Pilot, tool_class: scoped}
apps:
  siem: {name: SIEM, scopes: ["audit:read"]}
spaces:
  Support:
    operator: pilot
    channels:
      General: {}
      Deploys: {kind: forum, labels: [production]}
grants:
  - {to: alex, at: Support, level: trigger, capabilities: [approve_actions]}
  - {to: "group:Finance", at: Support/General, level: trigger, capabilities: [approve_actions]}
