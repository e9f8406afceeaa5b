@id("only-stepped-up-owners-bind-projects")
forbid (
  principal,
  action == Action::"channel.project.bind",
  resource
)
unless
{
  principal is User &&
  principal.owner &&
  context.via == "session" &&
  context has step_up_age &&
  context.step_up_age <= context.step_up_max_age
};

// Covers both the standing action, through which rules check for owner rights, and the owner-only actions.
@id("tokens-never-have-owner-rights")
forbid (principal, action, resource)
when { action in Action::"needs_owner" || action in Standing::Action::"owner" }
when { context.via == "token" };

// An owner's token must not get a level or a capability from ownership either.
@id("tokens-manage-only-by-grant")
forbid (
  principal is User,
  action == Standing::Action::"manage",
  resource
)
when { context.via == "token" && principal.owner }
unless { resource in principal.grants.manage };

@id("only-owners-have-owner-rights")
forbid (principal, action, resource)
when { action in Action::"needs_owner" || action in Standing::Action::"owner" }
unless { principal is User && principal.owner };

// Only the grantor's own grants count. Rights that come from a site's rule cannot be delegated.
@id("delegation-gives-only-what-is-held")
forbid (
  principal,
  action == Action::"grant.create",
  resource
)
when { context has grant }
unless { principal is User && principal.owner && context.via != "token" }
unless
{
  resource in principal.grants.manage &&
  (resource in principal.grants.trigger ||
   (context.grant.level != "trigger" && resource in principal.grants.write) ||
   (context.grant.level == "read" && resource in principal.grants.read)) &&
  (!context.grant.capabilities.contains("upload") ||
   resource in principal.grants.upload) &&
  (!context.grant.capabilities.contains("approve_actions") ||
   resource in principal.grants.approve_actions) &&
  (!context.grant.capabilities.contains("export") ||
   resource in principal.grants.export)
};
