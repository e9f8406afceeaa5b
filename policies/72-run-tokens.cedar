// The token guard: a run starts, resumes and renews only with its current invocation token.
// Getting its call token starts no work and may happen late, so any of the run's tokens is accepted for that.
@id("token-must-be-genuine")
@reason("invalid")
@outcome("invocation_token_invalid")
forbid (
  principal,
  action in Action::"needs_token",
  resource
)
unless { context has token };

@id("token-must-be-current")
@reason("superseded")
@outcome("invocation_token_invalid")
forbid (
  principal,
  action in Action::"needs_token",
  resource
)
when { context has token && !context.token.current }
unless { action == Action::"run.call_token.create" };

@id("token-must-be-fresh")
@reason("expired")
@outcome("invocation_token_invalid")
forbid (
  principal,
  action in Action::"needs_token",
  resource
)
when { context has token && context.token.expires_at <= context.time.now }
unless { action == Action::"run.call_token.create" };

// The person was authorized only for the billing mode and tool class that the token names.
@id("billing-mode-as-allowed")
@reason("billing_mode_mismatch")
@outcome("conflict")
forbid (
  principal,
  action == Action::"run.start",
  resource
)
when
{
  context has token &&
  context.token has billing_mode_used &&
  context.token.billing_mode_used != context.token.billing_mode
};

@id("tool-class-as-allowed")
@reason("tool_class_mismatch")
@outcome("conflict")
forbid (
  principal,
  action == Action::"run.start",
  resource
)
when
{
  context has token &&
  context.token has tool_class_used &&
  context.token.tool_class_used != context.token.tool_class &&
  (context.token.tool_class == "chat" ||
   context.token.tool_class_used == "host")
};
