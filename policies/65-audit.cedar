// The audit log is for owners who have just stepped up, and for apps with the scope audit:read.
@id("audit-owner-only")
@reason("owner_only")
forbid (
  principal,
  action == Action::"audit.read",
  resource
)
unless { principal is App || context.holds.contains("owner") };

@id("audit-needs-step-up")
@reason("step_up_required")
@outcome("step_up_required")
forbid (
  principal,
  action == Action::"audit.read",
  resource
)
unless { principal is App }
unless
{
  context.via == "session" &&
  context has step_up_age &&
  context.step_up_age <= context.step_up_max_age
};

@id("scope-audit-read")
@reason("scope_missing")
@outcome("scope_missing")
forbid (
  principal is App,
  action == Action::"audit.read",
  resource
)
unless { principal.scopes.contains("audit:read") };
