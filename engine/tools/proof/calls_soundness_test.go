package proof_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
)

var callConditions = []string{
	`context.input.amount.greaterThan(decimal("500.0"))`, `context.input.amount.lessThan(decimal("50.0"))`,
	`context.totals.refunded_today.lessThanOrEqual(decimal("100.0"))`, `context.totals.refunded_today.greaterThan(context.input.amount)`,
	`context.approvals.count >= 1`, `context.approvals.others >= 1`, `context.approvals.count > context.approvals.others`,
	`context.approvals.groups.contains("Finance")`, `context.approvals.remembered`, `context.input.order like "a/*"`, `principal is User`,
}

// everyRefund returns cases for refunds that can occur, by someone who may invoke the agent, by
// someone who may not, and by the agent on its own.
func everyRefund() string {
	var list strings.Builder
	for _, who := range []string{"alex", "robin", "pilot"} {
		for _, approvals := range []string{"{}", "{remembered: true}", "{count: 1}", "{count: 1, others: 1}", "{count: 1, others: 1, groups: [Finance]}", "{count: 2, others: 1}"} {
			if who == "pilot" && (approvals == "{count: 1}" || strings.Contains(approvals, "2")) {
				continue
			}
			for _, amounts := range [][2]int{{10, 10}, {10, 200}, {70, 70}, {70, 90}, {200, 200}, {600, 600}, {600, 700}} {
				for _, order := range []string{"a/1", "b"} {
					fmt.Fprintf(&list, "- {name: n%d, who: %s, action: shop/refund, resource: general, expect: allowed, facts: {context: "+
						"{agent: pilot, thread: general-main, via: server, stage: deliver, approvals: %s, input: {order: %s, amount: %d}, totals: {refunded_today: %d}}}}\n",
						list.Len(), who, approvals, order, amounts[0], amounts[1])
				}
			}
		}
	}
	return list.String()
}

var _ = Describe("Soundness", func() {
	It("never contradicts brute force on tool calls", func(ctx SpecContext) {
		folder := shop(nil)
		maps.DeleteFunc(folder, func(name, _ string) bool { return strings.HasPrefix(name, "tests/") })
		folder["tests/all.yaml"], folder["rules.cedar"] = everyRefund(), ""
		base := load(folder)
		list, err := cases.Load(base)
		Expect(err).NotTo(HaveOccurred())
		var equal, different uint64
		for seed := *firstSeed; seed < *firstSeed+*pairs/10; seed++ {
			g := newGenerator(seed, nil)
			random := func() draft {
				effect := oneOf(g, []string{"permit", "@audit permit", `@reason("a") forbid`, `@reason("b") @outcome("approval_required") forbid`, `@reason("c") @outcome("approval_required") forbid`})
				return draft{effect + ` (principal, action == Action::"shop/refund", resource)`, []string{
					"when { " + oneOf(g, callConditions) + " }", oneOf(g, []string{"when", "unless"}) + " { " + oneOf(g, callConditions) + " }",
				}}
			}
			drafts := []draft{random(), random(), random(), random()}
			with := func(drafts []draft) *engine.Rules {
				return base.WithRules(slices.Concat(base.All(), variant(base, drafts).All()))
			}
			changed := oneOf(g, [][]draft{drafts[1:], {drafts[3], drafts[1], drafts[2], drafts[0]}, {random(), drafts[1], drafts[2], drafts[3]}})
			before, after := with(drafts), with(changed)
			diff := proof.Compare(ctx, before, after)
			story := fmt.Sprintf("seed %d\n%s\nbecomes\n%s", seed, lines(drafts), lines(changed))
			Expect(diff.Undecided).To(BeEmpty(), story)
			for _, c := range list {
				old, current := before.Evaluate(c.Request), after.Evaluate(c.Request)
				if old.Equal(current) || old.Denied() && current.Denied() {
					continue
				}
				Expect(diff.Changes).To(ContainElement(HaveField("Transition", proof.TransitionOf("shop/refund", proof.ResultOf(old), proof.ResultOf(current)))), story)
			}
			if diff.Changed() {
				different++
			} else {
				equal++
			}
		}
		Expect(min(equal, different)).To(BeNumerically(">=", *pairs/50), "each verdict must be common")
	})
})
