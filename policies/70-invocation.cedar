// The invocation guard. It decides every message to an agent and every click on its cards, when the
// request arrives and again just before each hand-over.
@id("agent-must-be-available")
@reason("agent_not_reachable")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action in Action::"reaches_agent",
  resource
)
unless { context.agent.active && resource.kind != "dm" };

@id("agent-operates-or-is-guest")
@reason("agent_not_reachable")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action in Action::"reaches_agent",
  resource
)
unless
{ context.thread has operator && context.thread.operator == context.agent }
unless
{
  (context.mentioned || context has component) &&
  resource.behavior.allow_mentioned_agents &&
  context.agent_holds.contains("write") &&
  context.agent.billing_mode == "organization"
};

// One person's subscription must not pay for anyone else's work, whatever they were granted.
@id("personal-agent-holder-only")
@reason("billing_mode_personal_not_holder")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { context.agent.billing_mode == "personal" }
unless { context.agent has holder && context.agent.holder == principal };

// Whoever directs an agent with host tools controls its machine.
@id("host-agent-owner-only")
@reason("tool_class_owner_only")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context.agent.tool_class == "host" ||
  (context.agent has reported_tool_class &&
   context.agent.reported_tool_class == "host")
}
unless { context.holds.contains("owner") };

// Checked only at the accept stage: at delivery, the click itself has already used the component.
@id("component-must-be-open")
@reason("component_inactive")
@outcome("component_used")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context.stage == "accept" &&
  context has component &&
  (context.component.state != "active" ||
   context.component.expires_at <= context.time.now ||
   (context.component has run && !context.component.run.active))
};

// The message or click may have been made with stolen credentials.
@id("request-ends-with-credentials")
@reason("credentials_ended")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { context has revoked_at };

@id("component-needs-capability")
@reason("capability_missing")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context has component &&
  context.component has required_capability &&
  !context.holds.contains(context.component.required_capability)
};

@id("component-for-run-starter")
@reason("component_restricted")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context has component &&
  context.component.restricted_to == "run_starter" &&
  !(context.component has run && context.component.run.starter == principal)
}
unless { context.holds.contains("owner") };

@id("component-for-owners")
@reason("component_restricted")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { context has component && context.component.restricted_to == "owner" }
unless { context.holds.contains("owner") };

@id("project-must-be-ready")
@reason("project_not_ready")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { resource has project && !resource.project.ready };

// Only owners have an isolated environment for working on the project.
@id("project-owner-only")
@reason("dev_environment_not_ready")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { resource has project }
unless { context.holds.contains("owner") };

@id("one-agent-per-thread")
@reason("run_active_other_agent")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { context has active_run && context.active_run.agent != context.agent };

// Such a click opens a run, and a thread can have only one. At delivery, the active run is the one it opened.
@id("one-run-per-thread")
@reason("run_active")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when
{
  context.stage == "accept" &&
  context has active_run &&
  context has component &&
  !(context.component has run)
};
