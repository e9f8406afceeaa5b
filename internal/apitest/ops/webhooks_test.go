package ops_test

import (
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/threads"
)

var _ = Describe("A webhook", func() {
	var (
		site        *Site
		alex, pilot *Actor
		thread      schemas.ID
	)
	start := func(configure ...func(*settings.Settings)) {
		site = New(append(configure, allowLoopback)...)
		site.Clock.Stop()
		alex, pilot, thread = site.As("alex"), site.As("pilot"), site.Thread("General")
	}
	hook := func() *receiver {
		site.StartWorker()
		return receive(site, pilot.ID)
	}
	attempts := func(n int) func(*settings.Settings) { return func(s *settings.Settings) { s.Webhook.MaxAttempts = n } }
	trigger := func() schemas.ID { return alex.Say(thread, Mention(pilot.ID)+" please").TriggeredRunID }
	runEnds := func(run schemas.ID, reason string) {
		GinkgoHelper()
		Eventually(func() schemas.Run { return Must(site.As("owner").GetRun(ctx, run)) }).
			Should(And(HaveField("State", schemas.RunFailed), HaveField("StateReason", reason)))
	}

	It("carries a run from its trigger through an approval, signed, and leaves the inbox empty", func() {
		start()
		r, run := hook(), trigger()
		Must(pilot.StartRun(ctx, run, Using(r.next(schemas.EventAgentInvocation).answer(200).InvocationToken)))
		card := pilot.PostCard(thread, run)
		Must(pilot.AwaitRunInput(ctx, run, schemas.RunAwait{}))
		Must(alex.Click(card.Components[0]))
		click := r.next(schemas.EventInteractionCreated)
		Expect(pilot.Poll()).To(BeEmpty())
		var inRedis []string
		for _, key := range Must(site.Redis.Keys(ctx, "asynq:{webhooks}:t:*").Result()) {
			inRedis = append(inRedis, site.Redis.HGet(ctx, key, "msg").Val())
		}
		Expect(inRedis).To(And(ContainElement(ContainSubstring(click.ID.String())), HaveEach(Not(MatchRegexp(secretPath+"|whsec_|payload|eyJ")))))
		// An agent may use the token before it answers, and whatever it answers then, the event is done.
		Must(pilot.ResumeRun(ctx, run, Using(click.InvocationToken)))
		click.answer(500)
		awaitAttempts(site)
		Expect(site.Count("deliveries WHERE due_at IS NOT NULL AND run_id = $1", run)).To(BeZero())
	})

	It("is tried again with backoff and a new token, keeps its thread's events in order, and lets a cancel overtake", func() {
		start()
		run, _ := StartRun(alex, pilot, thread)
		r := hook()
		trigger()
		trigger()
		first := r.next(schemas.EventAgentFollowup).answer(503)
		for _, wait := range []time.Duration{time.Second, 2 * time.Second} {
			awaitAttempts(site)
			site.Clock.Advance(wait * 3 / 4)
			nothingDue(site)
			site.Clock.Advance(wait / 2)
			again := r.next(schemas.EventAgentFollowup).answer(503)
			Expect(again.ID).To(Equal(first.ID))
			Expect(again.InvocationToken).NotTo(Equal(first.InvocationToken))
		}
		awaitAttempts(site)
		site.Clock.Advance(5 * time.Second)
		hanging := r.next(schemas.EventAgentFollowup)
		Must(alex.CancelRun(ctx, run.ID))
		r.next(schemas.EventRunCancelRequested).answer(200)
		hanging.answer(204)
		Expect(r.next(schemas.EventAgentFollowup).Seq).To(BeNumerically(">", first.Seq))
	})

	It("decides the person's right again before a retry", func() {
		start()
		r, run := hook(), trigger()
		r.next(schemas.EventAgentInvocation).answer(500)
		awaitAttempts(site)
		site.Apply(Overlay(`@id("closed") @reason("closed") forbid (principal, action == Action::"agent.invoke", resource);`))
		site.Clock.Advance(2 * time.Second)
		runEnds(run, "closed")
		Expect(r.arrivals).To(BeEmpty())
		Expect(site.Audit("agent.invoke")).To(ContainElement(HaveField("Details.Stage", BeEquivalentTo("delivery"))))
	})

	It("fails the run after the last attempt, and does not count a token that expired unused", func() {
		start(attempts(2))
		r, run := hook(), trigger()
		for _, status := range []int{200, 200, 500, 200, 500} {
			r.next(schemas.EventAgentInvocation).answer(status)
			awaitAttempts(site)
			Expect(Must(alex.GetRun(ctx, run)).State).To(Equal(schemas.RunQueued))
			site.Clock.Advance(61 * time.Second)
		}
		r.next(schemas.EventAgentInvocation).answer(500)
		runEnds(run, "delivery_failed")
	})

	It("shows a final failure on the click and on the follow-up, and tells the waiting agent", func() {
		start(attempts(1))
		_, card := AskApproval(alex, pilot, thread)
		r := hook()
		click := Must(alex.Click(card.Components[0]))
		r.next(schemas.EventInteractionCreated).answer(500)
		r.next(schemas.EventRunInputClosed).answer(200)
		Expect(alex.GetInteraction(ctx, click.ID)).To(And(HaveField("State", schemas.InteractionFailed), HaveField("StateReason", "delivery_failed")))

		followup := alex.Say(thread, Mention(pilot.ID)+" go on")
		r.next(schemas.EventAgentFollowup).answer(500)
		awaitAttempts(site)
		Expect(alex.GetMessage(ctx, followup.ID)).To(And(HaveField("TriggerState", schemas.TriggerFailed), HaveField("TriggerStateReason", "delivery_failed")))
	})

	It("does not pass off a click or a follow-up as delivered when the run ends between attempts", func() {
		start()
		for _, kind := range []schemas.EventType{schemas.EventInteractionCreated, schemas.EventAgentFollowup} {
			run, _ := StartRun(alex, pilot, thread)
			r := hook()
			if kind == schemas.EventAgentFollowup {
				trigger()
			} else {
				Must(alex.Click(pilot.PostCard(thread, run.ID).Components[0]))
			}
			r.next(kind).answer(500)
			awaitAttempts(site)
			Must(pilot.FinishRun(ctx, run.ID, schemas.RunFinish{State: schemas.RunCompleted}))
			Expect(site.As("owner").DeleteWebhook(ctx, pilot.ID)).To(Succeed())
		}
		Expect(site.Count("interactions WHERE state = 'failed' AND state_reason = 'run_ended'")).To(Equal(1))
		Expect(site.Count("messages WHERE trigger_state = 'failed' AND trigger_state_reason = 'run_ended'")).To(Equal(1))
	})

	It("sends nothing to a host whose certificate it does not trust", func() {
		start(attempts(1))
		impostor := httptest.NewUnstartedServer(http.NotFoundHandler())
		impostor.Config.ErrorLog = log.New(GinkgoWriter, "", 0)
		impostor.StartTLS()
		DeferCleanup(impostor.Close)
		Must(site.As("owner").PutWebhook(ctx, pilot.ID, schemas.WebhookUpdate{URL: impostor.URL}))
		site.StartWorker()
		runEnds(trigger(), "delivery_failed")
		Expect(string(site.Log.Contents())).To(ContainSubstring(`"outcome":"bad_certificate"`))
	})

	It("follows no redirect", func() {
		start(attempts(1))
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			defer GinkgoRecover()
			Fail("the redirect was followed")
		}))
		DeferCleanup(elsewhere.Close)
		r, run := hook(), trigger()
		r.next(schemas.EventAgentInvocation).respond <- http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP
		runEnds(run, "delivery_failed")
	})

	It("stops reading an endless answer", func() {
		start(func(s *settings.Settings) { s.Webhook.Timeout = time.Hour })
		r := hook()
		trigger()
		r.next(schemas.EventAgentInvocation).respond <- func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 4096))
			}
		}
		waitFor(site, 1, "deliveries WHERE state = 'acknowledged'")
	})

	It("gives up on an agent that hangs, and keeps the URL out of the log", func() {
		start(attempts(1), func(s *settings.Settings) { s.Webhook.Timeout = 100 * time.Millisecond })
		hook()
		runEnds(trigger(), "delivery_failed")
		Expect(string(site.Log.Contents())).To(And(ContainSubstring(`"outcome":"timed_out"`), Not(ContainSubstring(secretPath))))
	})

	It("checks the allow-list again at each attempt", func() {
		start(attempts(1))
		r := receive(site, pilot.ID)
		site.Store.Settings.Webhook.AllowedHosts = nil
		site.StartWorker()
		runEnds(trigger(), "delivery_failed")
		Expect(r.arrivals).To(BeEmpty())
	})

	It("sends nothing to a disabled agent, not even what was claimed before", func() {
		start()
		run, _ := StartRun(alex, pilot, thread)
		receive(site, pilot.ID)
		Must(alex.CancelRun(ctx, run.ID))
		Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
		claims := Must(threads.ClaimWebhooks(ctx, site.Store.DB))
		Expect(claims).To(HaveLen(1))
		Must(site.As("owner").DisableAgent(ctx, pilot.ID, schemas.ReasonBody{Reason: "For a test"}))
		Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
			Expect(threads.BeginAttempt(ctx, u.Tx, u.Dir, claims[0], time.Second)).Error().To(Succeed())
			Expect(threads.Webhook(ctx, u.Tx, u.Dir, pilot.ID)).To(BeEmpty())
			threads.ReleaseClaim(u.Tx, claims[0])
			return nil
		})).To(Succeed())
		nothingDue(site)
	})

	It("makes a dead worker's attempt again after the timeout, and a lost task after a sweep", func() {
		start()
		r := receive(site, pilot.ID)
		trigger()
		Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
		Expect(threads.ClaimWebhooks(ctx, site.Store.DB)).To(HaveLen(1))
		nothingDue(site)
		site.Clock.Advance(site.Store.Settings.Jobs.SweepInterval)
		site.StartWorker()
		// To the database, a worker that never hears back is a dead one.
		unanswered := r.next(schemas.EventAgentInvocation)
		nothingDue(site)
		site.Clock.Advance(site.Store.Settings.Webhook.Timeout + 2*time.Second)
		Expect(r.next(schemas.EventAgentInvocation).answer(200).ID).To(Equal(unanswered.ID))
		waitFor(site, 1, "deliveries WHERE state = 'acknowledged'")
		unanswered.answer(500)
	})

	It("gives an agent that hangs only its share, while other agents and expiry go on", func() {
		start(func(s *settings.Settings) {
			s.Webhook.Timeout, s.Webhook.MaxPerAgent, s.Webhook.Concurrency, s.Jobs.Concurrency = time.Hour, 2, 3, 1
		})
		owner := site.As("owner")
		other := Must(owner.CreateAgent(ctx, schemas.AgentCreate{
			Handle: "other", DisplayName: "Other", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
		}))
		site.Grant(other.ID, site.ID("General"), schemas.LevelWrite)
		Must(owner.PutChannelBehavior(ctx, site.ID("General"), Parse[schemas.ChannelBehaviorUpdate]([]byte(`{"allow_mentioned_agents":true}`))))
		pilot.Poll()
		site.Exec(`DELETE FROM deliveries`)
		site.OtherNode().StartWorker()
		slow, quick := hook(), receive(site, other.ID)
		newThread := func() schemas.ID {
			return Must(alex.CreateThread(ctx, site.ID("General"), schemas.ThreadCreate{Title: "Work"})).ID
		}
		for range 8 {
			alex.Say(newThread(), Mention(pilot.ID))
		}
		slow.next(schemas.EventAgentInvocation)
		slow.next(schemas.EventAgentInvocation)
		Expect(alex.Say(newThread(), Mention(other.ID)).TriggerStateReason).To(BeEmpty())
		quick.next(schemas.EventAgentInvocation).answer(200)
		Expect(slow.arrivals).To(BeEmpty())

		site.Clock.Advance(time.Hour)
		waitFor(site, 9, "runs WHERE state_reason = 'agent_unavailable'")
	})

	It("hands what was failing to the agent's poll at once when it is deleted", func() {
		start()
		r := hook()
		trigger()
		failed := r.next(schemas.EventAgentInvocation).answer(500)
		awaitAttempts(site)
		Expect(site.As("owner").DeleteWebhook(ctx, pilot.ID)).To(Succeed())
		Expect(pilot.Take(schemas.EventAgentInvocation).ID).To(Equal(failed.ID))
	})
})

var _ = DescribeTable("A webhook's URL",
	func(url, fault string) {
		err := threads.CheckWebhookURL(url, []string{"hooks.example.com", "other.example.com:8443", "127.0.0.1"})
		if fault == "" {
			Expect(err).To(Succeed())
		} else {
			Expect(err).To(MatchError(ContainSubstring(fault)))
		}
	},
	func(url, _ string) string { return url },
	Entry(nil, "https://HOOKS.example.com:444/a?b", ""),
	Entry(nil, "https://other.example.com:8443/", ""),
	Entry(nil, "http://127.0.0.1:1/", ""),
	Entry(nil, "https://other.example.com/", "allowed_hosts"),
	Entry(nil, "https://a.hooks.example.com/", "allowed_hosts"),
	Entry(nil, "https://example.com/#hooks.example.com", "allowed_hosts"),
	Entry(nil, "https://hooks.example.com@example.com/", "user information"),
	Entry(nil, "http://hooks.example.com/", "https"),
	Entry(nil, "ftp://127.0.0.1/", "https"),
	Entry(nil, "/path", "absolute"),
)
