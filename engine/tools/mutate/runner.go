package mutate

import (
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/conditions"
)

// A runner runs cases on mutants. It knows which requests each case makes of the original rules, and
// skips the case if a mutant answers all of those alike.
type runner struct {
	rules    *engine.Rules
	cases    []cases.Case
	requests map[types.EntityUID][]caseRequest // by action

	actionsOf map[*engine.Rule][]types.EntityUID    // the leaves that each rule applies to
	leavesOf  map[types.EntityUID][]types.EntityUID // the leaves that each action is or contains
	isGroup   map[types.EntityUID]bool
}

type caseRequest struct {
	index  int  // of the case
	direct bool // whether the case asks it itself, and not for a standing attribute
	env    eval.Env
}

func newRunner(rules *engine.Rules, list []cases.Case) runner {
	r := runner{rules: rules, cases: list, requests: map[types.EntityUID][]caseRequest{}}
	r.actionsOf, r.leavesOf = map[*engine.Rule][]types.EntityUID{}, map[types.EntityUID][]types.EntityUID{}
	for i, c := range list {
		trace := rules.Trace(c.Request)
		for _, step := range trace.Steps {
			action := step.Request.Action
			r.requests[action] = append(r.requests[action], caseRequest{i, step.Attribute == nil, conditions.Env(trace, step)})
		}
	}
	for _, action := range rules.Schema().Leaves {
		for _, rule := range rules.For(action) {
			r.actionsOf[rule] = append(r.actionsOf[rule], action)
		}
		r.leavesOf[action] = append(r.leavesOf[action], action)
		for group := range rules.Schema().ActionEntities[action].Parents.All() {
			r.leavesOf[group] = append(r.leavesOf[group], action)
		}
	}
	r.isGroup = map[types.EntityUID]bool{}
	for _, action := range rules.Schema().Actions {
		for group := range action.Entity.Parents.All() {
			r.isGroup[group] = true
		}
	}
	return r
}

func (r runner) try(m Mutant) Verdict {
	mutated, tried := sync.OnceValue(func() evaluate { return r.evaluator(m) }), map[int]bool{}
	actions := r.leavesOf[m.member]
	if m.Rule != "" {
		actions = r.actionsOf[&r.rules.All()[m.index]]
	}
	// Direct requests come first because they kill sooner.
	for _, direct := range []bool{true, false} {
		for _, action := range actions {
			differs := m.differs(action)
			for _, request := range r.requests[action] {
				if request.direct != direct || tried[request.index] || !differs(request.env) {
					continue
				}
				tried[request.index] = true
				if c := r.cases[request.index]; !c.Want.MetBy(mutated()(c.Request)) {
					return Verdict{Status: Killed, KilledBy: c.Name}
				}
			}
		}
	}
	return Verdict{Status: Survived}
}

type evaluate func(engine.Request) engine.Decision

// evaluator builds all of a mutant's rules only if its fault reaches beyond one rule or action.
func (r runner) evaluator(m Mutant) evaluate {
	switch {
	case m.Rule != "":
		return r.rules.Replacing(m.index, m.changedRule()).Evaluate
	case r.isGroup[m.member] || slices.Contains(r.rules.Schema().Standing, m.member):
		return m.Rules().Evaluate
	}
	return r.rules.Leaving(m.member, m.group).Evaluate
}

// differs returns a test of whether the changed rule answers a request for an action differently.
func (m Mutant) differs(action types.EntityUID) func(eval.Env) bool {
	if m.Rule == "" {
		return func(eval.Env) bool { return true }
	}
	original := m.original.All()[m.index].Policy
	before, after := eval.PolicyToNode(original).AsIsNode(), ast.False().AsIsNode()
	if m.policy != nil && m.policy.Effect == original.Effect && m.original.Schema().Covers(m.policy, action) {
		after = eval.PolicyToNode(m.policy).AsIsNode()
	}
	return func(env eval.Env) bool { return conditions.Test(before, env) != conditions.Test(after, env) }
}
