package mutate_test

import (
	"context"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/mutate"
	"example.com/assent/engine/tools/proof"
)

var shop = engine.Folder{
	"shop.cedarschema": `entity Person;
namespace Shop {
  action trade;
  action buy,
    "sell" in [trade] appliesTo { principal: Person, resource: Person, context: { age: Long, action: Bool } };
}`,
	"shop.cedar": `@id("adults") permit (principal, action in Shop::Action::"trade", resource)
when { context.age >= 18 && !context.action };`,
	"tests/shop.yaml": `
world: {Person: {sam: {}}}
who: sam
resource: sam
action: Shop::buy
cases:
  - {name: adult, facts: {context: {age: 30, action: false}}, expect: allowed}
  - {name: child, facts: {context: {age: 10, action: false}}, expect: denied}`,
}

func load(folder engine.Folder) (*engine.Rules, []cases.Case) {
	GinkgoHelper()
	rules, err := engine.Load(folder)
	Expect(err).NotTo(HaveOccurred())
	list, err := cases.Load(rules)
	Expect(err).NotTo(HaveOccurred())
	return rules, list
}

func run(ctx context.Context, folder engine.Folder, options mutate.Options) (lines []string) {
	GinkgoHelper()
	rules, list := load(folder)
	results, err := mutate.Run(ctx, rules, list, options)
	Expect(err).NotTo(HaveOccurred())
	for _, r := range results {
		lines = append(lines, string(r.Status)+" "+r.String())
	}
	return lines
}

var _ = It("finds no fault in the built-in rules that their cases would miss", func(ctx context.Context) {
	rules, list := load(engine.BuiltinFolder())
	results, err := mutate.Run(ctx, rules, list, mutate.Options{})
	Expect(err).NotTo(HaveOccurred())
	Expect(results).NotTo(BeEmpty())
	for _, r := range results {
		if r.Status != mutate.Killed {
			Expect((&proof.Distinguisher{Rules: rules}).Distinguish(ctx, r.Rules())).To(BeNil(), r.String())
		}
	}
})

var _ = Describe("A mutation run", func() {
	It("makes every kind of fault, and finds those that no case notices", func(ctx context.Context) {
		Expect(run(ctx, shop, mutate.Options{})).To(Equal([]string{
			"killed shop.cedar:1:1: adults: drop the rule",
			"killed shop.cedar:1:1: adults: swap permit and forbid",
			"killed shop.cedar:2:8: adults: drop `when { context.age >= 18 && !context.action }`",
			"killed shop.cedar:2:8: adults: drop `context.age >= 18`",
			"killed shop.cedar:2:8: adults: negate `context.age >= 18`",
			"survived shop.cedar:2:8: adults: use > in `context.age >= 18`",
			"survived shop.cedar:2:29: adults: drop `!context.action`",
			"killed shop.cedar:2:30: adults: negate `context.action`",
			"killed shop.cedarschema:4:10: take Shop::buy out of Shop::trade",
			"survived shop.cedarschema:5:5: take Shop::sell out of Shop::trade",
		}))
	})

	It("shows a group that was left to conditions too, and keeps one that is reached another way", func(ctx context.Context) {
		nested := maps.Clone(shop)
		nested["shop.cedarschema"] = strings.Replace(shop["shop.cedarschema"], "in [trade]", "in [trade, retail]", 1)
		nested["shop.cedarschema"] = strings.Replace(nested["shop.cedarschema"], "trade;", "trade; action retail in [trade];", 1)
		nested["shop.cedar"] += `forbid (principal, action, resource) unless { action in Shop::Action::"retail" };`
		Expect(run(ctx, nested, mutate.Options{})).To(ContainElements(
			"killed shop.cedarschema:4:10: take Shop::buy out of Shop::retail",
			"survived shop.cedarschema:4:10: take Shop::buy out of Shop::trade",
			"survived shop.cedarschema:3:24: take Shop::retail out of Shop::trade",
		))
	})

	It("asks the prover about survivors only, and reports progress", func(ctx context.Context) {
		var steps []int
		lines := run(ctx, shop, mutate.Options{
			NewProver: func() mutate.Prover {
				return func(context.Context, mutate.Mutant) mutate.Verdict { return mutate.Verdict{Status: mutate.Undecided} }
			},
			Progress: func(done, total int) { steps = append(steps, total-done) },
		})
		Expect(lines).To(HaveEach(MatchRegexp("^(killed|undecided) ")))
		Expect(lines[0]).To(HavePrefix("killed"))
		Expect(lines[5]).To(HavePrefix("undecided"))
		Expect(steps).To(Equal([]int{9, 8, 7, 6, 5, 4, 3, 2, 1, 0}))
	})

	It("leaves the built-in rules of an overlay alone", func() {
		rules, _ := load(engine.Folder{"policy.yaml": "extends: builtin"})
		Expect(slices.Collect(mutate.All(rules))).To(BeEmpty())
	})

	It("refuses cases that fail already", func(ctx context.Context) {
		broken := maps.Clone(shop)
		broken["shop.cedar"] = "permit (principal, action, resource);"
		rules, list := load(broken)
		Expect(mutate.Run(ctx, rules, list, mutate.Options{})).Error().To(MatchError(ContainSubstring("1 of 2 cases fail")))
	})

	It("skips no case that would kill a mutant", func(ctx context.Context) {
		rules, all := load(engine.BuiltinFolder())
		var list []cases.Case
		for i := 0; i < len(all); i += 17 {
			list = append(list, all[i])
		}
		results, err := mutate.Run(ctx, rules, list, mutate.Options{})
		Expect(err).NotTo(HaveOccurred())
		Expect(results).To(ContainElements(HaveField("Status", mutate.Killed), HaveField("Status", mutate.Survived)))
		for _, r := range results {
			mutated := r.Rules()
			noticed := slices.ContainsFunc(list, func(c cases.Case) bool { return !c.Want.MetBy(mutated.Evaluate(c.Request)) })
			Expect(r.Status).To(Equal(map[bool]mutate.Status{true: mutate.Killed, false: mutate.Survived}[noticed]), r.String())
		}
	})
})

// The benchmarks run seldom, and their folders are made from the built-in one, which changes.
var _ = DescribeTable("The benchmarks' folders pass their cases", func(folder func(n int) engine.Folder) {
	rules, err := engine.Load(folder(2))
	Expect(err).NotTo(HaveOccurred())
	list, err := cases.Load(rules)
	Expect(err).NotTo(HaveOccurred())
	Expect(cases.Run(rules, list).Err()).To(Succeed())
}, Entry("wider", wider), Entry("deeper", deeper))
