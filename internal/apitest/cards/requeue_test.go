package cards_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

var _ = Describe("Follow-ups that a run did not serve", func() {
	var run schemas.Run
	var sam *Actor
	BeforeEach(func() {
		setUpWith(func(s *settings.Settings) { s.Run.MaxRequeuedMessages = 2 })
		sam = site.As("sam")
		site.Grant(sam.ID, site.ID("Support"), schemas.LevelTrigger)
		run, _ = StartRun(alex, pilot, general)
	})
	request := func(who *Actor) schemas.Message { return who.Say(general, Mention(pilot.ID)+" and this") }
	requeue := func(state schemas.RunState, served ...schemas.ID) {
		Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: state, RequeueFollowups: true, ServedMessageIDs: served}))
	}

	It("open the next run, as the first sender's own", func() {
		served := request(alex)
		consume(schemas.EventAgentFollowup)
		deleted := request(alex)
		Expect(alex.DeleteMessage(ctx, deleted.ID)).To(Succeed())
		first := request(sam)
		consume(schemas.EventAgentFollowup)
		second, third := request(alex), request(alex)

		requeue(schemas.RunCompleted, served.ID)
		changesNothing(func() { requeue(schemas.RunCompleted) })

		next := runOf(current(first).TriggeredRunID)
		Expect(next).To(And(HaveField("State", schemas.RunQueued), HaveField("TriggeredBy", sam.ID), HaveField("TriggeringMessageID", first.ID)))
		Expect(triggerOf(run)).To(haveTrigger(schemas.TriggerDone, ""))
		Expect(current(served)).To(haveTrigger(schemas.TriggerDone, ""))
		Expect(current(second)).To(And(haveTrigger(schemas.TriggerReceived, ""), HaveField("TriggeredRunID", next.ID)))
		Expect(current(third)).To(haveTrigger(schemas.TriggerFailed, "too_many_waiting"))

		events := pilot.Poll()
		Expect(events).To(HaveExactElements(HaveField("Type", schemas.EventAgentInvocation), HaveField("Type", schemas.EventAgentFollowup)))
		Expect(Parse[schemas.InvocationPayload](events[0].Payload)).To(And(HaveField("MessageID", first.ID), HaveField("TriggeredBy.ID", sam.ID)))
		Must(pilot.StartRun(ctx, next.ID, Using(events[0].InvocationToken)))
		run = next
		requeue(schemas.RunFailed)
		Expect(current(first).TriggerState).To(Equal(schemas.TriggerFailed))
		Expect(runOf(current(second).TriggeredRunID)).To(And(HaveField("State", schemas.RunQueued), HaveField("TriggeredBy", alex.ID)))
	})

	It("fail if their sender has lost the right by then", func() {
		message := request(sam)
		consume(schemas.EventAgentFollowup)
		site.RevokeAll(sam.ID)
		requeue(schemas.RunCompleted)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(current(message)).To(haveTrigger(schemas.TriggerFailed, "access_revoked"))
	})

	It("end with a run that was cancelled", func() {
		message := request(sam)
		consume(schemas.EventAgentFollowup)
		Must(alex.CancelRun(ctx, run.ID))
		requeue(schemas.RunCancelled)
		Expect(current(message)).To(And(haveTrigger(schemas.TriggerCancelled, "cancelled_by_user"), HaveField("TriggeredRunID", run.ID)))
	})
})

var _ = Describe("A run whose card has closed", func() {
	BeforeEach(setUp)

	It("can wait for a new one, which no earlier answer resumes", func() {
		run, _ := AskApproval(alex, pilot, general)
		after(24 * time.Hour)
		consume(schemas.EventRunInputClosed)
		trigger()
		early := consume(schemas.EventAgentFollowup)

		card := pilot.PostCard(general, run.ID)
		Expect(await(run, card).WaitingOnMessageID).To(Equal(card.ID))
		Expect(resume(run, early.InvocationToken)).To(beBadToken("superseded"))

		By("hearing when that one closes too")
		after(24*time.Hour - time.Minute)
		Expect(pilot.DeleteMessage(ctx, card.ID)).To(Succeed())
		Expect(Parse[schemas.RunNoticePayload](consume(schemas.EventRunInputClosed).Payload).MessageID).To(Equal(card.ID))

		card = pilot.PostCard(general, run.ID)
		await(run, card)
		Must(alex.Click(card.Components[once]))
		Expect(resume(run, pilot.Take(schemas.EventInteractionCreated).InvocationToken)).To(Succeed())
	})
})
