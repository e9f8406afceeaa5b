// The delegation guard: someone with manage can grant only rights that they hold themselves.
@id("machine-grants-are-capped")
@reason("subject_kind_not_allowed")
forbid (
  principal,
  action in Action::"delegates",
  resource
)
when { context has agent || context has app }
when
{
  context has grant &&
  (context.grant.level == "trigger" ||
   !["upload"].containsAll(context.grant.capabilities))
};

@id("wide-grants-owner-only")
@reason("owner_only")
forbid (
  principal,
  action in Action::"delegates",
  resource
)
when { resource.kind == "instance" || context has agent || context has app }
unless { context.holds.contains("owner") };

@id("delegate-own-level")
@reason("delegation_exceeds_own_level")
forbid (
  principal,
  action in Action::"delegates",
  resource
)
when { context has grant && !context.holds.contains(context.grant.level) };

@id("delegate-own-capabilities")
@reason("delegation_exceeds_own_capabilities")
forbid (
  principal,
  action in Action::"delegates",
  resource
)
when
{ context has grant && !context.holds.containsAll(context.grant.capabilities) };

// The last two rules keep someone with a temporary grant of manage from making it permanent.
@id("no-delegation-to-self")
@reason("delegation_to_self")
forbid (
  principal,
  action == Action::"grant.create",
  resource
)
when
{
  (context has user && context.user == principal) ||
  (context has group &&
   principal.groups.contains(context.group) &&
   context has grant &&
   context.grant.capabilities.contains("manage"))
}
unless { context.holds.contains("owner") };

@id("delegation-ends-with-own-grant")
@reason("delegation_outlasts_own_grant")
forbid (
  principal,
  action == Action::"grant.create",
  resource
)
when
{
  context has grant &&
  context.grant has manage_ends_at &&
  !(context.grant has expires_at &&
   context.grant.expires_at <= context.grant.manage_ends_at)
}
unless { context.holds.contains("owner") };
