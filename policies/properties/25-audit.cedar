@id("only-owners-and-auditors-read-the-audit")
forbid (
  principal,
  action == Action::"audit.read",
  resource
)
unless { principal is User && principal.owner && context.via != "token" }
unless { principal is App && principal.scopes.contains("audit:read") };
