package model_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/schemas"
)

// MODEL_SEEDS=200 plays more games. Each is named by its seed, so -ginkgo.focus repeats one.
var _ = Describe("A random world", func() {
	seeds, _ := strconv.Atoi(os.Getenv("MODEL_SEEDS"))
	for seed := range cmp.Or(seeds, 3) {
		It(fmt.Sprintf("answers as the model does through every change, with seed %d.", seed), func() {
			g := newGame(uint64(seed), []siteRule{builtinOnly, publicLabel, notAtTheTop}[seed%3])
			for turn := range 150 {
				// The first turns build the world, so they are an owner's.
				g.building = turn < 40
				pick(g, moves)(g)
				if turn%15 == 14 {
					g.compareLists(pick(g, g.callers))
					g.compareAdministration()
					g.compareDecisions()
					g.compareSearches()
				}
			}
		})
	}
})

// game makes each change in an instance and in the model.
type game struct {
	model
	*rand.Rand
	api      *Site
	callers  []*caller
	building bool
	names    int
}

func pick[T any](g *game, from []T) T { return from[g.IntN(len(from))] }

func (g *game) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *game) name() string {
	g.names++
	return "n" + strconv.Itoa(g.names)
}

// newGame begins with the example world.
func newGame(seed uint64, rule siteRule) *game {
	g := &game{api: New(), Rand: rand.New(rand.NewPCG(seed, 1))}
	g.api.Clock.Stop()
	g.now, g.site, g.instance = g.api.Clock.Now(), rule, &place{kind: "instance"}
	if rule != builtinOnly {
		g.api.Apply(Overlay(string(rule)))
	}
	for _, handle := range demo.People {
		g.addPrincipal(&principal{id: g.api.ID(handle), kind: "user", owner: handle == "owner"})
	}
	owner := g.admin().actor
	for _, a := range Must(owner.ListAgents(ctx)).Items {
		g.addPrincipal(&principal{id: a.ID, kind: "agent", holder: g.principal(a.CredentialHolderID), host: a.ToolClass == "host"})
	}
	for _, s := range Must(owner.ListSpaces(ctx)).Items {
		space := &place{id: s.ID, kind: "space", parent: g.instance, agent: g.principal(s.Operator.AgentID)}
		g.places = append(g.places, space)
		for _, channel := range Must(owner.ListChannels(ctx, s.ID)).Items {
			g.addChannel(channel, space).bound = channel.Name == "Project-A"
		}
	}
	g.groups = []schemas.ID{g.api.ID("Readers")}
	g.memberships = []membership{{g.groups[0], g.principal(g.api.ID("sam")), forever}}
	for _, given := range Must(owner.ListGrants(ctx)).Items {
		g.grants = append(g.grants, &grant{
			id: given.ID, subject: given.Subject.ID, on: g.place(given.Target.ID), level: slices.Index(levels, given.Level),
			capabilities: given.Capabilities, until: cmp.Or(given.ExpiresAt.Time, forever),
		})
	}
	return g
}

func (g *game) addPrincipal(p *principal) {
	p.active, g.principals = true, append(g.principals, p)
	g.signIn(p)
}

func (g *game) signIn(p *principal) *caller {
	c := &caller{principal: p, actor: g.api.SignIn(p.id), session: p.kind == "user", confirmedAt: g.now}
	g.callers = append(g.callers, c)
	return c
}

func (g *game) addChannel(channel schemas.Channel, space *place) *place {
	p := &place{id: channel.ID, kind: string(channel.Kind), parent: space, inherits: space != nil}
	p.behavior.RequireMention, g.places = true, append(g.places, p)
	if p.kind != "forum" {
		g.threads = append(g.threads, &thread{id: channel.MainThreadID, channel: p, main: true})
	}
	return p
}

// admin returns a freshly confirmed session of an active owner.
func (g *game) admin() *caller {
	owner := first(g.principals, func(p *principal) bool { return p.owner && p.active })
	if c := first(g.callers, func(c *caller) bool {
		return c.principal == owner && c.session && !c.revoked && c.confirmedAt.Equal(g.now)
	}); c != nil {
		return c
	}
	return g.signIn(owner)
}

// someone returns who tries an action. Mostly it is one who gets past the first checks, or little would happen.
func (g *game) someone(action string, t thing) *caller {
	t.grant = nil
	able := where(g.callers, func(c *caller) bool { return g.decide(*c, action, t) == allowed })
	switch {
	case !g.building && g.oneIn(4):
		return pick(g, g.callers)
	case len(able) == 0 || g.building && actions[action].stepUp:
		return g.admin()
	}
	if others := where(able, func(c *caller) bool { return !c.owner }); len(others) > 0 && !g.oneIn(4) {
		return pick(g, others)
	}
	return pick(g, able)
}

// attempt is a request, and what it does to the model if it goes through.
type attempt struct {
	by           *caller // someone, unless set
	action       string
	on           thing // the instance, unless set
	method, path string
	body         any
	administers  bool // so it conflicts with an archived place
	apply        func()
}

// try sends a request, and holds that the model and the decision API have both foretold its answer.
func (g *game) try(a attempt) (Answer, bool) {
	GinkgoHelper()
	if a.on.place == nil {
		a.on.kind, a.on.place = "instance", g.instance
	}
	if a.by == nil {
		a.by = g.someone(a.action, a.on)
	}
	want := g.decide(*a.by, a.action, a.on)
	if slices.Contains(actions[a.action].of, a.on.kind) && want.Code != "unauthenticated" {
		g.expectEvaluation(Must(a.by.actor.Evaluate(ctx, question(a.by.principal, a.action, a.on))), want, a.action)
	}
	g.undo = nil
	if want == allowed && a.administers && a.on.place.frozen() {
		want = verdict{409, "conflict", "archived"}
	} else if want == allowed && a.apply != nil {
		a.apply()
		if invariant := g.broken(); invariant != "" {
			want = verdict{409, invariant, invariant}
			for _, undo := range slices.Backward(g.undo) {
				undo()
			}
		}
	}
	answer := a.by.actor.Do(a.method, a.path, a.body)
	got := allowed
	if answer.Status >= 400 {
		problem := Parse[schemas.Problem](answer.Body)
		got = verdict{answer.Status, string(problem.Code), problem.Reason}
	}
	if want.Code == "not_found" || want.Code == "unauthenticated" {
		want.Reason = ""
	}
	GinkgoWriter.Printf("%s %s: %s %s %s -> %v\n", a.by.kind, a.by.id, a.method, a.path, Must(json.Marshal(a.body)), got)
	Expect(got).To(Equal(want), "%s %s: %s", a.method, a.path, answer.Body)
	if a.apply != nil {
		g.checkInvariants()
	}
	return answer, got == allowed
}

// checkInvariants asks the instance, not the model.
func (g *game) checkInvariants() {
	GinkgoHelper()
	Expect(g.api.Count(`principals WHERE owner_since IS NOT NULL AND status = 'active'`)).To(BeNumerically(">", 0))
	for _, at := range g.personalPlaces() {
		for _, access := range Parse[schemas.AccessList](g.admin().actor.Do("GET", at.path()+"/access", nil).Body).Items {
			Expect(access.Level != "trigger" || access.Principal.ID == at.operator().holder.id).To(BeTrue(), "someone else has trigger at %s", at.id)
		}
	}
}

func (p *place) path() string { return p.thing().path() }

func (t thing) path() string { return t.kind + "s/" + t.id.String() }

func (p *principal) path() string { return p.kind + "s/" + p.id.String() }

func (p *principal) entity() schemas.Entity { return schemas.Entity{Type: p.kind, ID: p.id.String()} }

func (t thing) entity() schemas.Entity {
	if t.kind == "instance" {
		return schemas.Entity{Type: t.kind, ID: t.kind}
	}
	return schemas.Entity{Type: t.kind, ID: t.id.String()}
}

func question(p *principal, action string, t thing) schemas.EvaluationRequest {
	q := schemas.EvaluationRequest{Subject: p.entity(), Action: schemas.Action{Name: action}, Resource: t.entity()}
	if action == "agent.invoke" {
		q.Action.Properties = Must(json.Marshal(struct {
			AgentID   schemas.ID `json:"agent_id,omitzero"`
			Mentioned bool       `json:"mentioned"`
		}{cmp.Or(t.agent, &principal{}).id, !t.silent}))
	}
	return q
}

func (g *game) expectEvaluation(got schemas.Evaluation, want verdict, about string) {
	GinkgoHelper()
	reason := cmp.Or(got.Context, &schemas.EvaluationContext{}).Reason
	Expect([]any{got.Decision, reason}).To(Equal([]any{want == allowed, want.Reason}), about)
}

// expiry returns a time for the model and for the API. Whole minutes have the clock land on it exactly.
func (g *game) expiry() (time.Time, schemas.Time) {
	if !g.oneIn(3) {
		return forever, schemas.Time{}
	}
	at := g.now.Add(time.Duration(1+g.IntN(6)) * time.Minute)
	return at, schemas.At(at)
}
