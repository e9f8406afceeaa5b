package mutate

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"golang.org/x/sync/errgroup"

	"example.com/assent/engine"
	"example.com/assent/engine/cases"
	"example.com/assent/engine/conditions"
)

// Status is what became of a mutant.
type Status string

// The values of [Status].
const (
	Killed     Status = "killed"     // a case notices it
	Equivalent Status = "equivalent" // proven to decide every request alike
	Survived   Status = "survived"   // no case notices it
	Undecided  Status = "undecided"  // no case notices it, and the judge could not tell if any could
)

// Verdict is the end of a mutant.
type Verdict struct {
	Status     Status `json:"status"`
	KilledBy   string `json:"killed_by,omitzero"`  // the name of a case
	Suggestion string `json:"suggestion,omitzero"` // a case that would kill it, from [cases.Render]
	Note       string `json:"note,omitzero"`       // why it is undecided
}

// Result is a mutant with its verdict.
type Result struct {
	Mutant
	Verdict
}

// Options are the optional parts of a run.
type Options struct {
	// Judge is asked about each mutant that no case notices, from several goroutines at once.
	// Without it they all count as survivors.
	Judge func(ctx context.Context, mutant Mutant) Verdict
	// Progress is called after each mutant, from one goroutine at a time.
	Progress func(done, total int)
}

// Run tries the cases on every mutant. It fails if the cases do not pass on the rules as they are,
// since a failing case would kill anything.
func Run(ctx context.Context, rules *engine.Rules, list []cases.Case, options Options) ([]Result, error) {
	if err := cases.Run(rules, list).Err(); err != nil {
		return nil, err
	}
	t := trial{rules: rules, cases: list, visits: map[types.EntityUID][]visit{}}
	for i, c := range list {
		trace := rules.Trace(c.Request)
		for _, step := range trace.Steps {
			action := step.Request.Action
			t.visits[action] = append(t.visits[action], visit{i, step.Attribute == nil, conditions.Env(trace, step)})
		}
	}

	mutants := slices.Collect(All(rules))
	results := make([]Result, len(mutants))
	var (
		workers  errgroup.Group
		progress sync.Mutex
		done     int
	)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range mutants {
		workers.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			results[i] = Result{m, t.try(m)}
			if results[i].Status == Survived && options.Judge != nil {
				results[i].Verdict = options.Judge(ctx, m)
			}
			progress.Lock()
			defer progress.Unlock()
			if done++; options.Progress != nil {
				options.Progress(done, len(mutants))
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// trial knows which requests each case makes of the original rules. A mutant that answers all of
// those alike cannot change that case.
type trial struct {
	rules  *engine.Rules
	cases  []cases.Case
	visits map[types.EntityUID][]visit // by action
}

type visit struct {
	index  int  // of the case
	direct bool // whether the case asks it itself, and not for a standing attribute
	env    eval.Env
}

func (t trial) try(m Mutant) Verdict {
	mutated, tried := sync.OnceValue(m.Rules), map[int]bool{}
	actions := slices.DeleteFunc(slices.Clone(t.rules.Schema().Leaves), func(action types.EntityUID) bool { return !m.touches(action) })
	// Direct visits come first because they kill sooner.
	for _, direct := range []bool{true, false} {
		for _, action := range actions {
			differs := m.differs(action)
			for _, v := range t.visits[action] {
				if v.direct != direct || tried[v.index] || !differs(v.env) {
					continue
				}
				tried[v.index] = true
				if c := t.cases[v.index]; !c.Want.MetBy(mutated().Evaluate(c.Request)) {
					return Verdict{Status: Killed, KilledBy: c.Name}
				}
			}
		}
	}
	return Verdict{Status: Survived}
}

func (m Mutant) touches(action types.EntityUID) bool {
	if m.Rule == "" {
		return m.original.Schema().In(action, m.member)
	}
	return m.original.Schema().Covers(m.original.All()[m.index].Policy, action)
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
