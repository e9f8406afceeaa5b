// What is left of the waived property, so that the exception cannot grow unnoticed.
@id("host-agents-work-only-for-owners-and-runner-operators")
forbid (
  principal,
  action in [Action::"agent.invoke", Action::"interaction.create"],
  resource
)
when
{
  context.agent.tool_class == "host" ||
  (context.agent has reported_tool_class &&
   context.agent.reported_tool_class == "host")
}
unless { principal is User && principal.owner && context.via != "token" }
unless
{
  principal.groups.contains("Runner operators") &&
  context.agent.handle == "runner" &&
  context.credential == "session"
};
