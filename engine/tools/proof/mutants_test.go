package proof_test

import (
	"flag"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/mutate"
	"example.com/assent/engine/tools/proof"
)

var stride = flag.Int("mutant-stride", 47, "check every nth mutant of the built-in rules")

var _ = Describe("The mutants of the built-in rules", func() {
	It("are each proven equivalent, or come with a confirmed example", func(ctx SpecContext) {
		builtin := engine.Builtin()
		list, err := cases.Load(builtin)
		Expect(err).NotTo(HaveOccurred())
		var (
			equivalent int
			times      []time.Duration
			shared     = proof.Distinguisher{Rules: builtin}
		)
		for mutants := range slices.Chunk(slices.Collect(mutate.All(builtin)), *stride) {
			mutant, rules := mutants[0], mutants[0].Rules()
			start := time.Now()
			d := proof.Compare(ctx, builtin, rules)
			times = append(times, time.Since(start))
			Expect(d.Undecided).To(BeEmpty(), "%s", mutant)
			for _, c := range d.Changes {
				Expect(proof.ResultOf(builtin.Evaluate(c.Example.New.Request))).To(Equal(c.Old), "%s", mutant)
				Expect(proof.ResultOf(rules.Evaluate(c.Example.New.Request))).To(Equal(c.New), "%s", mutant)
				expectCase(builtin, c.Example.Old)
			}
			difference, err := shared.Distinguish(ctx, rules)
			Expect(err).NotTo(HaveOccurred())
			Expect(difference != nil).To(Equal(len(d.Changes) > 0), "an encoding that other mutants have used disagrees on %s", mutant)
			if len(d.Changes) > 0 {
				continue
			}
			equivalent++
			Expect(cases.Run(rules, list).Err()).To(Succeed(), "%s is proven equivalent", mutant)
		}
		slices.Sort(times)
		n := len(times)
		AddReportEntry("mutants", fmt.Sprintf("%d, of which %d equivalent; a full diff took %v at the median, %v at the 95th percentile, %v at most",
			n, equivalent, times[n/2], times[n*95/100], times[n-1]))
	})
})
