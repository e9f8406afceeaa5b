// An action in the catalogue is allowed unless a rule in a later file forbids it. When several
// rules forbid it, the reason comes from the first one in file order.
@id("catalogued-actions")
permit (
  principal,
  action in Action::"catalogued",
  resource
);

@id("server-checks")
permit (
  principal,
  action in Check::Action::"any",
  resource
);

// Requests that a permit marked @audit allows are written to the audit log. Denials are always written.
@id("audit-administration")
@audit
permit (
  principal,
  action in Action::"audited",
  resource
);

@id("audit-approvals")
@audit
permit (
  principal,
  action == Action::"interaction.create",
  resource
)
when
{
  (context has card && context.card.approval) ||
  (context has component.required_capability &&
   context.component.required_capability == "approve_actions")
};

@id("audit-moderation")
@audit
permit (
  principal is User,
  action == Action::"message.delete",
  resource
)
unless { context has user && context.user == principal };
