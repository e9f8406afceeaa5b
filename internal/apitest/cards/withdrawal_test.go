package cards_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var _ = Describe("Taking something back", func() {
	BeforeEach(setUp)

	It("signs no more approvals for a run that was asked to cancel", func() {
		run, card := AskApproval(alex, pilot, general)
		Must(alex.Click(card.Components[once]))
		token := pilot.Take(schemas.EventInteractionCreated).InvocationToken
		Expect(claimsOf(token)).To(HaveKeyWithValue("choice", "once"))

		Must(alex.CancelRun(ctx, run.ID))
		Expect(claimsOf(Must(renew(run.ID, token)).InvocationToken)).NotTo(HaveKey("choice"))
		site.Clock.Advance(site.Store.Settings.Agent.AckTimeout)
		again := pilot.Poll()[0]
		Expect(again.Type).To(Equal(schemas.EventInteractionCreated))
		Expect(claimsOf(again.InvocationToken)).NotTo(HaveKey("choice"))
	})

	It("starts no run for a message that is deleted first", func() {
		message := trigger()
		Expect(alex.DeleteMessage(ctx, message.ID, client.IfMatch(9))).To(BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict))
		Expect(alex.DeleteMessage(ctx, message.ID)).To(Succeed())
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(runOf(message.TriggeredRunID)).To(beIn(schemas.RunCancelled, "message_deleted"))
		Expect(current(message)).To(haveTrigger(schemas.TriggerCancelled, "message_deleted"))
	})

	It("resumes no run with a follow-up that is deleted first", func() {
		run, _ := AskApproval(alex, pilot, general)
		followUp := alex.Say(general, Mention(pilot.ID)+" go on")
		token := pilot.Take(schemas.EventAgentFollowup).InvocationToken
		Expect(alex.DeleteMessage(ctx, followUp.ID)).To(Succeed())
		Expect(resume(run, token)).To(beBadToken("superseded"))
		pilot.Take(schemas.EventRunInputClosed)
	})

	It("cancels the old operator's run in a main thread that changed hands before the reassignment", func() {
		run, _ := AskApproval(alex, pilot, general)
		change := schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: site.ID("writer"), Reason: because.Reason}
		Must(site.As("owner").SetChannelOperator(ctx, site.ID("General"), change))
		Expect(runOf(run.ID).CancelRequestedAt).To(BeZero())
		change.ReassignThreads = true
		Must(site.As("owner").SetChannelOperator(ctx, site.ID("General"), change))
		Expect(runOf(run.ID)).To(beIn(schemas.RunWaitingInput, "operator_changed"))
	})

	It("tells a former operator nothing of a channel's settings", func() {
		owner := site.As("owner")
		Must(owner.PutChannelBehavior(ctx, site.ID("General"), schemas.ChannelBehaviorUpdate{Prompt: "Be brief."}))
		Must(owner.SetChannelOperator(ctx, site.ID("General"), schemas.OperatorUpdate{Mode: schemas.OperatorNone, Reason: because.Reason}))
		Expect(pilot.Poll()).To(BeEmpty())
	})
})

var _ = It("keeps the events of the largest card within their limit, also after a click", func() {
	const limit = 2048
	setUpWith(func(s *settings.Settings) { s.Sync.EventPayloadMaxBytes = limit })
	var posted Answer
	for size := limit; posted.Status != http.StatusCreated; size -= 16 {
		posted = post(pilot, cardOf(noRun, component("big", schemas.ComponentButton, `{"value":"v","label":"`+strings.Repeat("x", size)+`"}`)))
	}
	Must(alex.Click(Parse[schemas.Message](posted.Body).Components[0]))
	Expect(feed(schemas.EventMessageUpdated)).To(HaveExactElements(WithTransform(func(e schemas.Event) int { return len(e.Payload) }, BeNumerically("<=", limit))))
})
