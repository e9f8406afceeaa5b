// A request for something that the principal may not see gets the same response as if it did not exist.
@id("place-hidden")
@reason("no_grant")
@outcome("not_found")
forbid (
  principal,
  action in Action::"catalogued",
  resource
)
unless { context.holds.contains("read") }
// Everyone knows that the instance exists.
unless { resource.kind == "instance" && !(action in Action::"needs_read") }
unless
{
  resource.kind == "space" &&
  context has through &&
  context.through.holds.contains("read")
}
// An agent that lost access to a channel must still be able to end its run there.
unless
{
  action in Action::"drives_run" &&
  context has agent &&
  context.agent == principal
};

@id("agent-hidden")
@reason("no_grant")
@outcome("not_found")
forbid (
  principal,
  action == Action::"agent.read",
  resource
)
unless { context.holds.contains("owner") }
unless { context has agent && context.agent == principal }
unless
{
  context has agent &&
  context has through &&
  context.through.holds.contains("read") &&
  context.through.place has operator &&
  context.through.place.operator == context.agent
};

@id("token-hidden")
@reason("no_grant")
@outcome("not_found")
forbid (
  principal,
  action == Action::"token.revoke",
  resource
)
unless { context.holds.contains("owner") }
unless { context has user && context.user == principal };

// An agent that acts for people sees only what they see, apart from its own work.
@id("place-hidden-from-person")
@reason("acting_for_insufficient")
@outcome("not_found")
forbid (
  principal,
  action in Action::"catalogued",
  resource
)
unless
{
  context has through &&
  context.through has person_holds &&
  context.through.person_holds.contains("read")
}
when
{
  context has acting_for &&
  !context.acting_for.holds.contains("read") &&
  !(context has thread && context.thread == context.acting_for.thread)
}
unless
{
  resource.kind == "instance" &&
  !(action in Action::"needs_read" || context has through)
}
unless
{
  action in [Action::"drives_run",
   Action::"run.read",
   Action::"interaction.respond"] &&
  context has agent &&
  context.agent == principal
};
