package threads_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

var _ = Describe("A delivery", func() {
	BeforeEach(newSite)

	acknowledge := func(events []schemas.Event) {
		GinkgoHelper()
		Expect(events).To(HaveLen(1))
		Expect(transact("pilot", func(u backend.Unit) error {
			threads.Acknowledge(u.Tx, site.ID("pilot"), []schemas.ID{events[0].ID})
			return nil
		})).To(Succeed())
	}

	It("is queued, held, acknowledged, used, and gone with its run", func() {
		c := queued()
		Expect(c.deliveries()).To(HaveExactElements("agent.invocation queued"))
		events := c.handOver()
		Expect(c.deliveries()).To(HaveExactElements("agent.invocation held"))
		acknowledge(events)
		Expect(c.deliveries()).To(HaveExactElements("agent.invocation acknowledged"))
		c.proceed()
		Expect(c.deliveries()).To(HaveExactElements("agent.invocation used"))
		Expect(c.finish(schemas.RunCompleted)).To(Succeed())
		Expect(c.deliveries()).To(BeEmpty())
	})

	It("comes again after its hold, with a token that supersedes the first", func() {
		c := queued()
		first, token := c.handOver(), find(threads.KindRun, c.run).Run.TokenID
		site.Clock.Advance(hold - time.Millisecond)
		Expect(c.handOver()).To(BeEmpty())
		site.Clock.Advance(time.Millisecond)
		Expect(c.handOver()).To(HaveExactElements(HaveField("ID", first[0].ID)))
		Expect(find(threads.KindRun, c.run).Run.TokenID).NotTo(Equal(token))
	})

	It("comes again after an acknowledgement only if its token could have started the run", func() {
		unstarted, started := queued(), running()
		acknowledge(unstarted.handOver())
		started.say()
		acknowledge(started.handOver())
		site.Clock.Advance(site.Store.Settings.Agent.InvocationTokenTTL)
		Expect(unstarted.handOver()).To(HaveLen(1))
		Expect(started.handOver()).To(BeEmpty())
	})

	It("holds up later ones of its thread, but not a request to cancel", func() {
		c := running()
		c.say()
		Expect(c.handOver()).To(HaveLen(1))
		c.say()
		Expect(c.handOver()).To(BeEmpty())
		Expect(c.cancel()).To(Succeed())
		Expect(c.handOver()).To(HaveExactElements(HaveField("Type", schemas.EventRunCancelRequested)))
	})

	It("outlives its run only to tell an agent that overran to stop", func() {
		obedient, overrunning := runIn("cancelling"), runIn("cancelling")
		overrunning.timeOut(site.Store.Settings.Agent.CancelGrace)
		Expect(obedient.finish(schemas.RunCancelled)).To(Succeed())
		Expect(obedient.deliveries()).To(BeEmpty())
		Expect(overrunning.deliveries()).To(HaveExactElements("run.cancel_requested queued"))
	})

	It("fails without the person's right, and takes only a queued run with it", func() {
		unstarted := queued()
		started, card := waiting()
		Expect(click(card.Components[0])).To(Succeed())
		site.Exec(`UPDATE grants SET revoked_at = now() WHERE subject_id = $1`, site.ID("alex"))

		Expect(unstarted.handOver()).To(BeEmpty())
		Expect(unstarted.state()).To(Equal("failed"))
		Expect(started.handOver()).To(BeEmpty())
		Expect(started.deliveries()).To(HaveExactElements("agent.invocation used", "interaction.created failed", "run.input_closed queued"))
		Expect(started.state()).To(Equal("waiting_input"))
	})
})
