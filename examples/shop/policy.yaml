# Rules on the arguments of tool calls, for a shop and its deployments.
extends: builtin

totals:
  refunded_today: {tools: [shop/refund], sum: amount, per: requester, window: 24h}
