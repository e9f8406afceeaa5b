// What a company's identity provider may do, through its app.
@id("scim-needs-its-scope")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal,
  action in Action::"scim",
  resource
)
unless { principal is App && principal.scopes.contains("directory:write") };

@id("scim-knows-only-its-own")
@reason("not_managed")
@outcome("not_found")
forbid (
  principal,
  action in Action::"scim",
  resource
)
when { context has user || context has group }
unless { context has managed_by && context.managed_by == principal };

// By linking or enabling an owner, whoever has the app's token could act as that owner.
@id("scim-makes-no-owner")
@reason("owner_only")
forbid (
  principal,
  action in [Action::"scim.user.link", Action::"scim.user.enable"],
  resource
)
unless { context has user && !context.user.owner };

// A local password would keep working after the person's company account is closed.
@id("managed-people-get-no-code")
@reason("managed_by_company")
forbid (
  principal,
  action == Action::"user.update",
  resource
)
when { context has managed_by };
