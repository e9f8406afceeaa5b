// Properties are proven over all requests. A forbid says "never allowed", and a permit "always
// allowed". They name actions one by one and read stored facts, so that loosening a standing rule or
// an action group does not loosen them too.
@id("machines-never-trigger-or-approve")
forbid (principal, action, resource)
when
{
  action in [Action::"agent.invoke",
   Action::"interaction.create",
   Action::"run.cancel"] ||
  action in [Standing::Action::"trigger", Standing::Action::"approve_actions"]
}
unless { principal is User };

@id("personal-agents-work-only-for-their-holder")
forbid (
  principal,
  action in
    [Action::"agent.invoke", Action::"interaction.create", Action::"tools"],
  resource
)
unless { principal is Agent && action in Action::"tools" }
when { context.agent.billing_mode == "personal" }
unless { context.agent has holder && context.agent.holder == principal };

@id("host-agents-work-only-for-owners")
forbid (
  principal,
  action in
    [Action::"agent.invoke", Action::"interaction.create", Action::"tools"],
  resource
)
unless { principal is Agent && action in Action::"tools" }
when
{
  context.agent.tool_class == "host" ||
  (context.agent has reported_tool_class &&
   context.agent.reported_tool_class == "host")
}
unless { principal is User && principal.owner && context.via != "token" };

// At delivery, the component has already been used by the click that is being delivered.
@id("inactive-components-are-never-operated")
forbid (
  principal,
  action in [Action::"agent.invoke", Action::"interaction.create"],
  resource
)
when { context.stage == "accept" && context has component }
unless
{
  context.component.state == "active" &&
  context.time.now < context.component.expires_at &&
  !(context.component has run && !context.component.run.active)
};

@id("acting-for-never-widens")
@unless_allowed_without("acting_for")
forbid (principal, action, resource);
