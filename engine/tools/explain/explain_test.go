package explain_test

import (
	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/conditions"
	"example.com/assent/engine/tools/explain"
)

func explained(rule, question string) explain.Explanation {
	GinkgoHelper()
	rules, err := engine.Load(engine.Folder{"policy.yaml": "extends: builtin", "site.cedar": rule, "tests/a.yaml": "- {name: x, expect: denied, " + question + "}"})
	Expect(err).NotTo(HaveOccurred())
	list, err := cases.Load(rules)
	Expect(err).NotTo(HaveOccurred())
	return explain.Request(rules, list[0].Request)
}

var _ = Describe("An explanation", func() {
	It("names the conditions that caused a denial, and no others", func() {
		x := explained(`@id("night") @reason("at_night") forbid (principal, action == Action::"message.read", resource)
when { context.time.hour < 6 || context.time.hour > 11 || resource.archived }
unless { context.holds.contains("owner") };`, "who: sam, action: message.read, resource: general")
		Expect(x.String()).To(HavePrefix(`User::"sam", message.read on Place::"general": forbidden (at_night)

Denied by night (site.cedar:1)
  line 2: context.time.hour > 11 is true, with context.time.hour = 12
  line 3: context.holds.contains("owner") is false, with context.holds = ["read"]

Standing of User::"sam" at Place::"general" (context.holds)
  holds read by granted-read

Rules that match message.read
  permit catalogued-actions (built-in 20-permits.cedar:`))
		Expect(x.String()).To(ContainSubstring(`
  forbid night (site.cedar:1)
    when    false    context.time.hour < 6
            true     context.time.hour > 11
            skipped  resource.archived
    unless  false    context.holds.contains("owner")
`))
		Expect(x.String()).To(ContainSubstring(`  forbid place-hidden: context.holds.contains("read") is true`))
	})

	It("says which rule took a granted right away", func() {
		x := explained("", "who: writer, action: message.read, resource: general, facts: {writer.grants.trigger: [general]}")
		Expect(x.Standing).To(HaveLen(1))
		Expect(x.Standing[0].Withheld).To(Equal([]explain.Right{{Name: "trigger", Rules: []string{"machines-only-write-and-upload"}}}))
		Expect(x.Cause).To(BeNil())
	})

	It("points at the condition that failed", func() {
		x := explained(`@id("overflow") @reason("r") forbid (principal, action == Standing::Action::"write", resource)
when { context.time.hour * 9223372036854775807 > 0 };`, "who: sam, action: message.read, resource: general")
		Expect(x.Error).To(ContainSubstring("overflow"))
		Expect(x.Cause.ID).To(Equal("overflow"))
		Expect(x.Cause.Clauses[0].Conditions[0].Value).To(Equal(conditions.Failed))
	})

	It("agrees with the engine on every built-in case", func() {
		list, err := cases.Load(engine.Builtin())
		Expect(err).NotTo(HaveOccurred())
		for _, c := range list {
			x := explain.Request(engine.Builtin(), c.Request)
			matching := map[string]bool{}
			for _, r := range x.Rules {
				if r.Matched == conditions.True && (r.Effect == "permit") == x.Decision.Allowed {
					matching[r.ID] = true
				}
			}
			Expect(matching).To(HaveLen(len(x.Decision.PolicyIDs)), c.Name)
			for _, id := range x.Decision.PolicyIDs {
				Expect(matching).To(HaveKey(id), c.Name)
			}
			if !x.Decision.Allowed && len(matching) > 0 {
				Expect(x.Cause.Reason).To(Equal(x.Decision.Reason), c.Name)
			}
		}
	})

	It("survives JSON", func() {
		x := explained("", "who: sam, action: interaction.create, resource: general, facts: {context: {thread: general-main, agent: pilot}}")
		data, err := json.Marshal(x)
		Expect(err).NotTo(HaveOccurred())
		var again explain.Explanation
		Expect(json.Unmarshal(data, &again)).To(Succeed())
		Expect(again.String()).To(Equal(x.String()))
	})
})
