// Tool calls. A call waits unless a permit matches, and this is the only built-in one. For a person,
// agent.invoke must allow too, so the invocation guard and a site's rules on it apply to every call.
@id("approved-calls-run")
@doc("One approval")
permit (
  principal,
  action in Action::"tools",
  resource
)
when { context.approvals.count >= 1 || context.approvals.remembered };

@id("agent-alone-needs-write")
@reason("level_insufficient")
forbid (
  principal is Agent,
  action in Action::"tools",
  resource
)
unless { context.agent == principal && context.holds.contains("write") };

@id("agent-alone-needs-open-channel")
@reason("channel_read_only")
@outcome("channel_read_only")
forbid (
  principal is Agent,
  action in Action::"tools",
  resource
)
when { resource.archived || resource.read_only };

// Reading a call reveals its arguments. A call token sees only its own calls, not others of the same requester.
@id("call-hidden")
@reason("no_grant")
@outcome("not_found")
forbid (
  principal,
  action in Action::"about_a_call",
  resource
)
unless
{
  context has call &&
  (context.call.own ||
   (context.credential != "call_token" &&
    (context.call.answerable ||
     context.holds.contains("owner") ||
     (context.call has requester && context.call.requester == principal))))
};

@id("only-its-caller-withdraws")
@reason("not_self")
forbid (
  principal,
  action == Action::"call.withdraw",
  resource
)
when { context has call && !context.call.own }
unless { context has call.requester && context.call.requester == principal };

@id("only-its-token-reports")
@reason("not_self")
forbid (
  principal,
  action == Action::"call.report",
  resource
)
when { context has call && !context.call.own };

// An agent might be able to read a token. The credential stays "session" when an answer is checked again.
@id("answers-need-a-session")
@reason("session_required")
forbid (
  principal,
  action == Action::"call.answer",
  resource
)
unless { context.credential == "session" && context.via != "token" };

@id("answers-need-approve-actions")
@reason("capability_missing")
forbid (
  principal,
  action == Action::"call.answer",
  resource
)
unless { context.holds.contains("approve_actions") }
unless
{
  context has call.choice &&
  context.call.choice == "deny" &&
  context.call has requester &&
  context.call.requester == principal
};

@id("only-owners-answer-always")
@reason("owner_only")
forbid (
  principal,
  action == Action::"call.answer",
  resource
)
when { context has call.choice && context.call.choice == "always" }
unless { context.holds.contains("owner") };
