package proof

import (
	"context"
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
func (req *unknownRequest) example(r *symbolic.Reader, rules *engine.Rules, action types.EntityUID) Example {
	e := req.encoder(rules)
	request := engine.Request{
		Principal: r.Value(req.principal).(types.EntityUID),
		Action:    action,
		Resource:  r.Value(req.resource).(types.EntityUID),
		Context:   r.Value(e.given.Context).(types.Record),
	}
	request.Entities = r.Entities(e.view.Store)
	if rules.Schema().IsTool(action) {
		return callExample(rules, request)
	}
	if req.space.lacksTool(rules, action) {
		request.Invalid = engine.ReasonUnknownTool
	}
	return Example{request, rules.Evaluate(request)}
}

var errUnconfirmed = errors.New("the solver's example did not hold up when it was run")

// confirm looks for a model of the goals that passes check, starting from m. It minimizes m first,
// unless skipMinimize is set.
func (req *unknownRequest) confirm(ctx context.Context, m *circuit.Model, goals []bit, skipMinimize bool, check func(*circuit.Model) bool) error {
	if skipMinimize && check(m) || check(req.c.Minimize(ctx, m, goals...)) {
		return nil
	}
	goals = append([]bit{req.state.Approximations.OnlyLiterals()}, goals...)
	m, err := req.state.Solve(ctx, goals...)
	if err != nil {
		return err
	}
	if m != nil && check(req.c.Minimize(ctx, m, goals...)) {
		return nil
	}
	return errUnconfirmed
}

// undecided says why the solver gave no answer about goal for an action.
func (req *unknownRequest) undecided(action types.EntityUID, goal bit, cause error) *Undecided {
	u := &Undecided{Actions: []string{engine.ActionName(action)}, Cause: cause.Error()}
	if errors.Is(cause, errUnconfirmed) {
		u.Expressions = req.state.Approximations.Behind(goal)
	}
	return u
}
