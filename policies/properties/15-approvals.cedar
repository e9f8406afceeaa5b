// A site may change who holds which rights, so the first two read context.holds. A separate
// property covers who has an owner's rights.
@id("approvals-need-approve-actions")
forbid (
  principal,
  action in [Action::"agent.invoke", Action::"interaction.create"],
  resource
)
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
unless { context.holds.contains("approve_actions") };

@id("only-owners-allow-always")
forbid (
  principal,
  action in [Action::"agent.invoke", Action::"interaction.create"],
  resource
)
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
when { context.component has value && context.component.value == "always" }
unless { context.holds.contains("owner") };

@id("approvals-never-outlive-their-card")
forbid (
  principal,
  action in [Action::"agent.invoke", Action::"interaction.create"],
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

@id("machines-never-delete-answered-approvals")
forbid (
  principal,
  action == Action::"message.delete",
  resource
)
when { context has card && context.card.approval && context.card.answered }
unless { principal is User };
