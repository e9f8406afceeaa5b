package proof

import (
	"context"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/proof/circuit"
)

// Proof is the answer about one property. A forbid says that what it matches is never allowed, and a
// permit that it always is. A property that fails to evaluate counts as matching.
//
// A forbid with @unless_allowed_without("name") spares a request that would be allowed without that
// attribute of the context too. So it says that the attribute never widens anything.
type Proof struct {
	Property engine.Rule
	// Counterexample is a minimal request that breaks the property, if there is one.
	Counterexample *Example
	Undecided      *Undecided
}

// Holds reports whether the property is proven.
func (p Proof) Holds() bool { return p.Counterexample == nil && p.Undecided == nil }

// Prove proves or refutes each of the folder's properties, which for an overlay include the built-in
// ones that it does not waive.
func Prove(ctx context.Context, rules *engine.Rules) []Proof {
	return prove(ctx, rules.Properties(), rules)
}

// ProveRequired is [Prove] for rules that are about to be served. A folder that is no overlay cannot
// waive, so it is held to all built-in properties too, over all facts that either schema allows.
func ProveRequired(ctx context.Context, rules *engine.Rules) []Proof {
	if rules.Manifest().Overlay {
		return Prove(ctx, rules)
	}
	properties := slices.Clone(engine.Builtin().Properties())
	for _, own := range unmatched(rules.Properties(), properties) {
		properties = append(properties, *own)
	}
	return prove(ctx, properties, rules, engine.Builtin())
}

func prove(ctx context.Context, properties []engine.Rule, all ...*engine.Rules) []Proof {
	s, err := newSpace(all...)
	proofs := make([]Proof, len(properties))
	for i, property := range properties {
		if proofs[i].Property = property; err != nil {
			proofs[i].Undecided = &Undecided{Cause: err.Error()}
		}
	}
	if err != nil {
		return proofs
	}
	s.interruptBy(ctx)
	s.preferDefaults()
	for done, t := range s.requestTypes {
		Progress{Unit: "kinds of request", Done: done, Total: len(s.requestTypes)}.report(ctx)
		for i := range proofs {
			if p := &proofs[i]; p.Counterexample == nil && s.covers(&p.Property, t.action) {
				p.check(ctx, s.request(t), all[0], t.action)
			}
		}
	}
	return proofs
}

func (s *space) covers(property *engine.Rule, action types.EntityUID) bool {
	return slices.ContainsFunc(s.schemas, func(schema *engine.Schema) bool { return schema.Covers(property.Policy, action) })
}

// matchesProperty returns whether a property matches the request, or fails on it.
func (e *encoder) matchesProperty(property *engine.Rule, action types.EntityUID) bit {
	m := e.afterStanding(action).match(property.Policy, action)
	return e.c.Or(m.holds, m.fails)
}

// check looks for a counterexample among the requests of one type.
func (p *Proof) check(ctx context.Context, req *unknownRequest, rules *engine.Rules, action types.EntityUID) {
	broken := req.encoder(rules).breaks(&p.Property, action)
	m, err := req.state.Solve(ctx, broken)
	if m != nil {
		var example Example
		err = req.confirm(ctx, m, []bit{broken}, false, func(m *circuit.Model) bool {
			example = req.example(req.state.Read(ctx, m), rules, action)
			return breaks(rules, &p.Property, example)
		})
		if err == nil {
			p.Counterexample, p.Undecided = &example, nil
		}
	}
	if err != nil && p.Undecided == nil {
		p.Undecided = req.undecided(action, broken, err)
	}
}

func (e *encoder) breaks(property *engine.Rule, action types.EntityUID) bit {
	wrong := e.allows(action)
	if property.Policy.Effect == ast.EffectPermit {
		wrong = wrong.Not()
	}
	if name := property.Baseline(); name != "" {
		if e.without[name] == nil {
			given := e.given
			given.Context = maps.Clone(given.Context)
			delete(given.Context, name)
			e.without[name] = newEncoder(e.c, e.rules, e.matches, given)
		}
		wrong = e.c.And(wrong, e.without[name].allows(action).Not())
	}
	return e.c.And(e.matchesProperty(property, action), wrong)
}

// breaks is [encoder.breaks] for a real request.
func breaks(rules *engine.Rules, property *engine.Rule, example Example) bool {
	request := example.Request
	if example.Decision.Allowed == (property.Policy.Effect == ast.EffectPermit) {
		return false
	}
	trace := rules.Trace(request)
	env := eval.Env{Principal: request.Principal, Action: request.Action, Resource: request.Resource, Context: request.Context, Entities: trace.Entities}
	if i := slices.IndexFunc(trace.Steps, func(s engine.Step) bool { return s.Attribute == nil }); i >= 0 {
		env.Context = trace.Steps[i].Request.Context
	}
	if matches, err := eval.Eval(expr.Condition(property.Policy), env); err == nil && matches != types.True {
		return false
	}
	name := property.Baseline()
	if name == "" {
		return true
	}
	request.Context = expr.With(request.Context, nil, name)
	return !rules.Evaluate(request).Allowed
}
