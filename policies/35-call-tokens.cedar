// A call token is kept by an agent, so it has none of the person's other rights.
// The context of a site's own action may have no credential attribute.
@id("call-tokens-only-call")
@reason("call_token_not_accepted")
forbid (
  principal,
  action in Action::"catalogued",
  resource
)
when
{
  (if
     context has credential
   then
     context.credential
   else
     "none") == "call_token"
}
unless { action in Action::"open_to_call_tokens" };

@id("calls-need-a-call-token")
@reason("call_token_required")
forbid (
  principal,
  action == Action::"call.create",
  resource
)
unless { context.credential == "call_token" };
