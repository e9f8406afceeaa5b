package pattern_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/tools/proof/pattern"
)

func TestPattern(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Pattern")
}

// constraints reads patterns, of which those that start with "!" must not match.
func constraints(texts ...string) (all []pattern.Constraint) {
	GinkgoHelper()
	for _, text := range texts {
		text, negated := strings.CutPrefix(text, "!")
		var parts []any
		for segment := range strings.SplitSeq(text, "*") {
			parts = append(parts, segment, types.Wildcard{})
		}
		p, err := pattern.New(types.NewPattern(parts[:len(parts)-1]...))
		Expect(err).NotTo(HaveOccurred())
		all = append(all, pattern.Constraint{Pattern: p, Matches: !negated})
	}
	return all
}

func meets(s string, all ...pattern.Constraint) bool {
	return !slices.ContainsFunc(all, func(c pattern.Constraint) bool { return !c.MetBy(s) })
}

var _ = Describe("Solve", func() {
	DescribeTable("finds", func(ctx SpecContext, texts string, want pattern.Solution) {
		got, err := pattern.Solve(ctx, constraints(strings.Fields(texts)...))
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.ReplaceAll(got.Template, pattern.Hole, "?")).To(Equal(want.Template))
		Expect(got.Core).To(ConsistOf(want.Core))
		Expect(got.Only).To(ConsistOf(want.Only))
	},
		Entry("a start, a middle and an end", "/srv/* *.env *prod* !*test*", pattern.Solution{Template: "/srv/?prod?.env"}),
		Entry("an overlap", "*ab* *bc* !*ab*bc* !*bc*ab*", pattern.Solution{Template: "?abc"}),
		Entry("a pattern inside another", "/srv/* */prod.env !*.env", pattern.Solution{Core: []int{1, 2}}),
		Entry("two different starts", "/srv/* *.env /etc/*", pattern.Solution{Core: []int{0, 2}}),
		Entry("the only string", "é* *é !é*é", pattern.Solution{Core: []int{0, 1, 2}, Only: []string{"é"}}),
	)

	It("finds a small conflict among hundreds of patterns", func(ctx SpecContext) {
		var texts []string
		for i := range 300 {
			texts = append(texts, fmt.Sprintf("*/%d/*", i), fmt.Sprintf("!*.%d", i))
		}
		Expect(pattern.Solve(ctx, constraints(append(texts, "*a*", "*b*", "!*a*b*", "!*b*a*")...))).
			To(HaveField("Core", ConsistOf(600, 601, 602, 603)))
	})

	It("gives up when its time is up", func(ctx SpecContext) {
		late, cancel := context.WithCancel(ctx)
		cancel()
		Expect(pattern.Solve(late, constraints("abc*"))).Error().To(MatchError(context.Canceled))
	})

	It("agrees with cedar-go on all short strings", func(ctx SpecContext) {
		short := []string{""}
		for i := 0; len(short[i]) < 6; i++ {
			short = append(short, short[i]+"a", short[i]+"b", short[i]+"c")
		}
		random := rand.New(rand.NewPCG(1, 1))
		var infinite, finite, none int
		for range 4000 {
			texts := make([]string, 2+random.IntN(4))
			for i := range texts {
				texts[i] = []string{"", "!"}[random.IntN(2)]
				for range 1 + random.IntN(5) {
					texts[i] += []string{"a", "b", "*", "*"}[random.IntN(4)]
				}
			}
			all := constraints(texts...)
			got, err := pattern.Solve(ctx, all)
			Expect(err).NotTo(HaveOccurred())
			if got.Template != "" {
				infinite++
				Expect(got.Template).To(ContainSubstring(pattern.Hole))
				Expect(meets(strings.ReplaceAll(got.Template, pattern.Hole, "cc"), all...)).To(BeTrue(), "%q", texts)
				continue
			}
			var core []pattern.Constraint
			for _, i := range got.Core {
				core = append(core, all[i])
			}
			Expect(got.Only).To(ContainElements(slices.DeleteFunc(slices.Clone(short), func(s string) bool { return !meets(s, core...) })), "%q", texts)
			for _, s := range got.Only {
				Expect(meets(s, core...)).To(BeTrue(), "%q", texts)
			}
			if len(got.Only) > 0 {
				finite++
			} else {
				none++
			}
		}
		Expect(min(infinite, finite, none)).To(BeNumerically(">", 200), "each kind of answer must be common")
	})
})
