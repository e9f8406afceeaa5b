// Actions that are limited to owners, to one kind of principal, or to the principal's own resources.
@id("owner-only")
@reason("owner_only")
forbid (
  principal,
  action in Action::"needs_owner",
  resource
)
unless { context.holds.contains("owner") };

// An agent or app gets the same denial for any ID, so it cannot find out which IDs belong to people.
@id("machine-tokens-owner-only")
@reason("owner_only")
forbid (
  principal,
  action == Action::"token.create",
  resource
)
unless { principal is User && context has user }
unless { context.holds.contains("owner") };

@id("people-only")
@reason("subject_kind_not_allowed")
forbid (
  principal,
  action in Action::"needs_person",
  resource
)
unless { principal is User };

@id("agents-only")
@reason("subject_kind_not_allowed")
forbid (
  principal,
  action in Action::"needs_agent",
  resource
)
unless { principal is Agent };

@id("agents-read-no-users")
@reason("subject_kind_not_allowed")
forbid (
  principal is Agent,
  action == Action::"user.read",
  resource
);

@id("own-things-only")
@reason("not_self")
forbid (
  principal,
  action in Action::"needs_self",
  resource
)
unless { context has user && context.user == principal }
unless { context has agent && context.agent == principal }
unless { context has app && context.app == principal }
unless
{ action in Action::"needs_self_or_owner" && context.holds.contains("owner") }
unless
{ action in Action::"needs_self_or_manage" && context.holds.contains("manage") }
// An app that asks about others is limited by its scopes instead.
unless { action == Action::"access.evaluate" && principal is App };

// Not even an owner gets a token in another person's name.
@id("personal-tokens-for-oneself")
@reason("not_self")
forbid (
  principal,
  action == Action::"token.create",
  resource
)
when { context has user && context.user != principal };

@id("operator-only")
@reason("not_self")
forbid (
  principal,
  action in Action::"needs_operator",
  resource
)
unless { resource has operator && resource.operator == principal };

// Agents that could trigger each other would loop, and could approve their own actions.
@id("only-people-invoke")
@reason("origin_not_human")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action in [Action::"addresses_agent", Action::"interaction.create"],
  resource
)
unless { principal is User };

@id("agent-must-be-addressed")
@reason("not_addressed")
@outcome("agent_invocation_denied")
forbid (
  principal,
  action in Action::"addresses_agent",
  resource
)
when
{
  if
    context.thread.main
  then
    resource.behavior.require_mention
  else
    resource.behavior.thread_require_mention
}
unless
{
  context.mentioned || context has component || resource.behavior.free_response
};
