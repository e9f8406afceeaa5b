package cards_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store/threads"
)

var _ = Describe("An agent's lease", func() {
	var first, second schemas.AgentLease
	renew := func(lease schemas.AgentLease) error { return pilot.Heartbeat(ctx, schemas.Heartbeat{Lease: &lease}) }
	beHeld := BeProblem(http.StatusConflict, schemas.CodeConflict, "lease_held")
	BeforeEach(func() {
		setUp()
		site.Clock.Stop()
		first, second = schemas.AgentLease{ProcessID: schemas.NewID(), Seconds: 15}, schemas.AgentLease{ProcessID: schemas.NewID(), Seconds: 15}
		Expect(renew(first)).To(Succeed())
	})

	It("keeps a second process out until it lapses or is given up", func() {
		run := runIn(schemas.RunRunning)
		site.Clock.Advance(15*time.Second - time.Millisecond)
		changesNothing(func() { Expect(renew(second)).To(beHeld) })
		Expect(site.As("writer").Heartbeat(ctx, schemas.Heartbeat{Lease: &second})).To(Succeed())

		By("letting a holder that was late go on")
		site.Clock.Advance(time.Minute)
		Expect(renew(first)).To(Succeed())
		Expect(runOf(run.ID)).To(Equal(run))
		Expect(renew(second)).To(beHeld)

		first.Seconds = 0
		Expect(renew(first)).To(Succeed())
		Expect(renew(second)).To(Succeed())
		Expect(renew(first)).To(beHeld)
		Expect(renew(schemas.AgentLease{Seconds: 1})).To(BeInvalid("/lease/process_id", "invalid_format"))
	})

	It("ends what the last holder left, with its cards and clicks", func() {
		running, cancelled := runIn(schemas.RunRunning), runIn(schemas.RunRunning)
		Must(alex.CancelRun(ctx, cancelled.ID))
		consume(schemas.EventRunCancelRequested)
		waiting, card := AskApproval(alex, pilot, general)
		answered, clicked := AskApproval(alex, pilot, newThread())
		click := Must(alex.Click(clicked.Components[once]))
		consume(schemas.EventInteractionCreated)
		queued := runIn(schemas.RunQueued)

		site.Clock.Advance(15 * time.Second)
		Expect(renew(second)).To(Succeed())

		for _, run := range []schemas.Run{running, waiting, answered} {
			Expect(runOf(run.ID)).To(beIn(schemas.RunFailed, "agent_restarted"))
		}
		Expect(runOf(cancelled.ID)).To(beIn(schemas.RunCancelled, "cancelled_by_user"))
		Expect(runOf(queued.ID)).To(Equal(queued))
		Expect(statesOf(card)).To(HaveEach("disabled"))
		Expect(interactionOf(click)).To(beIn(schemas.InteractionFailed, "run_ended"))
	})

	It("leaves the waiting runs to a process that can continue them", func() {
		running, waiting := runIn(schemas.RunRunning), runIn(schemas.RunWaitingInput)
		site.Clock.Advance(15 * time.Second)
		second.KeepWaitingRuns = true
		Expect(renew(second)).To(Succeed())
		Expect(runOf(running.ID)).To(beIn(schemas.RunFailed, "agent_restarted"))
		Expect(runOf(waiting.ID)).To(Equal(waiting))
	})
})

var _ = Describe("An outage of the API", func() {
	It("does not count against a running run", func() {
		setUpWith(func(s *settings.Settings) { s.Run.OrphanTimeout = time.Minute })
		site.Clock.Stop()
		up := func(d time.Duration) {
			for range d / (5 * time.Second) {
				Expect(threads.RecordUptime(ctx, site.Store.DB)).To(Succeed())
				after(5 * time.Second)
			}
		}
		healthy, silent := runIn(schemas.RunRunning), runIn(schemas.RunRunning)
		up(50 * time.Second)
		after(time.Hour) // only a worker is up
		up(55 * time.Second)
		Expect(runOf(silent.ID)).To(Equal(silent))
		Expect(pilot.Heartbeat(ctx, schemas.Heartbeat{RunIDs: []schemas.ID{healthy.ID}})).To(Succeed())
		up(15 * time.Second)
		Expect(runOf(silent.ID)).To(beIn(schemas.RunFailed, "stale"))
		Expect(runOf(healthy.ID)).To(Equal(healthy))
	})
})

var _ = Describe("An agent's rate of messages", func() {
	It("is counted for each run in that run's thread, and otherwise for the agent", func() {
		setUpWith(func(s *settings.Settings) {
			s.RateLimit.Enabled, s.RateLimit.RL.Message = true, settings.Rate{PerMinute: 1, Burst: 2}
		})
		escalations := site.Thread("Escalations")
		_, one := StartRun(alex, pilot, general)
		_, other := StartRun(alex, pilot, escalations)
		say := func(token string, thread schemas.ID) error {
			return Failure(pilot.CreateMessage(ctx, thread, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hello"}, client.ActingFor(token)))
		}
		for _, c := range []struct {
			token  string
			thread schemas.ID
		}{{one, general}, {other, escalations}, {one, escalations}} {
			Expect(say(c.token, c.thread)).To(Succeed())
			Expect(say(c.token, c.thread)).To(Succeed())
			Expect(say(c.token, c.thread)).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
		}
		Expect(say(other, general)).To(BeProblem(http.StatusTooManyRequests, schemas.CodeRateLimited))
	})
})
