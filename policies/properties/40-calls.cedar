// A site may change who holds which rights, so these read context.holds.
@id("calls-need-the-right-to-invoke")
forbid (
  principal is User,
  action in
    [Action::"tools", Action::"call.answer", Action::"call_token.create"],
  resource
)
unless { context.holds.contains("trigger") && context.agent.active };

@id("agents-call-only-where-they-write")
forbid (
  principal is Agent,
  action in Action::"tools",
  resource
)
unless { context.holds.contains("write") && context.agent == principal };

// A permit for all tools would also let through those that are pinned later.
@id("unnamed-tools-need-an-approval")
forbid (
  principal,
  action == Action::"tool.call",
  resource
)
unless { context.approvals.count >= 1 || context.approvals.remembered };

@id("only-people-in-a-session-answer-calls")
forbid (
  principal,
  action == Action::"call.answer",
  resource
)
unless
{
  principal is User && context.credential == "session" && context.via != "token"
};

@id("call-tokens-do-nothing-else")
forbid (
  principal,
  action in Action::"catalogued",
  resource
)
when { context.credential == "call_token" }
unless { action in [Action::"call.create", Action::"call.list"] }
unless
{
  action in [Action::"call.read",
   Action::"call.withdraw",
   Action::"call.report"] &&
  context has call &&
  context.call.own
};
