// An approval is the use of a component that requires approve_actions, unless it says "deny". Every
// click is decided as agent.invoke: when it is made, and again just before it reaches the agent.
@id("production-needs-second-person")
@reason("own_run_in_production")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { resource.labels.contains("production") }
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
unless
{ context.component has run && context.component.run.starter != principal }
unless { context.component has value && context.component.value == "deny" };

@id("production-not-by-contractors")
@reason("contractor_in_production")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { resource.labels.contains("production") }
when
{
  context has component.required_capability &&
  context.component.required_capability == "approve_actions"
}
when { principal.groups.contains("Contractors") }
unless { context.component has value && context.component.value == "deny" };
