package coverage_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/coverage"
)

func measure(rules *engine.Rules) coverage.Report {
	GinkgoHelper()
	list, err := cases.Load(rules)
	Expect(err).NotTo(HaveOccurred())
	return coverage.Measure(rules, list)
}

var _ = Describe("Coverage", func() {
	It("is full for the built-in rules", func() {
		report := measure(engine.Builtin())
		Expect(report.Rules).To(HaveLen(len(engine.Builtin().All())))
		Expect(report.Gaps().Err()).To(Succeed())
	})

	It("counts an overlay's own conditions, and only where Cedar reaches them", func() {
		rules, err := engine.Load(engine.Folder{
			"policy.yaml": "extends: builtin",
			"site.cedar": `@id("r") @reason("r") forbid (principal is User, action == Action::"message.read", resource)
when { principal.active && principal.owner }
when { resource.archived && resource.read_only };`,
			"tests/a.yaml": "- {name: x, who: [owner, alex, pilot], action: message.read, resource: general, expect: allowed}",
		})
		Expect(err).NotTo(HaveOccurred())
		report := measure(rules)
		Expect(report.String()).To(Equal("0 of 1 rules matched, 1 of 4 conditions seen both true and false"))
		Expect(report.Gaps()).To(MatchError(`site.cedar:1:1: r never matched
site.cedar:2:8: never false: principal.active
site.cedar:3:8: never true: resource.archived
site.cedar:3:29: never evaluated: resource.read_only`))

		var lcov strings.Builder
		Expect(report.WriteLCOV(&lcov, "rules")).To(Succeed())
		Expect(strings.Fields(lcov.String())).To(Equal([]string{
			"SF:rules/site.cedar", "BRDA:2,0,0,2", "BRDA:2,0,1,0", "BRDA:2,1,0,1", "BRDA:2,1,1,1",
			"BRDA:3,2,0,0", "BRDA:3,2,1,1", "BRDA:3,3,0,0", "BRDA:3,3,1,0", "DA:1,0", "DA:2,4", "DA:3,1", "end_of_record",
		}))
	})
})
