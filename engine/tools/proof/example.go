package proof

import (
	"errors"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/symbolic"
)

// Example is a request with the decision that the engine made of it.
type Example struct {
	Request  engine.Request  `json:"request"`
	Decision engine.Decision `json:"decision"`
}

// example returns the request that a model stands for, as the rules get it, and decides it.
func (sc *scene) example(r *symbolic.Reader, rules *engine.Rules, action types.EntityUID) Example {
	j := sc.judge(rules)
	request := engine.Request{
		Principal: r.Value(sc.principal).(types.EntityUID),
		Action:    action,
		Resource:  r.Value(sc.resource).(types.EntityUID),
		Context:   r.Value(j.given.Context).(types.Record),
	}
	request.Entities = r.Entities(j.Source)
	return Example{request, rules.Evaluate(request)}
}

var errUnconfirmed = errors.New("the solver's example did not hold up when it was run")

// confirm looks for a model of the goals that holdsUp accepts, starting from m. It tries the
// simplest first, unless any will do.
func (sc *scene) confirm(m *circuit.Model, goals []bit, anyWillDo bool, holdsUp func(*circuit.Model) bool) error {
	if anyWillDo && holdsUp(m) || holdsUp(sc.Simplest(sc.space.ctx, m, goals...)) {
		return nil
	}
	goals = append([]bit{sc.Tested()}, goals...)
	m, err := sc.Solve(goals...)
	if err != nil {
		return err
	}
	if m != nil && holdsUp(sc.Simplest(sc.space.ctx, m, goals...)) {
		return nil
	}
	return errUnconfirmed
}

// undecided says why goal was not settled for an action.
func (sc *scene) undecided(action types.EntityUID, goal bit, cause error) *Undecided {
	u := &Undecided{Actions: []string{engine.ActionName(action)}, Cause: cause.Error()}
	if errors.Is(cause, errUnconfirmed) {
		u.Expressions = sc.Unknowns(goal)
	}
	return u
}
