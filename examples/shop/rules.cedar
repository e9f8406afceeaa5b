// A call that no rule here permits waits for one approval.
@id("lookups-need-no-approval")
permit (
  principal,
  action in Action::"read_only_tools",
  resource
);

// The limit is on the day's total, so many small refunds cannot add up to a large one.
@id("first-hundred-needs-no-approval")
@audit
permit (
  principal,
  action == Action::"shop/refund",
  resource
)
when { context.totals.refunded_today.lessThanOrEqual(decimal("100.0")) };

@id("finance-approves-large-refunds")
@reason("large_refund")
@outcome("approval_required")
@doc("Someone else from Finance")
forbid (
  principal,
  action == Action::"shop/refund",
  resource
)
when { context.input.amount.greaterThan(decimal("500.0")) }
unless { context.approvals.groups.contains("Finance") };

@id("two-approve-production")
@reason("production")
@outcome("approval_required")
@doc("Two people besides the requester")
forbid (
  principal,
  action == Action::"ci/deploy",
  resource
)
when { context.input.environment == "production" }
unless { context.approvals.others >= 2 };
