package cards_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

var _ = Describe("A message", func() {
	BeforeEach(setUp)

	It("follows its run in trigger_state, and readers hear of each step", func() {
		message := trigger()
		run := message.TriggeredRunID
		Expect(message).To(haveTrigger(schemas.TriggerReceived, ""))

		event := pilot.Take(schemas.EventAgentInvocation)
		Expect(Parse[schemas.InvocationPayload](event.Payload)).To(Equal(schemas.InvocationPayload{
			RunID: run, TriggerKind: schemas.TriggerKindMessage, TriggeredBy: message.Author, MessageID: message.ID,
		}))
		Expect(current(message)).To(haveTrigger(schemas.TriggerQueued, ""))
		Must(pilot.StartRun(ctx, run, Using(event.InvocationToken)))
		Expect(current(message)).To(haveTrigger(schemas.TriggerWorking, ""))
		Must(finish(run, schemas.RunCompleted))
		Expect(current(message)).To(And(haveTrigger(schemas.TriggerDone, ""), HaveField("Version", int64(4))))

		Expect(feed(schemas.EventMessageUpdated)).To(HaveLen(3))
		var states []schemas.RunState
		for _, event := range feed(schemas.EventRunStateChanged) {
			states = append(states, Parse[schemas.RunPayload](event.Payload).Run.State)
		}
		Expect(states).To(HaveExactElements(schemas.RunQueued, schemas.RunRunning, schemas.RunCompleted))
		Expect(Must(alex.ListThreadRuns(ctx, general)).Items).To(HaveExactElements(runOf(run)))
	})

	It("stays quiet when it is ordinary talk", func() {
		site.Grant(site.ID("sam"), site.ID("General"), schemas.LevelWrite)
		side := newThread()
		Expect([]schemas.Message{
			alex.Say(general, "Good morning"),
			alex.Say(general, Mention(site.ID("sam"))+" and "+Mention(schemas.NewID())),
			pilot.Say(general, Mention(pilot.ID)+Mention(site.ID("writer"))),
			site.As("sam").Say(side, "Good morning"),
		}).To(HaveEach(And(haveTrigger("", ""), HaveField("TriggeredRunID", BeZero()))))
		Expect(site.Count(`runs`)).To(BeZero())
		Expect(site.Audit("agent.invoke")).To(BeEmpty())

		By("going to the operator where no mention is needed")
		Expect(runOf(alex.Say(side, "Good morning").TriggeredRunID).AgentID).To(Equal(pilot.ID))
	})

	It("is stored with the reason when it may not trigger, and the denial is audited", func() {
		writer := site.ID("writer")
		site.Grant(site.ID("sam"), site.ID("General"), schemas.LevelWrite)
		site.Grant(alex.ID, site.ID("Tools"), schemas.LevelTrigger)

		Expect(current(site.As("sam").Say(general, Mention(pilot.ID)))).To(haveTrigger(schemas.TriggerFailed, "no_trigger_right"))
		Expect(alex.Say(general, Mention(pilot.ID)+Mention(writer))).To(haveTrigger(schemas.TriggerFailed, "multiple_agents_mentioned"))
		Expect(alex.Say(general, Mention(writer))).To(haveTrigger(schemas.TriggerFailed, "agent_not_reachable"))
		Expect(alex.Say(site.Thread("Tools"), Mention(site.ID("runner")))).To(haveTrigger(schemas.TriggerFailed, "tool_class_owner_only"))

		Expect(site.Count(`runs`)).To(BeZero())
		Expect(site.Audit("agent.invoke")).To(HaveExactElements(
			beDenial("tool_class_owner_only"), beDenial("agent_not_reachable"), beDenial("multiple_agents_mentioned"), beDenial("level_insufficient")))
		Expect(alex.Say(general, Mention(pilot.ID)+Mention(pilot.ID))).To(haveTrigger(schemas.TriggerReceived, ""))
	})

	It("reaches a guest, who then has the thread to itself, even if a site drops that rule", func() {
		inviteWriter()
		run, _ := StartRun(alex, site.As("writer"), general)
		Expect(run.AgentID).To(Equal(site.ID("writer")))
		Expect(trigger()).To(haveTrigger(schemas.TriggerFailed, "run_active_other_agent"))

		site.Apply(engine.Folder{engine.ManifestFile: "extends: builtin\ndisable: [{id: one-agent-per-thread, reason: For a test}]\n"})
		Expect(trigger()).To(haveTrigger(schemas.TriggerFailed, "run_active_other_agent"))
		Expect(site.As("writer").Poll()).To(BeEmpty())
	})

	It("follows up on the agent's active run, and ends with it", func() {
		run, _ := StartRun(alex, pilot, general)
		card := pilot.PostCard(general, run.ID)
		followUp := site.As("owner").Say(general, Mention(pilot.ID)+" one more thing")
		Expect(followUp).To(And(haveTrigger(schemas.TriggerReceived, ""), HaveField("TriggeredRunID", run.ID)))

		event := pilot.Take(schemas.EventAgentFollowup)
		Expect(Parse[schemas.InvocationPayload](event.Payload)).To(And(HaveField("MessageID", followUp.ID), HaveField("TriggeredBy.Handle", "owner")))
		Expect(claimsOf(event.InvocationToken)).To(HaveKeyWithValue("sub", site.ID("owner").String()))
		Expect(statesOf(card)).To(HaveEach("active"))

		Must(finish(run.ID, schemas.RunCompleted))
		Expect(current(followUp)).To(haveTrigger(schemas.TriggerDone, ""))
		Expect(trigger().TriggeredRunID).NotTo(Equal(run.ID))
	})
})
