package model_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// item has the members by which the items of any list are told apart.
type item struct {
	ID           schemas.ID           `json:"id"`
	ChannelID    schemas.ID           `json:"channel_id"`
	Message      schemas.Message      `json:"message"`
	Principal    schemas.PrincipalRef `json:"principal"`
	Level        schemas.Level        `json:"level"`
	Capabilities []schemas.Capability `json:"capabilities"`
}

func byID(i item) schemas.ID { return i.ID }

// list reads a whole list in small pages, and returns a key of each item.
func list[K any](g *game, c *caller, path string, key func(item) K) (keys []K) {
	GinkgoHelper()
	limit := 2 + g.IntN(8)
	for cursor := ""; ; {
		answer := c.actor.Do("GET", fmt.Sprintf("%s?limit=%d&cursor=%s", path, limit, cursor), nil)
		Expect(answer.Status).To(Equal(200), "%s: %s", path, answer.Body)
		page := Parse[schemas.Page[item]](answer.Body)
		for _, i := range page.Items {
			keys = append(keys, key(i))
		}
		if cursor = page.NextCursor; cursor == "" {
			return keys
		}
		Expect(page.Items).To(HaveLen(limit), "a short page tells of hidden items")
	}
}

// permitted returns the IDs of those things, among the ones that keep passes, on which c may do action.
func (g *game) permitted(c *caller, action, kind string, keep func(thing) bool) (ids []schemas.ID) {
	for _, t := range g.things(kind) {
		if keep(t) && g.decide(*c, action, t) == allowed {
			ids = append(ids, t.id)
		}
	}
	return ids
}

func anything(thing) bool { return true }

func (g *game) reads(c *caller, action string, on thing, path string) bool {
	GinkgoHelper()
	_, ok := g.try(attempt{by: c, action: action, on: on, method: "GET", path: path})
	return ok
}

// compareLists holds that lists, the feed and single reads show one caller exactly what the model lets them read.
func (g *game) compareLists(c *caller) {
	if !g.reads(c, "self.read", thing{}, "me") {
		return
	}
	g.reads(c, "user.read", thing{}, "users")
	g.reads(c, "group.read", thing{}, "groups")
	Expect(list(g, c, "spaces", byID)).To(ConsistOf(g.permitted(c, "space.read", "space", anything)))
	Expect(list(g, c, "dms", byID)).To(ConsistOf(g.permitted(c, "channel.read", "channel", func(t thing) bool { return t.place.kind == "dm" })))
	for _, space := range g.placesOf("space") {
		if g.reads(c, "space.read", space.thing(), space.path()) {
			inSpace := func(t thing) bool { return t.place.parent == space }
			Expect(list(g, c, space.path()+"/channels", byID)).To(ConsistOf(g.permitted(c, "channel.read", "channel", inSpace)))
		}
	}
	for range 3 {
		in := pick(g, g.threads)
		channel, inThread := in.channel.thing(), func(t thing) bool { return t.thread == in }
		g.reads(c, "channel.behavior.read", channel, channel.path()+"/behavior")
		if g.reads(c, "channel.read", channel, channel.path()) {
			inChannel := func(t thing) bool { return t.place == in.channel }
			Expect(list(g, c, channel.path()+"/threads", byID)).To(ConsistOf(g.permitted(c, "thread.read", "thread", inChannel)))
		}
		if path := in.thing().path(); g.reads(c, "thread.read", in.thing(), path) {
			Expect(list(g, c, path+"/messages", byID)).To(ConsistOf(g.permitted(c, "message.read", "message", inThread)))
			Expect(list(g, c, path+"/runs", byID)).To(ConsistOf(g.permitted(c, "run.read", "run", inThread)))
		}
	}

	var agents, grants []schemas.ID
	for _, agent := range g.ofKind("agent") {
		if g.reads(c, "agent.read", thing{agent: agent}, agent.path()) {
			agents = append(agents, agent.id)
		}
	}
	Expect(list(g, c, "agents", byID)).To(ConsistOf(agents))
	for _, given := range g.grants {
		if !given.revoked && given.until.After(g.now) && g.decide(*c, "grant.read", given.on.thing()) == allowed {
			grants = append(grants, given.id)
		}
	}
	Expect(list(g, c, "grants", byID)).To(ConsistOf(grants))
	Expect(list(g, c, "me/approvals", func(i item) schemas.ID { return i.Message.ID })).To(Equal(g.openCards(*c)))
	if c.kind == "agent" {
		served := list(g, c, "agents/me/channels", func(i item) schemas.ID { return i.ChannelID })
		Expect(served).To(ConsistOf(g.permitted(c, "agent.config.read", "channel", anything)))
	}
	g.compareFeed(c)
}

var inboxOnly = []schemas.EventType{"agent.invocation", "agent.followup", "agent.config_changed", "interaction.created", "run.cancel_requested", "run.input_closed"}

func (g *game) compareFeed(c *caller) {
	var want []schemas.ID
	got, _ := readFeed(c.actor, 0, 5+g.IntN(60))
	for _, text := range g.api.Texts(`SELECT envelope::text FROM events ORDER BY seq`) {
		e := Parse[schemas.Event]([]byte(text))
		subject, _, _ := strings.Cut(string(e.Type), ".")
		on := g.place(e.Scope.SpaceID).thing()
		if !e.Scope.ChannelID.IsZero() {
			on = g.place(e.Scope.ChannelID).thing()
			on.thread = first(g.threads, func(t *thread) bool { return t.id == e.Scope.ThreadID })
		}
		if e.Type == schemas.EventRunStateChanged {
			on = where(g.inThreads, func(t thing) bool { return t.id == e.Resource.ID })[0]
		}
		if subject == "access" && e.Resource.ID == c.id ||
			subject != "access" && !slices.Contains(inboxOnly, e.Type) && g.decide(*c, subject+".read", on) == allowed {
			want = append(want, e.ID)
		}
	}
	Expect(idsOf(got)).To(Equal(want))
}

// readFeed reads until a page is empty.
func readFeed(reader *Actor, after int64, limit int) (events []schemas.Event, next int64) {
	GinkgoHelper()
	for {
		page := Must(reader.ListEvents(ctx, client.Query("after", strconv.FormatInt(after, 10)), client.Query("limit", strconv.Itoa(limit))))
		Expect(len(page.Items)).To(BeNumerically("<=", limit))
		if events, after = append(events, page.Items...), page.NextAfter; len(page.Items) == 0 {
			return events, after
		}
	}
}

func idsOf(events []schemas.Event) (ids []schemas.ID) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}

// compareAdministration covers who has access at a place, and what a person sees.
func (g *game) compareAdministration() {
	describe := func(id schemas.ID, level schemas.Level, held []schemas.Capability) string {
		return fmt.Sprint(id, level, slices.Sorted(slices.Values(held)))
	}
	var holders, seen []string
	at, person := pick(g, g.placesOf("space", "text", "forum")), caller{principal: pick(g, g.ofKind("user"))}
	for _, p := range g.principals {
		if s := g.standing(caller{principal: p}, at, nil); s.level > 0 {
			holders = append(holders, describe(p.id, levels[s.level], s.capabilities))
		}
	}
	Expect(list(g, g.admin(), at.path()+"/access", func(i item) string { return describe(i.Principal.ID, i.Level, i.Capabilities) })).To(ConsistOf(holders))
	for _, p := range g.placesOf("space", "text", "forum") {
		if s := g.standing(person, p, nil); g.sees(person, p.thing()) {
			seen = append(seen, describe(p.id, levels[s.level], s.capabilities))
		}
	}
	Expect(list(g, g.admin(), person.path()+"/view-as", func(i item) string { return describe(i.ID, i.Level, i.Capabilities) })).To(ConsistOf(seen))
}

// randomQuestion returns an action, and something that it can be asked of.
func (g *game) randomQuestion() (string, thing) {
	for names := append(slices.Sorted(maps.Keys(actions)), "agent.invoke", "agent.invoke", "agent.invoke", "message.read"); ; {
		action := pick(g, names)
		if kinds := actions[action].of; kinds != nil {
			if things := g.things(pick(g, kinds)); len(things) > 0 {
				return action, pick(g, things)
			}
		}
	}
}

func evaluateAll(asker *caller, questions []schemas.EvaluationRequest) []schemas.Evaluation {
	GinkgoHelper()
	batch := schemas.BatchRequest{Options: schemas.BatchOptions{Reasons: true}}
	for _, q := range questions {
		batch.Evaluations = append(batch.Evaluations, Must(json.Marshal(q)))
	}
	answers := Must(asker.actor.EvaluateBatch(ctx, batch)).Evaluations
	Expect(answers).To(HaveLen(len(questions)))
	return answers
}

// compareDecisions has an owner ask about everyone.
func (g *game) compareDecisions() {
	var questions []schemas.EvaluationRequest
	var verdicts []verdict
	admin := g.admin()
	for range 100 {
		action, on := g.randomQuestion()
		if action == "agent.invoke" {
			on.agent, on.silent = pick(g, append(g.ofKind("agent"), nil, nil, nil, nil)), g.oneIn(3)
		}
		subject := caller{principal: pick(g, slices.Concat(g.principals, g.ofKind("user")))}
		questions = append(questions, question(subject.principal, action, on))
		if subject.principal == admin.principal {
			subject = *admin
		} else if on.place.kind == "dm" {
			verdicts = append(verdicts, hidden)
			continue
		}
		verdicts = append(verdicts, g.decide(subject, action, on))
	}
	for i, got := range evaluateAll(admin, questions) {
		g.expectEvaluation(got, verdicts[i], string(Must(json.Marshal(questions[i]))))
	}
}

// compareSearches holds that each search returns exactly what evaluates to true.
func (g *game) compareSearches() {
	for range 2 {
		action, on := g.randomQuestion()
		asker, subject := g.admin(), pick(g, g.principals)
		base := schemas.EvaluationRequest{Subject: subject.entity(), Action: schemas.Action{Name: action}, Resource: on.entity()}
		var subjects, resources []string
		for _, p := range g.ofKind(subject.kind) {
			subjects = append(subjects, p.entity().ID)
		}
		for _, t := range g.things(on.kind) {
			resources = append(resources, t.entity().ID)
		}
		g.compareSearch(asker, base, subjects, func(q *schemas.EvaluationRequest) *string { return &q.Subject.ID }, "subject")
		if own := first(g.callers, func(c *caller) bool { return c.principal == subject && c.active && !c.revoked }); own != nil && g.oneIn(2) {
			asker = own
		}
		g.compareSearch(asker, base, resources, func(q *schemas.EvaluationRequest) *string { return &q.Resource.ID }, "resource")
		g.compareSearch(asker, base, engine.Builtin().Actions().Names(), func(q *schemas.EvaluationRequest) *string { return &q.Action.Name }, "action")
	}
}

func (g *game) compareSearch(asker *caller, q schemas.EvaluationRequest, all []string, sought func(*schemas.EvaluationRequest) *string, kind string) {
	GinkgoHelper()
	var questions []schemas.EvaluationRequest
	var want, got []string
	for _, *sought(&q) = range all {
		questions = append(questions, q)
	}
	for i, answer := range evaluateAll(asker, questions) {
		if answer.Decision {
			want = append(want, all[i])
		}
	}
	*sought(&q) = ""
	request := schemas.SearchRequest{Subject: q.Subject, Action: q.Action, Resource: q.Resource, Page: schemas.PageRequest{Limit: 1 + len(want)/3}}
	for more := true; more; more = request.Page.Token != "" {
		answer := asker.actor.Do("POST", "/access/v1/search/"+kind, request)
		Expect(answer.Status).To(Equal(200), string(answer.Body))
		page := Parse[struct {
			Results []map[string]string `json:"results"`
			Page    schemas.NextPage    `json:"page"`
		}](answer.Body)
		for _, result := range page.Results {
			got = append(got, result["id"]+result["name"])
		}
		request.Page.Token = page.Page.NextToken
	}
	Expect(got).To(ConsistOf(want), "%s search %+v", kind, request)
}
