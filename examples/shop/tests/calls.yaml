# Pilot works for Alex in General.

who: alex
resource: general
facts: {context: {agent: pilot, thread: general-main}}
cases:
  - name: a lookup
    action: shop/lookup
    facts: {context.input.order: A-1001}
    cases:
      - {name: runs at once, expect: allowed, audit: false}
      - {name: is not for someone who may not invoke Pilot, who: sam, expect: forbidden, reason: level_insufficient}

  - name: a refund
    action: shop/refund
    facts: {context.input.order: A-1001}
    cases:
      - {name: of 100 runs at once, facts: {context.input.amount: 100}, expect: allowed, audit: true}
      - {name: of more waits, facts: {context.input.amount: 100.0001}, expect: approval_required, reason: approval_required}
      - name: past 100 in a day waits
        facts: {context: {input.amount: 20, totals.refunded_today: 110}}
        expect: approval_required
      - name: of 500 needs any one approval
        facts: {context: {input.amount: 500, approvals.count: 1}}
        expect: allowed
      - name: over 500
        facts: {context.input.amount: 500.0001}
        cases:
          - {name: waits for Finance, expect: approval_required, reason: large_refund}
          - name: still waits after someone from Support
            facts: {context.approvals: {count: 1, others: 1, groups: [Support]}}
            expect: approval_required
            reason: large_refund
          - {name: is never remembered, facts: {context.approvals.remembered: true}, expect: approval_required}
          - name: runs after someone else from Finance
            facts: {context.approvals: {count: 1, others: 1, groups: [Finance]}}
            expect: allowed

  - name: a deployment
    action: ci/deploy
    cases:
      - {name: to staging waits, facts: {context.input.environment: staging}, expect: approval_required, reason: approval_required}
      - {name: to staging needs one approval, facts: {context: {input.environment: staging, approvals.count: 1}}, expect: allowed}
      - name: to production
        facts: {context.input.environment: production}
        cases:
          - {name: does not count Alex, facts: {context.approvals: {count: 2, others: 1}}, expect: approval_required, reason: production}
          - {name: runs after two others, facts: {context.approvals: {count: 2, others: 2}}, expect: allowed}
          - {name: runs after three, facts: {context.approvals: {count: 3, others: 3}}, expect: allowed}
