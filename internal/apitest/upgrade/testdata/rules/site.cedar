@id("four-eyes")
@reason("own_run")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { context has component.run && context.component.run.starter == principal }
unless { context.component has value && context.component.value == "deny" };

@id("on-leave")
@reason("on_leave")
forbid (principal, action, resource)
when { principal.labels.contains("on-leave") };
