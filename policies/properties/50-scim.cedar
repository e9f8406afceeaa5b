@id("scim-changes-only-its-own")
forbid (
  principal,
  action in Action::"scim",
  resource
)
when { context has user || context has group }
unless
{
  principal is App &&
  principal.scopes.contains("directory:write") &&
  context has managed_by &&
  context.managed_by == principal
};
