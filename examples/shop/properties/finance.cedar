// `assent policy prove` shows this for every caller, total and approval, whatever is permitted later.
@id("no-refund-over-500-without-finance")
forbid (
  principal,
  action == Action::"shop/refund",
  resource
)
when { context.input.amount.greaterThan(decimal("500.0")) }
unless { context.approvals.groups.contains("Finance") };
