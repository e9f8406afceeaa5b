// The approval guard. An approval is the use of a component that requires approve_actions, unless it
// has the value "deny". Only such a click puts an approving choice into an invocation token.
@id("always-is-for-owners")
@reason("component_restricted")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
when { context.component has value && context.component.value == "always" }
unless { context.holds.contains("owner") };

@id("approval-must-be-fresh")
@reason("approval_expired")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
when
{ context.component has use_by && context.component.use_by <= context.time.now }
unless { context.component has value && context.component.value == "deny" };

// The card is the only record of what was asked, since the audit log stores no message text.
@id("answered-approvals-stay")
@reason("card_answered")
@outcome("conflict")
forbid (
  principal,
  action == Action::"message.delete",
  resource
)
when { context has card && context.card.approval && context.card.answered }
unless { principal is User };
