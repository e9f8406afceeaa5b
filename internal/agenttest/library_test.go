package agenttest_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/client/agent"
)

// wire stands between an agent and the server.
type wire func(*http.Request) (*http.Response, error)

func (w wire) RoundTrip(request *http.Request) (*http.Response, error) { return w(request) }

var send = http.DefaultTransport.RoundTrip

// before returns a wire that does something before the first call whose path ends in name.
func before(name string, do func()) wire {
	do = sync.OnceFunc(do)
	return func(request *http.Request) (*http.Response, error) {
		defer GinkgoRecover()
		if path.Base(request.URL.Path) == name {
			do()
		}
		return send(request)
	}
}

func respond(status int, body any) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.WriteHeader(status)
	err := json.MarshalWrite(recorder, body)
	return recorder.Result(), err
}

var _ = Describe("The agent library", func() {
	var site support
	var log *gbytes.Buffer
	var answers chan agent.Answer
	BeforeEach(func() { site, log, answers = support{New()}, gbytes.NewBuffer(), make(chan agent.Answer, 10) })

	serve := func(through wire, a agent.Agent) {
		a.Client, a.Log = client.New(site.URL, site.As("pilot").Bearer), slog.New(slog.NewTextHandler(io.MultiWriter(log, GinkgoWriter), nil))
		a.Client.HTTP.Transport = through
		serving, stop := context.WithCancel(ctx)
		stopped := make(chan error)
		go func() { stopped <- a.Serve(serving) }()
		DeferCleanup(func() error {
			stop()
			return <-stopped
		})
	}
	asking := agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
		answer, err := run.Ask(ctx, agent.Question{Text: "May I?"})
		answers <- answer
		if err != nil {
			return err
		}
		return run.Reply(ctx, string(answer.Outcome))
	}}

	It("works in several threads at once", func() {
		serve(send, asking)
		first, second := site.trigger("one"), trigger(site.As("alex").Client, site.Thread("Escalations"), site.ID("pilot"), "two")
		first.card()
		second.answer(deny)
		Expect(second.ends(schemas.RunCompleted, "")).To(HaveExactElements("denied"))
		first.answer(once)
		Expect(first.ends(schemas.RunCompleted, "")).To(HaveExactElements("approved"))
	})

	It("takes a click that comes before it waits", func() {
		serve(before("await-input", func() {
			alex := site.As("alex")
			Must(click(alex.Client, Must(alex.ListApprovals(ctx)).Items[0].Message, once))
			Eventually(site.Texts).WithArguments(`SELECT state::text FROM deliveries WHERE type = 'interaction.created'`).Should(ConsistOf("acknowledged"))
		}), asking)
		Expect(site.trigger("go").ends(schemas.RunCompleted, "")).To(HaveExactElements("approved"))
		Expect(answers).To(Receive(Equal(agent.Answer{Outcome: agent.Approved, Choice: "once", By: site.ID("alex")})))
	})

	It("does not take a click on another card of the run", func() {
		serve(send, asking)
		work := site.trigger("go")
		work.card()
		stray := Must(click(work.person, site.As("pilot").PostCard(work.thread, work.run), once))
		work.answer(deny)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("denied"))
		Eventually(work.person.GetInteraction).WithArguments(ctx, stray.ID).Should(HaveField("State", schemas.InteractionFailed))
	})

	It("does not take a click whose person has lost the right by the resume", func() {
		site.Grant(site.ID("sam"), site.ID("Support"), schemas.LevelTrigger, schemas.CapabilityApproveActions)
		serve(before("resume", func() { site.RevokeAll(site.ID("sam")) }), agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
			answer, err := run.Ask(ctx, agent.Question{Text: "May I?", AnyApprover: true})
			answers <- answer
			return err
		}})
		work := site.trigger("go")
		Must(click(site.As("sam").Client, work.card(), once))
		work.ends(schemas.RunFailed, "input_closed")
		Expect(answers).To(Receive(Equal(agent.Answer{Outcome: agent.Closed})))
	})

	It("does not take a click when the run is cancelled before the resume", func() {
		work := site.trigger("go")
		serve(before("resume", func() { Must(work.person.CancelRun(ctx, work.run)) }), asking)
		approval := work.answer(once)
		work.ends(schemas.RunCancelled, "cancelled_by_user")
		Eventually(work.person.GetInteraction).WithArguments(ctx, approval.ID).Should(HaveField("State", schemas.InteractionFailed))
		Expect(answers).To(Receive(BeZero()))
	})

	It("withdraws a card that the handler stops waiting for", func() {
		waiting, giveUp := context.WithCancel(ctx)
		defer giveUp()
		serve(send, agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
			answer, err := run.Ask(waiting, agent.Question{Text: "May I?"})
			answers <- answer
			<-ctx.Done()
			return err
		}})
		work := site.trigger("go")
		card := work.card()
		giveUp()
		Eventually(answers).Should(Receive(BeZero()))
		Expect(Must(work.person.GetMessage(ctx, card.ID)).Components).To(HaveEach(HaveField("State", schemas.ComponentDisabled)))
	})

	It("passes on a follow-up, and binds the run's calls to its people", func() {
		serve(send, agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
			defer GinkgoRecover()
			Expect(run.Ask(ctx, agent.Question{Text: "May I?"})).To(HaveField("Outcome", agent.FollowedUp))
			Expect(run.FollowUps(ctx)).To(HaveExactElements(HaveField("ContentMD", HaveSuffix("wait"))))
			Expect(run.FollowUps(ctx)).To(BeEmpty())
			Expect(Failure(run.Client().GetChannel(ctx, site.ID("Campaigns")))).To(BeProblem(http.StatusNotFound, schemas.CodeNotFound))
			return nil
		}})
		site.Grant(site.ID("pilot"), site.ID("Campaigns"), schemas.LevelRead)
		Must(site.As("pilot").GetChannel(ctx, site.ID("Campaigns")))
		work := site.trigger("go")
		work.card()
		work.say(site.ID("pilot"), "wait")
		work.ends(schemas.RunCompleted, "")
		Expect(site.Count("runs")).To(Equal(1))
	})

	It("leaves another person's follow-up to a run of their own, so that its calls are theirs", func() {
		site.Grant(site.ID("sam"), site.ID("General"), schemas.LevelTrigger)
		requesters := make(chan string, 2)
		serve(send, agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
			defer GinkgoRecover()
			if run.Message.Author.Handle == "alex" {
				Expect(run.Ask(ctx, agent.Question{Text: "May I?"})).To(HaveField("Outcome", agent.FollowedUp))
				Expect(run.FollowUps(ctx)).To(HaveExactElements(HaveField("ContentMD", HaveSuffix("mine"))))
			}
			Must(run.CallToken(ctx))
			requesters <- site.Texts(`SELECT handle FROM credentials c JOIN principals p ON p.id = principal_id WHERE run_id = $1`, run.ID)[0]
			return nil
		}})
		work := site.trigger("go")
		work.card()
		job{person: site.As("sam").Client, thread: work.thread}.say(site.ID("pilot"), "theirs")
		work.say(site.ID("pilot"), "mine")
		Eventually(requesters).Should(Receive(Equal("alex")))
		Eventually(requesters).Should(Receive(Equal("sam")))
	})

	It("gives a card that was held up its whole time", func() {
		var refusedAt time.Time
		serve(func(request *http.Request) (*http.Response, error) {
			if path.Base(request.URL.Path) != "messages" || !refusedAt.IsZero() {
				return send(request)
			}
			refusedAt = time.Now()
			return respond(http.StatusTooManyRequests, schemas.NewProblem(schemas.CodeRateLimited, ""))
		}, agent.Agent{Handle: func(ctx context.Context, run *agent.Run) error {
			_, err := run.Ask(ctx, agent.Question{Text: "May I?", ExpiresIn: time.Minute})
			return err
		}})
		card := site.trigger("go").card()
		Expect(card.Components[0].ExpiresAt.Time).To(BeTemporally(">", refusedAt.Add(time.Minute)))
	})

	It("stops once another process has taken the agent over", func() {
		a := asking
		a.Client, a.Heartbeat, a.Log = site.As("pilot").Client, 20*time.Millisecond, slog.New(slog.DiscardHandler)
		stopped := make(chan error, 1)
		go func() { stopped <- a.Serve(ctx) }()
		site.trigger("go").card()
		Must(site.DB.Exec(ctx, `UPDATE agent_leases SET process_id = $1`, schemas.NewID()))
		Eventually(stopped).Should(Receive(MatchError(agent.ErrServedElsewhere)))
		Expect(answers).To(Receive(BeZero()))
	})

	It("follows a rotation of the signing key", func() {
		serve(send, asking)
		work := site.trigger("go")
		work.card()
		Must(site.As("owner").RotateSigningKey(ctx, schemas.KeyRotation{Mode: "emergency", Reason: "For a test"}))
		work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("approved"))
	})

	DescribeTable("does everything once although each call fails at first", func(fail wire) {
		var failed sync.Map
		serve(func(request *http.Request) (*http.Response, error) {
			body := Must(io.ReadAll(Must(request.GetBody())))
			if _, again := failed.LoadOrStore(request.URL.Path+string(body), true); again {
				return send(request)
			}
			return fail(request)
		}, asking)
		work := site.trigger("go")
		work.answer(once)
		Expect(work.ends(schemas.RunCompleted, "")).To(HaveExactElements("approved"))
	},
		Entry("with 429 or 503", wire(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodGet {
				return respond(http.StatusServiceUnavailable, "from a proxy")
			}
			return respond(http.StatusTooManyRequests, schemas.NewProblem(schemas.CodeRateLimited, ""))
		})),
		Entry("with its answer lost", wire(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodGet {
				return nil, io.EOF
			}
			response, err := send(request)
			if err != nil {
				return nil, err
			}
			return nil, errors.Join(io.EOF, response.Body.Close())
		})),
	)

	It("stops a handler whose run the server has ended", func() {
		a := asking
		a.Heartbeat = 20 * time.Millisecond
		serve(send, a)
		work := site.trigger("go")
		work.card()
		Must(site.As("pilot").FinishRun(ctx, work.run, schemas.RunFinish{State: schemas.RunFailed}))
		Eventually(answers).Should(Receive(BeZero()))
	})

	It("fails the run of a handler that panics, without showing why", func() {
		serve(send, agent.Agent{Handle: func(context.Context, *agent.Run) error { panic("a secret") }})
		site.trigger("go").ends(schemas.RunFailed, "agent_error")
		Expect(log).To(gbytes.Say("panicked: a secret"))
	})

	// The wire signs the invocation anew with a key of its own, and publishes that.
	DescribeTable("starts no run with a token", func(change func(*schemas.InvocationClaims, *schemas.JWK), why string) {
		public, private, err := ed25519.GenerateKey(nil)
		Expect(err).NotTo(HaveOccurred())
		key := schemas.JWK{Kid: "test", X: base64.RawURLEncoding.EncodeToString(public)}
		work := site.trigger("go")
		invocation := site.As("pilot").Take(schemas.EventAgentInvocation)
		claims := schemas.InvocationClaims{Audience: site.ID("pilot"), RunID: work.run, ExpiresAt: time.Now().Add(time.Minute).Unix()}
		change(&claims, &key)
		token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
		token.Header["typ"], token.Header["kid"] = schemas.InvocationTokenType, "test"
		invocation.InvocationToken = Must(token.SignedString(private))

		inbox := []schemas.Event{invocation}
		serve(func(request *http.Request) (*http.Response, error) {
			switch name := path.Base(request.URL.Path); {
			case name == "jwks":
				return respond(http.StatusOK, schemas.JWKS{Keys: []schemas.JWK{key}})
			case name == "events" && inbox != nil:
				defer func() { inbox = nil }()
				return respond(http.StatusOK, schemas.Inbox{Items: inbox})
			}
			return send(request)
		}, asking)
		Eventually(log).Should(gbytes.Say("ignoring an event.*" + why))
	},
		Entry("for another agent", func(c *schemas.InvocationClaims, _ *schemas.JWK) { c.Audience = schemas.NewID() }, "another agent"),
		Entry("that has expired", func(c *schemas.InvocationClaims, _ *schemas.JWK) { c.ExpiresAt -= 120 }, "expired"),
		Entry("of an unknown key", func(_ *schemas.InvocationClaims, k *schemas.JWK) { k.Kid = "other" }, "does not publish"),
		Entry("with a wrong signature", func(_ *schemas.InvocationClaims, k *schemas.JWK) {
			k.X = base64.RawURLEncoding.EncodeToString(bytes.Repeat([]byte{1}, ed25519.PublicKeySize))
		}, "signature is invalid"),
	)
})
