// Package chaos_test runs two API nodes and two workers of the real binary under a mixed load, with
// faults (make chaos) and for a long time (make soak). It does the same to two gateways and their servers.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/binarytest"
	"example.com/assent/internal/tooltest"
)

var (
	approvals = flag.Int("approvals", 100, "how many cards must be answered while faults strike")

	ctx = context.Background()
)

func TestChaos(t *testing.T) {
	tooltest.Main()
	RegisterFailHandler(Fail)
	binarytest.Build(t)
	RunSpecs(t, "Chaos")
}

// dice returns one of the run's streams of chance. -ginkgo.seed repeats the choices, but not the
// timing of the processes.
func dice(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), uint64(stream)))
}

// fault breaks something, and mends it after the outage.
type fault struct {
	name   tally
	strike func(outage func())
}

func (c *cluster) restartPostgres() fault {
	return fault{"faults: PostgreSQL restarted", func(outage func()) {
		Expect(c.StopPostgres()).To(Succeed())
		outage()
		Expect(c.StartPostgres(ctx)).To(Succeed())
	}}
}

func faults(c *cluster, chance *rand.Rand) []fault {
	one := func(nodes []*node) []*node { return nodes[chance.IntN(len(nodes)):][:1] }
	return []fault{
		{"faults: an API node killed", func(outage func()) { c.crash(outage, one(c.servers)...) }},
		{"faults: a worker killed", func(outage func()) { c.crash(outage, one(c.workers)...) }},
		{"faults: all four processes killed", func(outage func()) { c.crash(outage, c.nodes()...) }},
		c.restartPostgres(),
		{"faults: Redis stopped, and back empty", func(outage func()) {
			Expect(c.StopRedis()).To(Succeed())
			outage()
			Expect(c.StartRedis(ctx)).To(Succeed())
		}},
		{"faults: Redis emptied while running", func(func()) { c.emptyRedis() }},
	}
}

var _ = Describe("An instance whose parts keep failing", Label("chaos"), func() {
	It("loses no approval and doubles none", func() {
		c, chance := startCluster(), dice(0)
		l := startLoad(c, 48, 0)
		all := faults(c, chance)
		// Progress, not time, sets the pace, so that a slow machine gets as many faults as a fast one.
		stride := min(*approvals/len(all), 80)
		strike := func(f fault) {
			goal := l.count(answered) + stride
			Eventually(func() bool { return l.count(answered) >= goal || l.troubled() }, 2*patience).Should(BeTrue(), "the load stands still")
			f.strike(func() { time.Sleep(time.Duration(chance.IntN(8*stride)) * 2 * time.Millisecond) })
			l.note(f.name)
		}
		for done := false; !done; done = l.count(answered) >= *approvals || l.troubled() {
			for _, i := range chance.Perm(len(all)) {
				strike(all[i])
			}
		}
		Eventually(func() bool { return len(l.untried()) == 0 || l.troubled() }, patience).Should(BeTrue(),
			func() string { return fmt.Sprint("these never happened: ", l.untried()) })
		l.finish()
		verify(c, l)
	})
})
