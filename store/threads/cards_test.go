package threads_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

var _ = Describe("A card that a run waits for", Ordered, ContinueOnFailure, func() {
	const active, used, disabled, expired = schemas.ComponentActive, schemas.ComponentUsed, schemas.ComponentDisabled, schemas.ComponentExpired
	var (
		c    conversation
		card *schemas.Message
	)
	BeforeAll(newSite)
	BeforeEach(func() { c, card = waiting() })

	states := func() (states []schemas.ComponentState) {
		for _, button := range find(threads.KindMessage, card.ID).Message.Components {
			states = append(states, button.State)
		}
		return states
	}
	set := func(button int, state schemas.ComponentState) error {
		return locked("pilot", threads.KindComponent, card.Components[button].ID, func(u backend.Unit, res *threads.Resource) error {
			return threads.UpdateComponent(u.Tx, res, &state, nil)
		})
	}
	expire := func(after time.Duration) error {
		site.Clock.Advance(after)
		return transact("pilot", func(u backend.Unit) error { return threads.ExpireCard(ctx, u.Authz, card.ID) })
	}

	DescribeTable("closes for good",
		func(step func() error, want ...schemas.ComponentState) {
			Expect(step()).To(Succeed())
			Expect(states()).To(Equal(want))
			for i, button := range card.Components {
				Expect(refusal(click(button))).To(Equal(store.Used))
				Expect(refusal(set(i, active))).To(Equal(store.BadTransition))
			}
		},
		Entry("at a click", func() error { return click(card.Components[1]) }, disabled, used),
		Entry("at its expiry", func() error { return expire(time.Hour) }, expired, expired),
		Entry("when the run is asked to cancel", func() error { return c.cancel() }, disabled, disabled), //nolint:gocritic // c is set later
		Entry("when the run ends", func() error { return c.finish(schemas.RunFailed) }, disabled, disabled),
	)

	It("closes at a follow-up, which answers in its place", func() {
		c.say()
		Expect(states()).To(HaveEach(disabled))
		Expect(c.handOver()).To(HaveExactElements(HaveField("Type", schemas.EventAgentFollowup)))
		Expect(find(threads.KindRun, c.run).Run.TokenID).NotTo(BeZero())
	})

	It("stays open if its job runs early", func() {
		Expect(expire(time.Hour - time.Millisecond)).To(Succeed())
		Expect(states()).To(HaveEach(active))
	})

	It("tells the agent once of its expiry, and leaves the run waiting", func() {
		Expect(expire(time.Hour)).To(Succeed())
		Expect(expire(0)).To(Succeed())
		Expect(c.deliveries()).To(HaveExactElements("agent.invocation used", "run.input_closed queued"))
		Expect(c.state()).To(Equal("waiting_input"))
	})

	It("lets its agent disable a button and enable it again", func() {
		Expect(set(0, disabled)).To(Succeed())
		Expect(states()).To(HaveExactElements(disabled, active))
		Expect(set(0, active)).To(Succeed())
		Expect(click(card.Components[0])).To(Succeed())
	})

	It("keeps its text once it is answered", func() {
		Expect(click(card.Components[0])).To(Succeed())
		Expect(refusal(locked("pilot", threads.KindMessage, card.ID, func(u backend.Unit, res *threads.Resource) error {
			return threads.EditMessage(u.Tx, res, "Something else")
		}))).To(Equal(store.Conflict))
	})
})
