package cards_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func lasting(d time.Duration, components ...schemas.ComponentCreate) []schemas.ComponentCreate {
	for i := range components {
		components[i].ExpiresAt = site.Clock.In(d)
	}
	return components
}

var _ = Describe("An approval's time", func() {
	const (
		life  = 3 * time.Second
		useBy = life + 10*time.Second // with the default leeway
	)
	var (
		run  schemas.Run
		card schemas.Message
	)

	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
		run, _ = StartRun(alex, pilot, general)
		card = pilot.PostCard(general, run.ID, lasting(life, schemas.ApprovalButtons()...)...)
	})

	expectExpired := func(click schemas.Interaction) {
		GinkgoHelper()
		Expect(Parse[schemas.RunNoticePayload](consume(schemas.EventRunInputClosed).Payload).Reason).To(Equal("approval_expired"))
		Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "approval_expired"))
		Expect(runOf(run.ID).State).To(Equal(schemas.RunWaitingInput))
		Expect(site.Audit("agent.invoke")).To(HaveExactElements(And(beDenialAtDelivery("approval_expired"), nameCard(card))))
	}

	It("lasts until the card's expiry plus the leeway, and so does its token", func() {
		await(run)
		Must(alex.Click(card.Components[once]))
		deadline := site.Clock.In(useBy)
		after(useBy - time.Millisecond)
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(claimsOf(token)).To(And(HaveKeyWithValue("choice", "once"), HaveKeyWithValue("exp", BeNumerically("<=", deadline.Unix()+1))))
		Expect(resume(run, token)).To(Succeed())

		By("letting the work go on, with tokens that approve nothing more")
		after(time.Second)
		Expect(claimsOf(Must(renew(run.ID, token)).InvocationToken)).NotTo(HaveKey("choice"))
	})

	It("is up for an agent that polls late, before any worker has noticed", func() {
		await(run)
		click := Must(alex.Click(card.Components[once]))
		site.Clock.Advance(useBy)
		expectExpired(click)
	})

	It("is up for an agent that waits late", func() {
		click := Must(alex.Click(card.Components[once]))
		consume(schemas.EventInteractionCreated)
		after(useBy)
		await(run)
		expectExpired(click)
	})

	DescribeTable("is up for an agent that holds the token", func(use func(token string) error) {
		await(run)
		click := Must(alex.Click(card.Components[once]))
		token := consume(schemas.EventInteractionCreated).InvocationToken
		site.Clock.Advance(useBy)
		Expect(use(token)).To(beDenied("approval_expired"))
		expectExpired(click)
	},
		Entry("and resumes late", func(token string) error { return resume(run, token) }),
		Entry("and renews late", func(token string) error { return Failure(renew(run.ID, token)) }),
	)

	It("is seen to be up while the agent is away", func() {
		await(run)
		click := Must(alex.Click(card.Components[once]))
		after(life)
		Expect(interactionOf(click).State).To(Equal(schemas.InteractionReceived))
		after(useBy - life)
		Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "approval_expired"))
		expectExpired(click)
	})

	It("does not bind a refusal", func() {
		await(run)
		Must(alex.Click(card.Components[deny]))
		after(time.Hour)
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(claimsOf(token)).To(HaveKeyWithValue("choice", "deny"))
		Expect(resume(run, token)).To(Succeed())
	})

	Describe("on a card without a run", func() {
		var click schemas.Interaction

		BeforeEach(func() {
			click = Must(alex.Click(pilot.PostCard(newThread(), noRun, lasting(life, approving(button("once")))...).Components[0]))
		})

		It("fails the run that has not started", func() {
			after(useBy)
			Expect(runOf(click.RunID)).To(beIn(schemas.RunFailed, "approval_expired"))
			Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "approval_expired"))
		})

		It("leaves alone the run that has", func() {
			Must(pilot.StartRun(ctx, click.RunID, Using(pilot.Poll()[1].InvocationToken)))
			after(time.Minute)
			Expect(claimsOf(pilot.Take(schemas.EventInteractionCreated).InvocationToken)).NotTo(HaveKey("choice"))
			Expect(interactionOf(click).State).To(Equal(schemas.InteractionDispatched))
		})
	})

	Describe("ends with the wait of its run:", func() {
		const week, longestWait = 168 * time.Hour, 48 * time.Hour

		It("an approval card says so from the start", func() {
			long := pilot.PostCard(general, run.ID, lasting(week, schemas.ApprovalButtons()...)...)
			Expect(long.Components).To(HaveEach(HaveField("ExpiresAt", site.Clock.In(longestWait))))
			site.Clock.Advance(time.Minute)
			await(run)
			Expect(current(long)).To(Equal(long))

			site.Clock.Advance(time.Hour)
			later := pilot.PostCard(general, run.ID, lasting(week, schemas.ApprovalButtons()...)...)
			Expect(later.Components).To(HaveEach(HaveField("ExpiresAt", site.Clock.In(longestWait-time.Hour))))
		})

		It("an ordinary card says so once the run waits on it", func() {
			long := pilot.PostCard(general, run.ID, lasting(week, button("go"))...)
			Expect(long.Components[0].ExpiresAt).To(Equal(site.Clock.In(week)))
			Expect(eventsOf(func() { await(run) })).To(ContainElement("message.updated"))
			Expect(current(long).Components[0].ExpiresAt).To(Equal(site.Clock.In(longestWait)))
		})

		It("a card without a run keeps its week", func() {
			long := pilot.PostCard(general, noRun, lasting(week, schemas.ApprovalButtons()...)...)
			Expect(long.Components).To(HaveEach(HaveField("ExpiresAt", site.Clock.In(week))))
		})
	})
})
