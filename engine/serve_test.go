package engine_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

var _ = Describe("The actions that two sets of rules may decide differently", func() {
	differing := func(folder engine.Folder) []string {
		site, err := engine.Load(folder)
		Expect(err).NotTo(HaveOccurred())
		return slices.DeleteFunc(slices.Clone(site.Actions().Names()), func(action string) bool {
			return engine.Comparison{Before: engine.Builtin(), After: site}.DecidesAlike(action)
		})
	}

	It("are none for a copy", func() { Expect(differing(engine.BuiltinFolder())).To(BeEmpty()) })

	It("are those that a new rule covers, and those that are also decided as one of them", func() {
		Expect(differing(overlay(forbidding(invoking, siteCondition)))).To(ConsistOf("agent.invoke", "call.answer", "call_token.create", "interaction.create"))
	})

	It("are all after a change of standing or of the schema", func() {
		all := engine.Builtin().Actions().Names()
		Expect(differing(overlay(`@id("all-read") permit (principal, action == Standing::Action::"read", resource);`))).To(Equal(all))
		folder := overlay("")
		folder["site.cedarschema"] = "entity Report;"
		Expect(differing(folder)).To(Equal(all))
	})
})
