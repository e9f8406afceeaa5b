// The requirements behind the schema's action groups: a writable channel, a level, a capability, a scope
// and a step-up.
@id("archived-is-frozen")
@reason("channel_archived")
@outcome("channel_read_only")
forbid (
  principal,
  action in [Action::"needs_write", Action::"needs_trigger"],
  resource
)
when { resource.archived };

@id("read-only-is-frozen")
@reason("channel_read_only")
@outcome("channel_read_only")
forbid (
  principal,
  action in [Action::"needs_write", Action::"needs_trigger"],
  resource
)
when { resource.read_only };

@id("needs-write")
@reason("level_insufficient")
forbid (
  principal,
  action in Action::"needs_write",
  resource
)
unless { context.holds.contains("write") }
unless
{ action == Action::"message.delete" && context.holds.contains("manage") };

@id("needs-trigger")
@reason("level_insufficient")
forbid (
  principal,
  action in Action::"needs_trigger",
  resource
)
unless { context.holds.contains("trigger") };

@id("needs-manage")
@reason("capability_missing")
forbid (
  principal,
  action in Action::"needs_manage",
  resource
)
unless { context.holds.contains("manage") };

@id("person-acted-for-needs-write")
@reason("acting_for_insufficient")
forbid (
  principal,
  action in Action::"needs_write",
  resource
)
when
{
  context has acting_for &&
  !context.acting_for.holds.contains("write") &&
  !(context has thread && context.thread == context.acting_for.thread)
};

@id("scope-messages-read")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal is App,
  action in Action::"reads_messages",
  resource
)
unless { principal.scopes.contains("messages:read") };

@id("scope-messages-write")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal is App,
  action in Action::"writes_messages",
  resource
)
unless { principal.scopes.contains("messages:write") };

@id("scope-users-read")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal is App,
  action == Action::"user.read",
  resource
)
unless { principal.scopes.contains("users:read") };

@id("scope-access-evaluate")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal is App,
  action == Action::"access.evaluate",
  resource
)
unless { principal.scopes.contains("access:evaluate") }
unless { context has app && context.app == principal };

// The entities of a site's own types belong to its application. An owner may read them.
@id("scope-entities-write")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal,
  action in [Action::"entity.write", Action::"entity.read"],
  resource
)
unless { principal is App && principal.scopes.contains("entities:write") }
unless { action == Action::"entity.read" && context.holds.contains("owner") };

@id("needs-session")
@reason("step_up_not_possible")
forbid (
  principal,
  action in Action::"needs_session",
  resource
)
unless { context.via == "session" };

@id("needs-step-up")
@reason("step_up_required")
@outcome("step_up_required")
forbid (
  principal,
  action in Action::"needs_step_up",
  resource
)
unless
{ context has step_up_age && context.step_up_age <= context.step_up_max_age };

// Otherwise any owner could take over the account of another.
@id("owners-recover-at-the-server")
@reason("owner_recovery_only")
forbid (
  principal,
  action == Action::"user.update",
  resource
)
when { context has user && context.user.owner && context.user.enrolled };

// Whoever chooses a person's company identity can sign in as them.
@id("owners-link-their-own-identity")
@reason("not_self")
forbid (
  principal,
  action == Action::"user.external_id.set",
  resource
)
when
{
  context has user &&
  context.user != principal &&
  context.user.owner &&
  context.user.enrolled
};
