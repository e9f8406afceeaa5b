package model_test

import (
	"cmp"
	"net/http"
	"slices"

	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// These moves happen in threads. No agent ever starts a run, so each stays queued until it ends.

func openDM(g *game) {
	by := g.someone("dm.create", g.instance.thing())
	other := pick(g, where(g.ofKind("user"), func(p *principal) bool { return p != by.principal }))
	answer, _ := g.try(attempt{by: by, action: "dm.create", method: "POST", path: "dms", body: schemas.DMCreate{UserIDs: []schemas.ID{other.id}}})
	if answer.Status == 201 {
		g.addChannel(Parse[schemas.Channel](answer.Body), nil).participants = []*principal{by.principal, other}
	}
}

func openThread(g *game) {
	at := pick(g, g.placesOf("text", "forum"))
	if answer, ok := g.try(attempt{action: "thread.create", on: at.thing(), method: "POST", path: at.path() + "/threads", body: schemas.ThreadCreate{Title: g.name()}}); ok {
		g.threads = append(g.threads, &thread{id: Parse[schemas.Thread](answer.Body).ID, channel: at, agent: at.operator()})
	}
}

func (g *game) say(by *caller, in *thread, body schemas.MessageCreate) (schemas.Message, bool) {
	body.ClientMsgID = schemas.NewID()
	answer, ok := g.try(attempt{by: by, action: "message.create", on: in.thing(), method: "POST", path: in.thing().path() + "/messages", body: body})
	if !ok {
		return schemas.Message{}, false
	}
	message := Parse[schemas.Message](answer.Body)
	g.inThreads = append(g.inThreads, thing{kind: "message", id: message.ID, place: in.channel, thread: in, person: by.principal})
	return message, true
}

func post(g *game) {
	in := pick(g, g.threads)
	on, by, text := in.thing(), g.someone(pick(g, []string{"message.create", "agent.invoke"}), in.thing()), "Hello"
	if on.agent, on.silent = in.operator(), g.oneIn(3); !on.silent {
		if on.agent == nil || g.oneIn(3) {
			on.agent = pick(g, g.ofKind("agent"))
		}
		text = Mention(on.agent.id)
	}
	want := g.decide(*by, "agent.invoke", on)
	if want.Status != 401 {
		g.expectEvaluation(Must(by.actor.Evaluate(ctx, question(by.principal, "agent.invoke", on))), want, "agent.invoke")
	}
	message, ok := g.say(by, in, schemas.MessageCreate{ContentMD: text})
	got := string(message.TriggerState) + " " + message.TriggerStateReason
	switch reason := want.Reason; {
	case !ok:
	case on.agent == nil, reason == "origin_not_human", reason == "not_addressed", reason == "level_insufficient" && on.silent:
		Expect(got).To(Equal(" "))
	case reason == "level_insufficient":
		Expect(got).To(Equal("failed no_trigger_right"))
	case want != allowed:
		Expect(got).To(Equal("failed " + reason))
	default:
		Expect(got).To(Equal("received "))
		if in.run == nil {
			g.addRun(message.TriggeredRunID, on, by)
		} else {
			in.run.followedUp = true
		}
	}
}

func (g *game) addRun(id schemas.ID, on thing, by *caller) {
	on.thread.run = &run{id: id, thread: on.thread, agent: on.agent, starter: by.principal}
	g.inThreads = append(g.inThreads, thing{kind: "run", id: id, place: on.place, thread: on.thread, person: by.principal, agent: on.agent})
}

func cancelRun(g *game) {
	if runs := where(g.things("run"), func(t thing) bool { return t.thread.run != nil && t.thread.run.id == t.id }); len(runs) > 0 {
		on := pick(g, runs)
		g.try(attempt{action: "run.cancel", on: on, method: "POST", path: on.path() + "/cancel", body: "{}", apply: func() { on.thread.run = nil }})
	}
}

// actFor has an agent look around and post with the token of one of its runs.
func actFor(g *game) {
	threads := where(g.threads, func(t *thread) bool { return t.run != nil && t.run.agent.active && !t.run.followedUp })
	if len(threads) == 0 {
		return
	}
	r := pick(g, threads).run
	if lesser := first(threads, func(t *thread) bool { return !t.run.starter.owner }); lesser != nil {
		r = lesser.run
	}
	agent := *first(g.callers, func(c *caller) bool { return c.principal == r.agent })
	for _, e := range agent.actor.Poll() {
		if e.InvocationToken != "" {
			offered := first(g.threads, func(t *thread) bool { return t.id == e.Scope.ThreadID })
			offered.run.token = e.InvocationToken
		}
	}
	// A hand-over fails the runs whose starters have lost the right. That has a suite of its own.
	for _, t := range g.threads {
		if t.run != nil && g.api.Count(`runs WHERE id = $1 AND ended_at IS NULL`, t.run.id) == 0 {
			t.run = nil
		}
	}
	if r.thread.run == nil || r.token == "" {
		return
	}
	// Acting for someone shows only if the agent holds more than they do.
	g.give(g.admin(), schemas.Subject{Kind: "agent", ID: agent.id}, &grant{on: pick(g, append(g.placesOf("space"), g.instance, g.instance)), level: write})
	agent.actor, agent.actsFor = g.api.With(agent.actor.Bearer), r
	agent.actor.HTTP.Transport = withToken{agent.actor.HTTP.Transport, r.token}
	g.compareLists(&agent)
	for _, in := range []*thread{r.thread, pick(g, g.threads), pick(g, g.threads)} {
		g.say(&agent, in, schemas.MessageCreate{ContentMD: "Working"})
	}
}

type withToken struct {
	http.RoundTripper
	token string
}

func (w withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Invocation-Token", w.token)
	return w.RoundTripper.RoundTrip(r)
}

func postCard(g *game) {
	in := pick(g, g.threads)
	agent := cmp.Or(in.operator(), pick(g, g.ofKind("agent")))
	by := first(g.callers, func(c *caller) bool { return c.principal == agent })
	b := &button{approves: g.oneIn(2), forOwners: g.oneIn(4)}
	sent := schemas.ComponentCreate{CustomID: "go", Type: "button", RestrictedTo: "any", Definition: []byte(`{"label":"Go","value":"go"}`)}
	if b.approves {
		sent.RequiredCapability = "approve_actions"
	}
	if b.forOwners {
		sent.RestrictedTo = "owner"
	}
	if card, ok := g.say(by, in, schemas.MessageCreate{Kind: "card", ContentMD: "Go on?", Components: []schemas.ComponentCreate{sent}}); ok {
		b.card = card.ID
		g.inThreads = append(g.inThreads, thing{kind: "component", id: card.Components[0].ID, place: in.channel, thread: in, agent: agent, button: b})
	}
}

func click(g *game) {
	buttons := g.things("component")
	if len(buttons) == 0 {
		return
	}
	on := pick(g, buttons)
	by := g.someone(pick(g, []string{"interaction.create", "message.create"}), on)
	body := schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}
	if answer, ok := g.try(attempt{by: by, action: "interaction.create", on: on, method: "POST", path: on.path() + "/interactions", body: body}); ok {
		on.button.used = true
		g.addRun(Parse[schemas.Interaction](answer.Body).RunID, on, by)
	}
}

// openCards returns the cards that c may answer, newest first.
func (g *game) openCards(c caller) (cards []schemas.ID) {
	for _, on := range slices.Backward(g.things("component")) {
		if g.decide(c, "interaction.create", on) == allowed {
			cards = append(cards, on.button.card)
		}
	}
	return cards
}
