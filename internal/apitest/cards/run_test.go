package cards_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// runIn returns a run of Alex and Pilot in a thread of its own, brought into a state.
func runIn(state schemas.RunState) schemas.Run {
	GinkgoHelper()
	thread := newThread()
	if state == schemas.RunQueued {
		run := runOf(alex.Say(thread, "Please").TriggeredRunID)
		pilot.Take(schemas.EventAgentInvocation)
		return run
	}
	run, _ := StartRun(alex, pilot, thread)
	switch state {
	case schemas.RunRunning:
		return run
	case schemas.RunWaitingInput:
		return await(run)
	}
	return Must(finish(run.ID, state))
}

func triggerOf(run schemas.Run) schemas.Message {
	return current(schemas.Message{ID: run.TriggeringMessageID})
}

// after moves the clock on, and does the jobs that are then due.
func after(d time.Duration) {
	GinkgoHelper()
	site.Clock.Advance(d)
	site.RunJobs()
}

var _ = Describe("The states of a run", Ordered, ContinueOnFailure, func() {
	BeforeAll(setUp)

	const (
		queued, running, waiting     = schemas.RunQueued, schemas.RunRunning, schemas.RunWaitingInput
		completed, failed, cancelled = schemas.RunCompleted, schemas.RunFailed, schemas.RunCancelled

		refused schemas.RunState = ""
	)

	DescribeTable("lead where await-input, each finish, and cancel may take them",
		func(from schemas.RunState, to ...schemas.RunState) {
			for i, step := range []func(schemas.ID) (schemas.Run, error){
				func(id schemas.ID) (schemas.Run, error) { return pilot.AwaitRunInput(ctx, id, schemas.RunAwait{}) },
				func(id schemas.ID) (schemas.Run, error) { return finish(id, completed) },
				func(id schemas.ID) (schemas.Run, error) { return finish(id, failed) },
				func(id schemas.ID) (schemas.Run, error) { return finish(id, cancelled) },
				func(id schemas.ID) (schemas.Run, error) { return alex.CancelRun(ctx, id) },
			} {
				before := runIn(from)
				moved, err := step(before.ID)
				if to[i] == refused {
					Expect(err).To(beBadTransition(), "step %d", i)
					Expect(runOf(before.ID)).To(Equal(before))
					continue
				}
				Expect(Must(moved, err)).To(And(HaveField("State", to[i]), Equal(runOf(before.ID))), "step %d", i)
				changesNothing(func() { Expect(step(before.ID)).To(Equal(moved)) })
				if !moved.CancelRequestedAt.IsZero() {
					consume(schemas.EventRunCancelRequested)
				}
			}
		},
		Entry("from queued", queued, refused, refused, failed, cancelled, cancelled),
		Entry("from running", running, waiting, completed, failed, cancelled, running),
		Entry("from waiting_input", waiting, waiting, refused, failed, cancelled, waiting),
		Entry("from completed", completed, refused, completed, refused, refused, refused),
		Entry("from failed", failed, refused, refused, failed, refused, refused),
		Entry("from cancelled", cancelled, refused, refused, refused, cancelled, cancelled),
	)

	It("are moved by the run's agent alone, and cancelled by its starter or a manager", func() {
		run := runIn(running)
		site.Grant(site.ID("robin"), site.ID("General"), schemas.LevelTrigger)
		changesNothing(func() {
			Expect(Failure(site.As("writer").FinishRun(ctx, run.ID, schemas.RunFinish{State: failed}))).To(beNotFound())
			Expect(Failure(alex.FinishRun(ctx, run.ID, schemas.RunFinish{State: failed}))).To(beForbidden("subject_kind_not_allowed"))
			Expect(Failure(alex.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))).To(beForbidden("subject_kind_not_allowed"))
			Expect(Failure(site.As("robin").CancelRun(ctx, run.ID))).To(HaveField("Code", schemas.CodeForbidden))
			Expect(Failure(finish(run.ID, running))).To(BeInvalid("/state", "invalid"))
			Expect(Failure(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: failed, Summary: "\x00"}))).To(BeInvalid("/summary", "invalid_characters"))
		})
		Must(site.As("owner").CancelRun(ctx, run.ID))
		Expect(site.Audit("run.cancel")[0]).To(And(HaveField("Decision", schemas.DecisionAllow), HaveField("Details.RunID", run.ID)))
	})
})

var _ = Describe("The end of a run", func() {
	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
	})

	DescribeTable("comes at its timeout, and not a moment sooner",
		func(state schemas.RunState, limit time.Duration, reason string) {
			run := runIn(state)
			after(limit - time.Millisecond)
			Expect(runOf(run.ID)).To(Equal(run))
			after(time.Millisecond)
			Expect(runOf(run.ID)).To(beIn(schemas.RunFailed, reason))
			Expect(triggerOf(run)).To(haveTrigger(schemas.TriggerFailed, reason))
			Expect(pilot.Poll()).To(BeEmpty())
			Expect(site.Count(`jobs WHERE subject_id = $1`, run.ID)).To(BeZero())
		},
		Entry("queued", schemas.RunQueued, time.Hour, "agent_unavailable"),
		Entry("waiting", schemas.RunWaitingInput, 48*time.Hour, "input_timeout"),
		Entry("running", schemas.RunRunning, 15*time.Minute, "stale"),
	)

	It("needs no worker to keep an overdue run from being handed over or resumed", func() {
		queued := alex.Say(site.Thread("Escalations"), Mention(pilot.ID)).TriggeredRunID
		site.Clock.Advance(time.Hour)
		Expect(pilot.Poll()).To(BeEmpty())
		Expect(runOf(queued)).To(beIn(schemas.RunFailed, "agent_unavailable"))

		waiting, _ := AskApproval(alex, pilot, general)
		site.Clock.Advance(48*time.Hour - time.Second)
		alex.Say(general, Mention(pilot.ID)+" go on")
		token := pilot.Take(schemas.EventAgentFollowup).InvocationToken
		site.Clock.Advance(time.Second)
		Expect(Failure(pilot.ResumeRun(ctx, waiting.ID, Using(token)))).To(BeProblem(http.StatusConflict, schemas.CodeInvalidStateTransition))
		Expect(runOf(waiting.ID)).To(beIn(schemas.RunFailed, "input_timeout"))
	})

	It("is put off by the agent's heartbeats and calls, while it runs", func() {
		run, token := StartRun(alex, pilot, general)
		forgotten, queued := runIn(schemas.RunRunning), runIn(schemas.RunQueued)
		beat := schemas.Heartbeat{RunIDs: []schemas.ID{run.ID, queued.ID}}
		for _, sign := range []func(){
			func() { Expect(pilot.Heartbeat(ctx, beat)).To(Succeed()) },
			func() { Must(pilot.GetRun(ctx, run.ID)) },
			func() { Must(pilot.StartRun(ctx, run.ID, Using(token))) },
			func() { pilot.PostCard(general, run.ID) },
			func() { Expect(pilot.Heartbeat(ctx, beat)).To(Succeed()) },
		} {
			after(14 * time.Minute)
			sign()
		}
		Expect(runOf(run.ID).State).To(Equal(schemas.RunRunning))
		Expect(runOf(forgotten.ID)).To(beIn(schemas.RunFailed, "stale"))
		Expect(runOf(queued.ID)).To(beIn(schemas.RunFailed, "agent_unavailable"))

		after(14 * time.Minute)
		Expect(site.As("writer").Heartbeat(ctx, beat)).To(Succeed())
		after(time.Minute)
		Expect(runOf(run.ID)).To(beIn(schemas.RunFailed, "stale"))
	})

	It("follows a request to cancel after the grace period, and a late agent still hears of it", func() {
		run := runIn(schemas.RunRunning)
		Must(alex.CancelRun(ctx, run.ID))
		Expect(Failure(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))).To(beBadTransition())
		after(30*time.Second - time.Millisecond)
		Expect(Must(alex.CancelRun(ctx, run.ID)).State).To(Equal(schemas.RunRunning))
		after(time.Millisecond)

		Expect(runOf(run.ID)).To(beIn(schemas.RunCancelled, "cancel_timeout"))
		Expect(triggerOf(run)).To(haveTrigger(schemas.TriggerCancelled, "cancel_timeout"))
		consume(schemas.EventRunCancelRequested)
		after(time.Hour)
		Expect(pilot.Poll()).To(BeEmpty())
	})

	DescribeTable("disables the run's open components, with one event a card, and no others",
		func(end func(run schemas.ID)) {
			elsewhere := runIn(schemas.RunRunning)
			others := []schemas.Message{pilot.PostCard(elsewhere.ThreadID, elsewhere.ID), pilot.PostCard(general, noRun)}
			run := site.As("owner").Say(general, Mention(pilot.ID)).TriggeredRunID
			cards := []schemas.Message{pilot.PostCard(general, run), pilot.PostCard(general, run, reusable(ticket))}

			end(run)

			Expect(runOf(run).EndedAt).NotTo(BeZero())
			for _, card := range cards {
				Expect(statesOf(card)).To(HaveEach("disabled"))
				Expect(site.Count(`events WHERE message_id = $1 AND envelope ->> 'type' = 'message.updated'`, card.ID)).To(Equal(1))
			}
			for _, card := range others {
				Expect(current(card)).To(Equal(card))
			}
		},
		Entry("when it completes", func(run schemas.ID) {
			Must(pilot.StartRun(ctx, run, Using(pilot.Take(schemas.EventAgentInvocation).InvocationToken)))
			Must(finish(run, schemas.RunCompleted))
		}),
		Entry("when it is cancelled", func(run schemas.ID) {
			Must(pilot.StartRun(ctx, run, Using(pilot.Take(schemas.EventAgentInvocation).InvocationToken)))
			Must(site.As("owner").CancelRun(ctx, run))
			after(30 * time.Second)
		}),
		Entry("when its delivery is denied", func(run schemas.ID) {
			site.Apply(Overlay(`@id("closed") @reason("closed") forbid (principal, action == Action::"agent.invoke", resource) when { principal is User && principal.owner };`))
			Expect(pilot.Poll()).To(BeEmpty())
			Expect(runOf(run)).To(beIn(schemas.RunFailed, "closed"))
		}),
	)

	DescribeTable("is asked of the agent, and the open question withdrawn at once",
		func(cause func(owner *Actor, run schemas.Run)) {
			run, card := AskApproval(alex, pilot, general)
			open := pilot.PostCard(general, run.ID)
			Must(alex.Click(card.Components[once]))
			held := pilot.Take(schemas.EventInteractionCreated)

			cause(site.As("owner"), run)

			Expect(runOf(run.ID)).To(And(HaveField("State", schemas.RunWaitingInput), HaveField("CancelRequestedAt", Not(BeZero()))))
			Expect(statesOf(open)).To(HaveEach("disabled"))
			Expect(Parse[schemas.RunNoticePayload](pilot.Take(schemas.EventRunCancelRequested).Payload).RunID).To(Equal(run.ID))
			Expect(resume(run, held.InvocationToken)).To(beBadTransition())
			Expect(Failure(pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))).To(beBadTransition())
			Must(finish(run.ID, schemas.RunCancelled))
			Expect(triggerOf(run).TriggerState).To(Equal(schemas.TriggerCancelled))
			after(time.Minute)
			Expect(pilot.Poll()).To(BeEmpty())
		},
		Entry("when its starter cancels", func(_ *Actor, run schemas.Run) { Must(alex.CancelRun(ctx, run.ID)) }),
		Entry("when its starter loses trigger", func(*Actor, schemas.Run) { site.RevokeAll(alex.ID) }),
		Entry("when its starter is disabled", func(owner *Actor, _ schemas.Run) { Must(owner.DisableUser(ctx, alex.ID, because)) }),
		Entry("when its agent was disabled", func(owner *Actor, _ schemas.Run) {
			Must(owner.DisableAgent(ctx, pilot.ID, because))
			Must(owner.EnableAgent(ctx, pilot.ID, because))
			pilot = site.SignIn(pilot.ID)
		}),
		Entry("when its channel becomes read-only", func(owner *Actor, _ schemas.Run) {
			Must(owner.SetChannelReadOnly(ctx, site.ID("General"), schemas.ReadOnlyUpdate{ReadOnly: true, Reason: because.Reason}))
		}),
		Entry("when its space is archived", func(owner *Actor, _ schemas.Run) { Must(owner.ArchiveSpace(ctx, site.ID("Support"), because)) }),
	)

	It("comes through a real worker too, for every timeout and for a card's expiry", func() {
		queued, running, cancelled := runIn(schemas.RunQueued), runIn(schemas.RunRunning), runIn(schemas.RunRunning)
		waiting, card := AskApproval(alex, pilot, general)
		Must(alex.CancelRun(ctx, cancelled.ID))
		site.StartWorker()
		const patience = 20 * time.Second

		site.Clock.Advance(24 * time.Hour)
		Eventually(statesOf, patience).WithArguments(card).Should(HaveEach("expired"))
		Eventually(runOf, patience).WithArguments(queued.ID).Should(beIn(schemas.RunFailed, "agent_unavailable"))
		Eventually(runOf, patience).WithArguments(running.ID).Should(beIn(schemas.RunFailed, "stale"))
		Eventually(runOf, patience).WithArguments(cancelled.ID).Should(beIn(schemas.RunCancelled, "cancel_timeout"))
		Expect(pilot.Poll()).To(ContainElement(HaveField("Type", schemas.EventRunInputClosed)))

		site.Clock.Advance(24 * time.Hour)
		Eventually(runOf, patience).WithArguments(waiting.ID).Should(beIn(schemas.RunFailed, "input_timeout"))
	})
})
