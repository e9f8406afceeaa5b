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

// trial knows which requests each case makes of the original rules. A mutant that answers all of
// those alike cannot change that case.
type trial struct {
	rules  *engine.Rules
	cases  []cases.Case
	visits map[types.EntityUID][]visit // by action

	spokenOf map[*engine.Rule][]types.EntityUID    // the leaves that each rule speaks of
	within   map[types.EntityUID][]types.EntityUID // the leaves that each action is or contains
	isGroup  map[types.EntityUID]bool
}

type visit struct {
	index  int  // of the case
	direct bool // whether the case asks it itself, and not for a standing attribute
	env    eval.Env
}

func newTrial(rules *engine.Rules, list []cases.Case) trial {
	t := trial{rules: rules, cases: list, visits: map[types.EntityUID][]visit{}}
	t.spokenOf, t.within = map[*engine.Rule][]types.EntityUID{}, map[types.EntityUID][]types.EntityUID{}
	for i, c := range list {
		trace := rules.Trace(c.Request)
		for _, step := range trace.Steps {
			action := step.Request.Action
			t.visits[action] = append(t.visits[action], visit{i, step.Attribute == nil, conditions.Env(trace, step)})
		}
	}
	for _, action := range rules.Schema().Leaves {
		for _, rule := range rules.For(action) {
			t.spokenOf[rule] = append(t.spokenOf[rule], action)
		}
		t.within[action] = append(t.within[action], action)
		for group := range rules.Schema().ActionEntities[action].Parents.All() {
			t.within[group] = append(t.within[group], action)
		}
	}
	t.isGroup = map[types.EntityUID]bool{}
	for _, action := range rules.Schema().Actions {
		for group := range action.Entity.Parents.All() {
			t.isGroup[group] = true
		}
	}
	return t
}

func (t trial) try(m Mutant) Verdict {
	mutated, tried := sync.OnceValue(func() evaluate { return t.evaluator(m) }), map[int]bool{}
	actions := t.within[m.member]
	if m.Rule != "" {
		actions = t.spokenOf[&t.rules.All()[m.index]]
	}
	// Direct visits come first because they kill sooner.
	for _, direct := range []bool{true, false} {
		for _, action := range actions {
			differs := m.differs(action)
			for _, v := range t.visits[action] {
				if v.direct != direct || tried[v.index] || !differs(v.env) {
					continue
				}
				tried[v.index] = true
				if c := t.cases[v.index]; !c.Want.MetBy(mutated()(c.Request)) {
					return Verdict{Status: Killed, KilledBy: c.Name}
				}
			}
		}
	}
	return Verdict{Status: Survived}
}

type evaluate func(engine.Request) engine.Decision

// evaluator builds all of a mutant's rules only if its fault reaches beyond one rule or action.
func (t trial) evaluator(m Mutant) evaluate {
	switch {
	case m.Rule != "":
		return t.rules.Replacing(m.index, m.changedRule()).Evaluate
	case t.isGroup[m.member] || slices.Contains(t.rules.Schema().Standing, m.member):
		return m.Rules().Evaluate
	}
	return t.rules.Leaving(m.member, m.group).Evaluate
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
