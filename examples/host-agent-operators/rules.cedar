// The built-in rule, with one exception. It gives nobody a right: operators still need a grant of
// trigger in the channel, and of approve_actions to approve.
@id("host-agent-owners-and-operators")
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
unless { context.holds.contains("owner") }
unless
{
  principal.groups.contains("Runner operators") &&
  context.agent.handle == "runner" &&
  context.credential == "session"
};
