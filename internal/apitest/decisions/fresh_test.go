package decisions_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// changesPerKind is how many changes of each of the ten kinds are made. `make test-fresh` raises it.
var changesPerKind, _ = strconv.Atoi(cmp.Or(os.Getenv("CHANGES_PER_KIND"), "100"))

// keepBusy calls step from several goroutines until the spec ends.
func keepBusy(step func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	for range 3 {
		running.Go(func() {
			defer GinkgoRecover()
			for !stopped.Load() {
				step()
			}
		})
	}
	DeferCleanup(func() {
		stopped.Store(true)
		running.Wait()
	})
}

// pair is two nodes of one instance. Changes go to the one, and questions to the other.
type pair struct {
	*Site
	other      *Site
	owner, app *Actor
}

// expect asks the other node at once.
func (p pair) expect(subject schemas.ID, action string, resource schemas.Entity, want string) {
	GinkgoHelper()
	Expect(verdict(p.app, question(user(subject), action, resource))).To(Equal(want))
}

func (p pair) expectInvoke(person, place, want string) {
	GinkgoHelper()
	p.expect(p.ID(person), "agent.invoke", channel(p.ID(place)), want)
}

// expectEnded has the other node accept a new credential, and refuse it once end has returned.
func (p pair) expectEnded(bearer string, end func() error) {
	GinkgoHelper()
	q := question(user(p.ID("alex")), "channel.read", channel(p.ID("General")))
	Expect(verdict(p.other.With(bearer), q)).To(Equal(allowed))
	Expect(end()).To(Succeed())
	Expect(Failure(p.other.With(bearer).Evaluate(ctx, q))).To(BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated))
}

func newPair() pair {
	site := New()
	site.Clock.Stop() // so that the owner's step-up lasts however long the spec does
	other := site.OtherNode()
	return pair{Site: site, other: other, owner: site.As("owner"), app: other.With(gateway(site).Bearer)}
}

func forbidding(id, condition string) string {
	return fmt.Sprintf(`@id(%q) @reason(%[1]q) forbid (principal, action == Action::"agent.invoke", resource) when { %s };`, id, condition)
}

var _ = Describe("The next request to another node under load", func() {
	// Each round makes two changes that each turn an answer around.
	DescribeTable("sees a change of", func(prepare, change func(pair)) {
		p := newPair()
		if prepare != nil {
			prepare(p)
		}
		load, q := client.New(p.other.URL, p.app.Bearer), question(user(p.ID("alex")), "agent.invoke", channel(p.ID("General")))
		keepBusy(func() { Must(load.Evaluate(ctx, q)) })
		for range changesPerKind / 2 {
			change(p)
		}
	},
		Entry("a grant", nil, func(p pair) {
			grant := Must(p.owner.CreateGrant(ctx, p.GrantBody(p.ID("robin"), p.ID("Support"), schemas.LevelTrigger)))
			p.expectInvoke("robin", "General", allowed)
			Must(p.owner.RevokeGrant(ctx, grant.ID, because))
			p.expectInvoke("robin", "General", "no_grant")
		}),
		Entry("a membership", nil, func(p pair) {
			Must(p.owner.AddGroupMember(ctx, p.ID("Readers"), schemas.MembershipCreate{UserID: p.ID("robin")}))
			p.expectInvoke("robin", "General", "level_insufficient")
			Expect(p.owner.RemoveGroupMember(ctx, p.ID("Readers"), p.ID("robin"))).To(Succeed())
			p.expectInvoke("robin", "General", "no_grant")
		}),
		Entry("an owner", func(p pair) { Must(p.owner.DisableAgent(ctx, p.ID("assistant"), because)) }, func(p pair) {
			Must(p.owner.AddOwner(ctx, schemas.OwnerCreate{UserID: p.ID("robin"), Reason: because.Reason}))
			p.expectInvoke("robin", "Tools", allowed)
			Must(p.owner.RevokeOwner(ctx, p.ID("robin"), because))
			p.expectInvoke("robin", "Tools", "no_grant")
		}),
		Entry("a token", nil, func(p pair) {
			token := Must(p.As("alex").CreateToken(ctx, p.ID("alex"), schemas.TokenCreate{Name: "Script"}))
			p.expectEnded(token.Token, func() error { return p.owner.RevokeToken(ctx, token.ID) })
		}),
		Entry("a session", nil, func(p pair) {
			alex := p.SignIn(p.ID("alex"))
			p.expectEnded(alex.Bearer, func() error { return alex.Logout(ctx) })
		}),
		Entry("an operator", nil, func(p pair) {
			for _, step := range [][2]string{{"runner", "tool_class_owner_only"}, {"pilot", allowed}} {
				Must(p.owner.SetSpaceOperator(ctx, p.ID("Support"), schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: p.ID(step[0]), Reason: because.Reason}))
				p.expectInvoke("alex", "General", step[1])
			}
		}),
		Entry("a project's readiness", nil, func(p pair) {
			for _, want := range []string{allowed, "project_not_ready"} {
				report := schemas.ProjectReadiness{ChannelID: p.ID("Project-A"), Ready: want == allowed}
				Expect(p.As("runner").Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{report}})).To(Succeed())
				p.expectInvoke("owner", "Project-A", want)
			}
		}),
		Entry("a label", func(p pair) { p.Apply(Overlay(forbidding("frozen", `resource.labels.contains("frozen")`))) }, func(p pair) {
			for _, label := range []string{"frozen", allowed} {
				Must(p.owner.SetSpaceLabels(ctx, p.ID("Support"), schemas.LabelsUpdate{Labels: []string{label}, Reason: because.Reason}))
				p.expectInvoke("alex", "General", label)
			}
		}),
		Entry("a channel, made and archived", nil, func(p pair) {
			made := Must(p.owner.CreateChannel(ctx, p.ID("Support"), schemas.ChannelCreate{Name: "Brief", Kind: schemas.ChannelText}))
			p.expect(p.ID("alex"), "agent.invoke", channel(made.ID), allowed)
			Must(p.owner.ArchiveChannel(ctx, made.ID, because))
			p.expect(p.ID("alex"), "agent.invoke", channel(made.ID), "channel_archived")
		}),
		Entry("the rules", nil, func(p pair) {
			p.Apply(Overlay(forbidding("not_alex", `principal.handle == "alex"`)))
			p.expectInvoke("alex", "General", "not_alex")
			p.Apply(nil)
			p.expectInvoke("alex", "General", allowed)
		}),
	)

	It("is never dropped by a change of rules, nor answered by two sets of them", func() {
		p := newPair()
		named := func(id string) engine.Folder { return Overlay(forbidding(id, `principal.active`)) }
		p.Apply(named("first"))
		q := question(user(p.ID("alex")), "agent.invoke", channel(p.ID("General")))
		request := schemas.BatchRequest{Subject: &q.Subject, Action: &q.Action, Resource: &q.Resource, Options: schemas.BatchOptions{Reasons: true}}
		for range 200 {
			request.Evaluations = append(request.Evaluations, []byte(`{}`))
		}
		var last atomic.Value
		load := client.New(p.other.URL, p.app.Bearer)
		keepBusy(func() {
			answers := Must(load.EvaluateBatch(ctx, request)).Evaluations
			reason := answers[0].Context.Reason
			Expect(reason).To(BeElementOf("first", "second"))
			Expect(answers).To(HaveEach(answers[0]))
			last.Store(reason)
		})
		for range 5 {
			for _, id := range []string{"second", "first"} {
				p.Apply(named(id))
				Eventually(last.Load).WithPolling(time.Millisecond).WithTimeout(time.Minute).Should(Equal(id))
			}
		}
	})
})

var _ = Describe("A node", func() {
	It("sees changes that were made by hand in SQL", func() {
		p := newPair()
		p.expectInvoke("alex", "General", allowed)
		for _, step := range [][2]string{
			{`UPDATE principals SET tool_class = 'host' WHERE handle = 'pilot'`, "tool_class_owner_only"},
			{`UPDATE grants SET level = 'write'`, "level_insufficient"},
			{`UPDATE channels SET read_only = true`, "channel_read_only"},
			{`DELETE FROM grants`, "no_grant"},
		} {
			p.Exec(step[0])
			p.expectInvoke("alex", "General", step[1])
		}
		p.Grant(p.ID("Readers"), p.ID("Campaigns"), schemas.LevelTrigger)
		p.expectInvoke("sam", "Campaigns", "channel_read_only")
		p.Exec(`TRUNCATE memberships`)
		p.expectInvoke("sam", "Campaigns", "no_grant")
	})

	It("lets grants, memberships, tokens and rules on the time run out without any write", func() {
		p := newPair()
		robin, start := p.ID("robin"), p.Clock.In(0)
		grant := p.GrantBody(robin, p.ID("General"), schemas.LevelTrigger)
		grant.ExpiresAt = start.Plus(2 * time.Hour)
		Must(p.owner.CreateGrant(ctx, grant))
		Must(p.owner.AddGroupMember(ctx, p.ID("Readers"), schemas.MembershipCreate{UserID: robin, ExpiresAt: start.Plus(3 * time.Hour)}))
		token := Must(p.As("alex").CreateToken(ctx, p.ID("alex"), schemas.TokenCreate{Name: "Script", ExpiresAt: start.Plus(5 * time.Hour)}))
		p.Apply(Overlay(forbidding("too_late", fmt.Sprintf(`context.time.now >= datetime(%q)`, start.Add(time.Hour).Format("2006-01-02T15:04:05.000Z")))))
		writes := p.Count("fact_changes")

		before := allowed
		for _, after := range []string{"too_late", "level_insufficient", "no_grant"} {
			p.Clock.Advance(time.Hour - time.Millisecond)
			p.expectInvoke("robin", "General", before)
			p.Clock.Advance(time.Millisecond)
			p.expectInvoke("robin", "General", after)
			before = after
		}
		p.expectEnded(token.Token, func() error {
			p.Clock.Advance(2 * time.Hour)
			return nil
		})
		Expect(p.Count("fact_changes")).To(Equal(writes))
	})

	It("answers 503 while it cannot reach PostgreSQL, and decides again afterwards", func() {
		p := newPair()
		q := question(user(p.ID("alex")), "agent.invoke", channel(p.ID("General")))
		p.expectInvoke("alex", "General", allowed)
		Expect(Servers.StopPostgres()).To(Succeed())
		var answers []Answer
		for _, path := range []string{single, batch, "/access/v1/search/subject", "/access/v1/search/resource", "/access/v1/search/action"} {
			answers = append(answers, p.app.Do(http.MethodPost, path, q))
		}
		Expect(Servers.StartPostgres(ctx)).To(Succeed())
		p.DB.Reset()

		Expect(answers).To(HaveEach(BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable)))
		Expect(answers[0].Header.Get("Retry-After")).NotTo(BeEmpty())
		Eventually(func() (schemas.Evaluation, error) { return p.app.Evaluate(ctx, q) }).WithTimeout(time.Minute).Should(HaveField("Decision", true))
	})
})
