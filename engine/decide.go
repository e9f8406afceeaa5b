package engine

import (
	"cmp"

	"github.com/cedar-policy/cedar-go/types"
)

// Decide answers a question about Assent's own principals and places, once for each person acted
// for, and returns the first denial if there is one. It caches decisions by what the rules can read of
// the facts, so callers must not modify PolicyIDs. Facts that do not fit the schema are an evaluation error.
// A tool is an unknown action here, since it takes arguments: see [Rules.ParseCall].
func (r *Rules) Decide(facts *Facts) Decision {
	r = r.OrBuiltin(facts.Action)
	t := r.typed()
	a := t.actions[facts.Action]
	q, err := t.query(a, facts)
	if err != nil {
		return failure(err)
	}
	if q == nil || a.tool {
		return denial(ReasonUnknownAction)
	}
	decide := func(person int) Decision {
		return t.decisions.Get(q, facts, person, func() (Decision, error) {
			request, err := a.request(q, facts, person)
			if err != nil {
				return failure(err), err
			}
			decision := r.Evaluate(request)
			return decision, decision.Err
		})
	}
	decision := decide(0)
	for person := 1; person < q.Len(facts) && decision.Allowed; person++ {
		decision = decision.and(decide(person))
	}
	return decision
}

// Standing returns what the principal holds at the resource, whatever the action. It needs Via and
// Time, and reads Thread if there is one. It is cached as [Rules.Decide] is, so callers must not modify it.
func (r *Rules) Standing(facts *Facts) Standing {
	t := r.typed()
	q, err := t.query(&t.standing, facts)
	if q == nil {
		return Standing{Err: err}
	}
	return t.standings.Get(q, facts, 0, func() (Standing, error) {
		request, err := t.standing.request(q, facts, 0)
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
	t := r.typed()
	a := t.actions[facts.Action]
	q, err := t.query(a, facts)
	if err != nil {
		return nil, err
	}
	if q == nil {
		unknown := Request{Action: types.NewEntityUID("Action", types.String(facts.Action))}
		if a != nil {
			unknown.Action = a.uid
		}
		unknown.Principal = entityUID(principalTypes[principalIndex(facts.Principal)], facts.Principal.ID)
		unknown.Resource = entityUID(placeType, cmp.Or(facts.Resource, &Place{}).ID)
		return []Request{unknown}, nil
	}
	requests := make([]Request, q.Len(facts))
	for person := range requests {
		if requests[person], err = a.request(q, facts, person); err != nil {
			return nil, err
		}
	}
	return requests, nil
}
