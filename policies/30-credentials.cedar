// Authentication. The client gets the same 401 for every reason with the outcome unauthenticated.
@id("credential-required")
@reason("unauthenticated")
@outcome("unauthenticated")
forbid (
  principal is Anonymous,
  action == Check::Action::"credential",
  resource
);

@id("login-needs-an-account")
@reason("unauthenticated")
@outcome("unauthenticated")
forbid (
  principal is Anonymous,
  action == Action::"auth.login",
  resource
);

@id("credential-of-disabled-principal")
@reason("principal_inactive")
@outcome("unauthenticated")
forbid (
  principal,
  action == Check::Action::"credential",
  resource
)
unless { principal.active };

// This rule names no action group, so that it also covers a site's own actions that are in no group.
@id("principal-must-be-active")
@reason("principal_inactive")
@outcome("unauthenticated")
forbid (principal, action, resource)
when
{
  (principal is User || principal is Agent || principal is App) &&
  !principal.active
}
unless { action in Standing::Action::"any" || action in Check::Action::"any" };

@id("session-revoked")
@reason("session_revoked")
@outcome("unauthenticated")
forbid (
  principal,
  action == Check::Action::"credential",
  resource
)
when { context.revoked && context.via == "session" };

@id("token-revoked")
@reason("token_revoked")
@outcome("unauthenticated")
forbid (
  principal,
  action == Check::Action::"credential",
  resource
)
when { context.revoked };

// An owner who has left must not get back in through a code that they kept, or an identity that they linked.
@id("code-needs-its-issuer")
@reason("issuer_not_owner")
@outcome("unauthenticated")
forbid (
  principal,
  action == Check::Action::"enrollment",
  resource
)
unless { context.holds.contains("owner") };

// The person may have become an owner since the code was issued or the identity linked.
@id("code-takes-over-no-owner")
@reason("owner_recovery_only")
@outcome("unauthenticated")
forbid (
  principal,
  action == Check::Action::"enrollment",
  resource
)
when { context.user.owner && context.user.enrolled };

// Anyone else gets a new enrollment code from an owner.
@id("only-owners-recover")
@reason("owner_only")
forbid (
  principal,
  action == Check::Action::"recovery",
  resource
)
unless { principal.owner && principal.active };
