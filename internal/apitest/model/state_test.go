package model_test

import (
	"slices"
	"time"

	"example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// This file and rules_test.go are the model. They share nothing with the server but the API's types.

type principal struct {
	id             schemas.ID
	kind           string
	active, owner  bool
	holder         *principal // of a personal agent
	host, saysHost bool
	scopes         []schemas.AppScope
}

type place struct {
	id                 schemas.ID
	kind               string // instance, space, text, forum or dm
	parent             *place
	archived, readOnly bool
	public             bool // has the label
	inherits           bool
	agent              *principal
	participants       []*principal
	behavior           schemas.ChannelBehavior
	bound, ready       bool
}

type thread struct {
	id      schemas.ID
	channel *place
	main    bool
	agent   *principal
	run     *run // the active one
}

// thing is what an action is asked of, with all that it lies in.
type thing struct {
	kind   string
	id     schemas.ID
	place  *place
	thread *thread
	person *principal // an author, a run's starter, or whom the action is about
	agent  *principal
	silent bool // the agent is not mentioned
	button *button
	grant  *grant
}

type run struct {
	id             schemas.ID
	thread         *thread
	agent, starter *principal
	token          string
	followedUp     bool
}

type button struct {
	card                      schemas.ID
	used, approves, forOwners bool
}

type grant struct {
	id, subject  schemas.ID
	on           *place
	level        int
	capabilities []schemas.Capability
	until        time.Time
	revoked      bool
}

type membership struct {
	group  schemas.ID
	person *principal
	until  time.Time
}

// caller is a credential, or without an Actor a server check.
type caller struct {
	*principal
	actor       *apitest.Actor
	session     bool
	confirmedAt time.Time
	token       schemas.ID
	revoked     bool
	actsFor     *run
}

type model struct {
	now         time.Time
	site        siteRule
	instance    *place
	principals  []*principal
	places      []*place
	threads     []*thread
	inThreads   []thing // messages, runs and components
	groups      []schemas.ID
	memberships []membership
	grants      []*grant

	undo []func()
}

// set changes the model in a way that can be taken back, should it break an invariant.
func set[T any](m *model, field *T, value T) {
	old := *field
	m.undo, *field = append(m.undo, func() { *field = old }), value
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func first[T any](all []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return nil
}

func (m *model) principal(id schemas.ID) *principal {
	return first(m.principals, func(p *principal) bool { return p.id == id })
}

func (m *model) place(id schemas.ID) *place {
	if id.IsZero() {
		return m.instance
	}
	return first(m.places, func(p *place) bool { return p.id == id })
}

func (m *model) ofKind(kind string) []*principal {
	return where(m.principals, func(p *principal) bool { return p.kind == kind })
}

func (m *model) placesOf(kinds ...string) []*place {
	return where(m.places, func(p *place) bool { return slices.Contains(kinds, p.kind) })
}

// things returns everything of a type that the decision API knows.
func (m *model) things(kind string) []thing {
	all := append([]thing{m.instance.thing()}, m.inThreads...)
	for _, p := range m.places {
		all = append(all, p.thing())
	}
	for _, t := range m.threads {
		all = append(all, t.thing())
	}
	return where(all, func(t thing) bool { return t.kind == kind })
}

func (p *place) thing() thing {
	if p.kind == "instance" || p.kind == "space" {
		return thing{kind: p.kind, id: p.id, place: p}
	}
	return thing{kind: "channel", id: p.id, place: p}
}

func (t *thread) thing() thing { return thing{kind: "thread", id: t.id, place: t.channel, thread: t} }

func (p *place) under(other *place) bool { return p != nil && (p == other || p.parent.under(other)) }

func (p *place) frozen() bool { return p != nil && (p.archived || p.parent.frozen()) }

func (p *place) labelled() bool { return p != nil && (p.public || p.parent.labelled()) }

func (p *place) operator() *principal {
	if p.inherits {
		return p.parent.agent
	}
	return p.agent
}

func (t *thread) operator() *principal {
	if t.main {
		return t.channel.operator()
	}
	return t.agent
}
