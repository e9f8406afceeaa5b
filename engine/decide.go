package engine

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// world is the typed layer of some rules: how [Facts] fill their schema, and the answers so far.
type world struct {
	err       error // why Facts cannot fill the schema's entities
	layouts   layouts
	actions   map[string]*action
	standing  action
	decisions memory[Decision]
	standings memory[Standing]
}

// action is a leaf action, or all the standing actions together.
type action struct {
	uid     types.EntityUID
	context *field
	// supplied are the attributes of the context that Facts do not have.
	supplied   resolved.RecordType
	foreign    bool // whether it has those, or a type of the site's
	siteOnly   bool // whether it has no built-in type
	askable    bool // whether it is one of [Rules.Actions]
	invocation bool // whether its context has a stage
	// questions has, at the index of each of principalKinds, nil if the action is not for it on a Place.
	questions [len(principalKinds)]*question
}

// question is an action as one type of principal asks it.
type question struct {
	actions                      []types.EntityUID
	principal, resource, context *field
	all                          layout // those three, as fields of Facts
	perPerson                    bool   // whether the context has acting_for
	key                          func() *keyPlan
	seed                         maphash.Seed
}

func newWorld(r *Rules) *world {
	w := &world{actions: map[string]*action{}}
	if w.layouts, w.err = newLayouts(r.schema); w.err != nil {
		return w
	}
	for _, uid := range r.schema.Leaves {
		w.actions[ActionName(uid)] = w.newAction(r, uid)
	}
	if len(r.schema.Standing) > 0 {
		w.standing = *w.newAction(r, r.schema.Standing...)
	}
	return w
}

// newAction takes actions that share one context.
func (w *world) newAction(r *Rules, uids ...types.EntityUID) *action {
	a := &action{uid: uids[0]}
	applies := r.schema.Actions[a.uid].AppliesTo
	a.siteOnly = !overlap(applies.Principals, principalTypes[:]) && !slices.Contains(applies.Resources, placeType)
	a.context, a.supplied = w.layouts.context(applies.Context, a.siteOnly)
	a.askable, a.invocation = r.askable(a.uid), a.context.field("stage") != nil
	a.foreign = len(a.supplied) > 0 || !subset(applies.Principals, principalTypes[:]) || !subset(applies.Resources, []types.EntityType{placeType})
	for i, entity := range principalTypes {
		if !slices.ContainsFunc(uids, func(uid types.EntityUID) bool { return r.schema.Applies(uid, entity, placeType) }) {
			continue
		}
		q := &question{
			actions:   uids,
			principal: w.layouts.untagged(reflect.TypeFor[Facts](), "Principal", entity),
			resource:  w.layouts.untagged(reflect.TypeFor[Facts](), "Resource", placeType),
			context:   a.context,
			perPerson: slices.ContainsFunc(a.context.fields, func(f *field) bool { return f.perPerson }),
			seed:      maphash.MakeSeed(),
		}
		q.all.fallible = []*field{q.principal, q.resource, q.context}
		q.key = sync.OnceValue(func() *keyPlan { return planKey(r, q) })
		a.questions[i] = q
	}
	return a
}

var errNoPrincipal = errors.New("the facts do not fit the schema: Principal: is missing, or of no known kind")

// question checks the facts against the action, which may be nil. It returns neither a question nor
// an error if there is no such action for that principal.
func (w *world) question(a *action, facts *Facts) (*question, error) {
	if w.err != nil {
		return nil, w.err
	}
	i := principalIndex(facts.Principal)
	if i < 0 {
		return nil, errNoPrincipal
	}
	if a == nil || a.questions[i] == nil {
		return nil, nil
	}
	if len(a.supplied) > 0 {
		return nil, fmt.Errorf("the context of %s has attributes that only a question can supply", a.uid)
	}
	q := a.questions[i]
	for person := range q.people(facts) {
		if err := q.all.check(address(facts), person, 0); err != nil {
			return nil, fmt.Errorf("the facts do not fit the schema: %w", err)
		}
	}
	return q, nil
}

func principalIndex(p *Principal) int {
	if p == nil {
		return -1
	}
	return slices.Index(principalKinds[:], p.Kind)
}

// people returns how many decisions the question takes.
func (q *question) people(facts *Facts) int {
	if q.perPerson {
		return max(1, len(facts.ActingFor))
	}
	return 1
}

func (q *question) request(facts *Facts, person int) (Request, error) {
	b := newBuilder(person)
	request := Request{
		Principal: b.entity(q.principal, address(facts.Principal)),
		Action:    q.actions[0],
		Resource:  b.entity(q.resource, address(facts.Resource)),
		Context:   types.NewRecord(b.attributes(q.context.layout, address(&facts.Context))),
		Entities:  b.entities,
	}
	return request, b.err
}

// Decide answers a question about Assent's own world, once for each person acted for, and returns
// the first denial if there is one. It remembers answers by what the rules can read of the facts, so
// callers must not modify PolicyIDs. Facts that do not fit the schema are an evaluation error.
func (r *Rules) Decide(facts *Facts) Decision {
	w := r.world()
	q, err := w.question(w.actions[facts.Action], facts)
	if err != nil {
		return failure(err)
	}
	if q == nil {
		return denial(ReasonUnknownAction)
	}
	decide := func(person int) Decision {
		return w.decisions.recall(q, facts, person, func() (Decision, error) {
			request, err := q.request(facts, person)
			if err != nil {
				return failure(err), err
			}
			decision := r.Evaluate(request)
			return decision, decision.Err
		})
	}
	decision := decide(0)
	for person := 1; person < q.people(facts) && decision.Allowed; person++ {
		decision = decision.and(decide(person))
	}
	return decision
}

// Standing returns what the principal holds at the resource, whatever the action. It needs Via and
// Time, and heeds Thread. It is remembered as [Rules.Decide] is, so callers must not modify it.
func (r *Rules) Standing(facts *Facts) Standing {
	w := r.world()
	q, err := w.question(&w.standing, facts)
	if q == nil {
		return Standing{Err: err}
	}
	return w.standings.recall(q, facts, 0, func() (Standing, error) {
		request, err := q.request(facts, 0)
		if err != nil {
			return Standing{Err: err}, err
		}
		e := evaluation{rules: r, given: request.Entities}
		standing := e.standing(request.plain(), nil)
		return standing, standing.Err
	})
}

// Requests returns what [Rules.Decide] evaluates: one request for each person acted for, or just one.
func (r *Rules) Requests(facts *Facts) ([]Request, error) {
	w := r.world()
	a := w.actions[facts.Action]
	q, err := w.question(a, facts)
	if err != nil {
		return nil, err
	}
	if q == nil {
		unknown := Request{Action: types.NewEntityUID("Action", types.String(facts.Action))}
		if a != nil {
			unknown.Action = a.uid
		}
		unknown.Principal = w.layouts.entities[principalTypes[principalIndex(facts.Principal)]].uid(facts.Principal.ID)
		unknown.Resource = w.layouts.entities[placeType].uid(cmp.Or(facts.Resource, &Place{}).ID)
		return []Request{unknown}, nil
	}
	requests := make([]Request, q.people(facts))
	for person := range requests {
		if requests[person], err = q.request(facts, person); err != nil {
			return nil, err
		}
	}
	return requests, nil
}
