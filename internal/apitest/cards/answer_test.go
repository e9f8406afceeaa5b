package cards_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("An answer belongs to its question:", func() {
	var (
		run   schemas.Run
		start string
		card  schemas.Message
	)

	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
		run, start = StartRun(alex, pilot, general)
		card = pilot.PostCard(general, run.ID)
	})

	// answer has Alex allow once, and returns the token that reaches Pilot.
	answer := func(card schemas.Message) string {
		GinkgoHelper()
		Must(alex.Click(card.Components[once]))
		return consume(schemas.EventInteractionCreated).InvocationToken
	}

	It("only the click's token resumes the run", func() {
		Expect(await(run).WaitingOnMessageID).To(Equal(card.ID))
		Expect(Failure(renew(run.ID, start))).To(beBadToken("superseded"))
		Expect(resume(run, start)).To(beBadToken("superseded"))

		click := Must(alex.Click(card.Components[once]))
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(interactionOf(click).State).To(Equal(schemas.InteractionDispatched))
		Expect(resume(run, token)).To(Succeed())
		Expect(runOf(run.ID)).To(And(beIn(schemas.RunRunning, ""), HaveField("WaitingOnMessageID", BeZero())))
		Expect(resume(run, token)).To(beBadTransition())
	})

	It("an answer that was used answers nothing later, on any card", func() {
		await(run)
		Must(alex.Click(card.Components[once]))
		old := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(resume(run, old)).To(Succeed())

		next := pilot.PostCard(general, run.ID)
		await(run)
		Expect(resume(run, old)).To(beBadToken("superseded"))
		Expect(Failure(renew(run.ID, old))).To(beBadToken("superseded"))
		after(time.Hour)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(resume(run, answer(next))).To(Succeed())

		await(run, card)
		pilot.Take(schemas.EventRunInputClosed)
	})

	It("a run waits on its newest card, and a click on another resumes nothing", func() {
		newest := pilot.PostCard(general, run.ID)
		Expect(await(run).WaitingOnMessageID).To(Equal(newest.ID))
		right := answer(newest)
		Expect(resume(run, answer(card))).To(beBadToken("superseded"))
		Expect(resume(run, right)).To(Succeed())
	})

	It("a run can name an older card of its own, and no other message", func() {
		newest, other := pilot.PostCard(general, run.ID), runIn(schemas.RunRunning)
		for _, id := range []schemas.ID{pilot.PostCard(other.ThreadID, other.ID).ID, pilot.PostCard(general, noRun).ID, run.TriggeringMessageID, schemas.NewID()} {
			Expect(Failure(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{MessageID: id}))).To(BeInvalid("/message_id", "invalid"))
		}
		await(run, card)
		Expect(Failure(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{MessageID: newest.ID}))).To(beBadTransition())
		Expect(resume(run, answer(newest))).To(beBadToken("superseded"))
		Expect(resume(run, answer(card))).To(Succeed())
	})

	It("a card from before the last resume is not waited on by default", func() {
		asked := pilot.PostCard(general, run.ID)
		await(run)
		Expect(resume(run, answer(asked))).To(Succeed())

		Expect(await(run).WaitingOnMessageID).To(BeZero())
		Expect(resume(run, answer(card))).To(beBadToken("superseded"))
	})

	DescribeTable("a click that comes before the run waits is offered again when it does",
		func(handle func() (earlyToken string)) {
			click := Must(alex.Click(card.Components[once]))
			early := handle()
			await(run)

			Expect(resume(run, early)).To(beBadToken("superseded"))
			event := pilot.Take(schemas.EventInteractionCreated)
			Expect(event.Resource.ID).To(Equal(click.ID))
			Expect(resume(run, event.InvocationToken)).To(Succeed())
		},
		Entry("if it was not yet delivered", func() string { return start }),
		Entry("if it is held", func() string { return pilot.Take(schemas.EventInteractionCreated).InvocationToken }),
		Entry("if it was acknowledged", func() string { return consume(schemas.EventInteractionCreated).InvocationToken }),
	)

	It("an acknowledged answer comes again when its token expires unused", func() {
		await(run)
		first := answer(card)
		site.Clock.Advance(59 * time.Second)
		Expect(pilot.Poll()).To(BeEmpty())
		site.Clock.Advance(time.Second)

		second := consume(schemas.EventInteractionCreated).InvocationToken
		Expect(resume(run, first)).To(beBadToken("superseded"))
		Expect(resume(run, second)).To(Succeed())
		site.Clock.Advance(time.Minute)
		Expect(pilot.Poll()).To(BeEmpty())
	})

	It("a follow-up answers a waiting run, and disables its cards", func() {
		await(run)
		followUp := trigger()
		Expect(statesOf(card)).To(HaveEach("disabled"))
		Expect(Failure(alex.Click(card.Components[once]))).To(beConflict(schemas.CodeComponentUsed))

		token := pilot.Take(schemas.EventAgentFollowup).InvocationToken
		Expect(claimsOf(token)).NotTo(HaveKey("choice"))
		Expect(resume(run, token)).To(Succeed())
		Expect(current(followUp)).To(haveTrigger(schemas.TriggerWorking, ""))
	})

	It("a follow-up from before the question does not answer it", func() {
		trigger()
		await(run)
		Expect(resume(run, consume(schemas.EventAgentFollowup).InvocationToken)).To(beBadToken("superseded"))
		Expect(resume(run, answer(card))).To(Succeed())
	})

	It("the second answer to one question does not answer the next", func() {
		await(run)
		first := answer(card)
		trigger()
		Expect(resume(run, first)).To(Succeed())
		pilot.PostCard(general, run.ID)
		await(run)

		Expect(resume(run, consume(schemas.EventAgentFollowup).InvocationToken)).To(beBadToken("superseded"))
		site.Clock.Advance(time.Hour)
		Expect(pilot.Poll()).To(BeEmpty())
	})

	DescribeTable("a run whose card cannot be answered is told so once, and a follow-up can still resume it",
		func(reason string, ask func()) {
			ask()
			Expect(Parse[schemas.RunNoticePayload](consume(schemas.EventRunInputClosed).Payload)).
				To(Equal(schemas.RunNoticePayload{RunID: run.ID, MessageID: card.ID, Reason: reason}))
			Expect(site.As("owner").DeleteMessage(ctx, card.ID)).To(Succeed())
			Expect(pilot.Poll()).To(BeEmpty())
			Expect(runOf(run.ID)).To(beIn(schemas.RunWaitingInput, ""))

			trigger()
			Expect(resume(run, pilot.Take(schemas.EventAgentFollowup).InvocationToken)).To(Succeed())
		},
		Entry("expired", "card_expired", func() {
			await(run)
			after(24 * time.Hour)
		}),
		Entry("deleted", "card_deleted", func() {
			await(run)
			Expect(site.As("owner").DeleteMessage(ctx, card.ID)).To(Succeed())
		}),
		Entry("deleted after its click was handed over", "card_deleted", func() {
			await(run)
			token := answer(card)
			Expect(site.As("owner").DeleteMessage(ctx, card.ID)).To(Succeed())
			Expect(resume(run, token)).To(beBadToken("superseded"))
		}),
		Entry("deleted before the run waits", "card_closed", func() {
			Expect(pilot.DeleteMessage(ctx, card.ID)).To(Succeed())
			await(run)
		}),
		Entry("its click denied at delivery", "capability_missing", func() {
			await(run)
			Must(alex.Click(card.Components[once]))
			withdrawApproving()
		}),
	)

	It("a card that expires after its click, or only in part, closes nothing", func() {
		brief := button("brief")
		brief.ExpiresAt = site.Clock.In(time.Minute)
		card = pilot.PostCard(general, run.ID, brief, reusable(button("lasting")))
		await(run)
		after(time.Minute)
		Expect(pilot.Poll()).To(BeEmpty())

		Must(alex.Click(card.Components[1]))
		after(24 * time.Hour)
		Expect(statesOf(card)).To(HaveEach("expired"))
		Expect(resume(run, pilot.Take(schemas.EventInteractionCreated).InvocationToken)).To(Succeed())
	})

	It("a card that the agent opens again can close again", func() {
		card = pilot.PostCard(general, run.ID, button("go"))
		Must(update(pilot, card, 0, disable))
		await(run)
		consume(schemas.EventRunInputClosed)
		Must(update(pilot, card, 0, enable))
		after(24 * time.Hour)
		consume(schemas.EventRunInputClosed)
	})

	It("the end of a run fails the clicks and follow-ups that have not reached it", func() {
		reached := Must(alex.Click(card.Components[once]))
		consume(schemas.EventInteractionCreated)
		late, followUp := Must(alex.Click(pilot.PostCard(general, run.ID).Components[once])), trigger()
		Must(finish(run.ID, schemas.RunCompleted))

		Expect(interactionOf(reached)).To(beIn(schemas.InteractionDispatched, ""))
		Expect(interactionOf(late)).To(beIn(schemas.InteractionFailed, "run_ended"))
		Expect(current(followUp)).To(haveTrigger(schemas.TriggerFailed, "run_ended"))
		Expect(pilot.Poll()).To(BeEmpty())
	})

	DescribeTable("a click that was handed over but never acknowledged", func(end func(), state schemas.InteractionState, reason string) {
		click := Must(alex.Click(card.Components[once]))
		pilot.Take(schemas.EventInteractionCreated)
		end()
		Expect(runOf(run.ID).EndedAt).NotTo(BeZero())
		Expect(interactionOf(click)).To(beIn(state, reason))
	},
		Entry("fails when the server ends the run", func() { after(time.Hour) }, schemas.InteractionFailed, "run_ended"),
		Entry("fails when a request to cancel has overtaken it", func() {
			Must(alex.CancelRun(ctx, run.ID))
			Must(finish(run.ID, schemas.RunCancelled))
		}, schemas.InteractionFailed, "run_ended"),
		Entry("stands when the agent finishes by its own choice", func() { Must(finish(run.ID, schemas.RunCompleted)) }, schemas.InteractionDispatched, ""),
	)
})
