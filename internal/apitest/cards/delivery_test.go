package cards_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// withdrawApproving leaves Alex trigger throughout, but takes approve_actions.
func withdrawApproving() {
	GinkgoHelper()
	owner := site.SignIn(site.ID("owner"))
	first := Must(owner.ListGrants(ctx, client.Query("subject_id", alex.ID.String()))).Items[0]
	site.Grant(alex.ID, site.ID("Support"), schemas.LevelTrigger)
	Must(owner.RevokeGrant(ctx, first.ID, because))
}

func enrollAlex() {
	GinkgoHelper()
	code := Must(site.As("owner").CreateEnrollmentCode(ctx, alex.ID, schemas.EnrollmentCodeCreate{})).EnrollmentCode
	Must(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: "a long enough password"}))
}

func beDenialAtDelivery(reason string) types.GomegaMatcher {
	return And(beDenial(reason), HaveField("ActorID", alex.ID), HaveField("Details.Stage", "delivery"))
}

func beAbout(messages ...schemas.Message) types.GomegaMatcher {
	var each []any
	for _, message := range messages {
		each = append(each, HaveField("Payload", ContainSubstring(message.ID.String())))
	}
	return HaveExactElements(each...)
}

var _ = Describe("The person's right is decided again", func() {
	BeforeEach(setUp)

	// The owner's run is not cancelled when Alex loses a right.
	askAnyone := func() (schemas.Run, schemas.Message) {
		run, _ := StartRun(site.As("owner"), pilot, general)
		card := pilot.PostCard(general, run.ID, button("go"))
		return await(run), card
	}

	DescribeTable("for a queued run, which fails",
		func(reach func(run schemas.ID, revoke func())) {
			message := trigger()
			reach(message.TriggeredRunID, func() { site.RevokeAll(alex.ID) })

			Expect(pilot.Poll()).To(BeEmpty())
			Expect(runOf(message.TriggeredRunID)).To(beIn(schemas.RunFailed, "access_revoked"))
			Expect(current(message)).To(haveTrigger(schemas.TriggerFailed, "access_revoked"))
			Expect(site.Audit("agent.invoke")).To(HaveExactElements(beDenialAtDelivery("no_grant")))
		},
		Entry("at the first hand-over", func(_ schemas.ID, revoke func()) { revoke() }),
		Entry("at a repeated one", func(_ schemas.ID, revoke func()) {
			pilot.Take(schemas.EventAgentInvocation)
			revoke()
			site.Clock.Advance(30 * time.Second)
		}),
		Entry("at the start", func(run schemas.ID, revoke func()) {
			token := pilot.Take(schemas.EventAgentInvocation).InvocationToken
			revoke()
			Expect(Failure(pilot.StartRun(ctx, run, Using(token)))).To(beDenied("no_grant"))
		}),
		Entry("at a renewal", func(run schemas.ID, revoke func()) {
			token := pilot.Take(schemas.EventAgentInvocation).InvocationToken
			revoke()
			Expect(Failure(renew(run, token))).To(beDenied("no_grant"))
		}),
	)

	It("with what the agent has reported since", func() {
		run := trigger().TriggeredRunID
		Expect(pilot.Heartbeat(ctx, schemas.Heartbeat{ReportedToolClass: schemas.ToolHost})).To(Succeed())
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(runOf(run)).To(beIn(schemas.RunFailed, "tool_class_owner_only"))
	})

	DescribeTable("for a click, which fails while its run goes on waiting",
		func(revoke func(), denial, reason string, notice schemas.EventType) {
			run, card := AskApproval(alex, pilot, general)
			click := Must(alex.Click(card.Components[once]))
			revoke()

			Expect(pilot.Take(notice).InvocationToken).To(BeEmpty())
			Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, reason))
			Expect(runOf(run.ID).State).To(Equal(schemas.RunWaitingInput))
			Expect(site.Audit("agent.invoke")).To(HaveExactElements(And(beDenialAtDelivery(denial), HaveField("Details.InteractionID", click.ID))))
		},
		Entry("without the grant", func() { site.RevokeAll(alex.ID) }, "no_grant", "access_revoked", schemas.EventRunCancelRequested),
		Entry("without approve_actions", withdrawApproving, "capability_missing", "capability_missing", schemas.EventRunInputClosed),
		Entry("after a new enrollment", enrollAlex, "credentials_ended", "credentials_ended", schemas.EventRunInputClosed),
	)

	It("for a click that was handed over before a new enrollment, and not for a later or a used one", func() {
		run, card := AskApproval(alex, pilot, general)
		Must(alex.Click(card.Components[once]))
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		enrollAlex()
		Expect(resume(run, token)).To(beDenied("credentials_ended"))
		consume(schemas.EventRunInputClosed)

		site.Clock.Advance(time.Second)
		card = pilot.PostCard(general, run.ID)
		await(run, card)
		Must(site.SignIn(alex.ID).Click(card.Components[once]))
		token = pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(resume(run, token)).To(Succeed())
		enrollAlex()
		Must(renew(run.ID, token))
	})

	It("for a message that was sent before a new enrollment, and not for a later or a used one", func() {
		stolen := trigger()
		enrollAlex()
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(current(stolen)).To(haveTrigger(schemas.TriggerFailed, "credentials_ended"))

		site.Clock.Advance(time.Second)
		run, token := StartRun(site.SignIn(alex.ID), pilot, general)
		enrollAlex()
		Must(renew(run.ID, token))
	})

	It("for a follow-up that was sent before a new enrollment, and moved to a new run after it", func() {
		run, _ := StartRun(site.As("owner"), pilot, general)
		stolen := trigger()
		enrollAlex()
		site.Clock.Advance(time.Second)
		Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCompleted, RequeueFollowups: true}))
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(current(stolen)).To(haveTrigger(schemas.TriggerFailed, "credentials_ended"))
	})

	It("for the choice that was made, even if the agent has relabelled the button", func() {
		run, _ := StartRun(alex, pilot, general)
		card := pilot.PostCard(general, run.ID, button("deny"))
		await(run)
		click := Must(alex.Click(card.Components[0]))
		site.Apply(Overlay(`@id("freeze") @reason("frozen") forbid (principal, action == Action::"agent.invoke", resource)
			when { context has component.value && context.component.value == "deny" };`))
		Must(update(pilot, card, 0, toDefinition(`{"label":"Go","value":"go"}`)))

		pilot.Take(schemas.EventRunInputClosed)
		Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "frozen"))
	})

	It("for a click that opened a run, which fails with it", func() {
		click := Must(alex.Click(pilot.PostCard(general, noRun, button("go")).Components[0]))
		site.RevokeAll(alex.ID)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "access_revoked"))
		Expect(runOf(click.RunID)).To(beIn(schemas.RunFailed, "access_revoked"))
	})

	It("for a follow-up, which fails without holding up the next", func() {
		run, _ := askAnyone()
		denied, allowed := trigger(), site.As("owner").Say(general, Mention(pilot.ID))
		site.RevokeAll(alex.ID)

		events := pilot.Poll()
		Expect(events).To(beAbout(allowed))
		Expect(current(denied)).To(haveTrigger(schemas.TriggerFailed, "access_revoked"))
		Expect(resume(run, events[0].InvocationToken)).To(Succeed())
	})

	It("at a resume, after which an answer that it had superseded comes again", func() {
		run, card := askAnyone()
		Must(site.As("owner").Click(card.Components[0]))
		consume(schemas.EventInteractionCreated)
		trigger()
		token := pilot.Take(schemas.EventAgentFollowup).InvocationToken
		site.RevokeAll(alex.ID)

		Expect(resume(run, token)).To(beDenied("no_grant"))
		Expect(runOf(run.ID).State).To(Equal(schemas.RunWaitingInput))
		Expect(resume(run, pilot.Take(schemas.EventInteractionCreated).InvocationToken)).To(Succeed())
	})

	It("at a renewal while running, for the person who answered", func() {
		run, card := askAnyone()
		Must(alex.Click(card.Components[0]))
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(resume(run, token)).To(Succeed())
		site.RevokeAll(alex.ID)

		Expect(Failure(renew(run.ID, token))).To(beDenied("no_grant"))
		Expect(runOf(run.ID).State).To(Equal(schemas.RunRunning))
	})
})

var _ = Describe("An agent's inbox", func() {
	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
	})

	It("keeps the order within a thread, and lets other threads pass", func() {
		StartRun(alex, pilot, general)
		first, second := trigger(), trigger()
		held := Must(pilot.PollInbox(ctx, client.Query("limit", "1"))).Items
		Expect(held).To(beAbout(first))

		elsewhere := alex.Say(newThread(), "Please")
		Expect(pilot.Poll()).To(beAbout(elsewhere))
		Expect(site.As("writer").AckEvents(ctx, schemas.EventAck{EventIDs: []schemas.ID{held[0].ID}})).To(Succeed())
		Expect(pilot.Poll()).To(BeEmpty())
		ack(held...)
		Expect(pilot.Poll()).To(beAbout(second))
	})

	It("holds events, and offers them again in order with new tokens until they are acknowledged", func() {
		StartRun(alex, pilot, general)
		first, second := trigger(), trigger()
		held := pilot.Poll()
		third := trigger()
		site.Clock.Advance(30*time.Second - time.Millisecond)
		Expect(pilot.Poll()).To(BeEmpty())
		site.Clock.Advance(time.Millisecond)

		again := pilot.Poll()
		Expect(again).To(beAbout(first, second, third))
		Expect(again[0]).To(And(HaveField("ID", held[0].ID), HaveField("Seq", held[0].Seq), HaveField("InvocationToken", Not(Equal(held[0].InvocationToken)))))
		ack(again...)
		ack(again...)
		site.Clock.Advance(10 * time.Minute)
		Expect(pilot.Poll()).To(BeEmpty())
	})

	It("lets a request to cancel overtake what is held and what waits behind it", func() {
		run, _ := StartRun(alex, pilot, general)
		trigger()
		pilot.Take(schemas.EventAgentFollowup)
		trigger()
		Must(alex.CancelRun(ctx, run.ID))
		pilot.Take(schemas.EventRunCancelRequested)
	})
})
