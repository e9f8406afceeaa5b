package proof

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/symbolic"
)

type bit = circuit.Bit

const (
	yes = circuit.True
	no  = circuit.False
)

// A judge decides the request of a scene by one set of rules. It mirrors [engine.Rules.Evaluate]
// step by step.
type judge struct {
	symbolic.View
	rules *engine.Rules
	given symbolic.Env // the request before the standing stage

	main           *stage // the request after it
	standingFails  bit
	standingTrails []trail
	verdicts       map[types.EntityUID]*verdict
	without        map[types.String]*judge // of the same request without an attribute of its context
}

// A stage is a plain Cedar request that lacks only its action.
type stage struct {
	symbolic.Env
	name    string // the standing attribute that it fills, if any
	matches map[*ast.Policy]match
}

type match struct{ holds, fails bit }

// A verdict has a wire for each result that a request can have. Exactly one is true.
type verdict struct {
	results map[Result]bit
	trails  []trail
}

// A trail says how one rule fared in one step.
type trail struct {
	rule *engine.Rule
	step step
	match
}

type step struct {
	stage  string
	action types.EntityUID
}

func (sc *scene) judge(rules *engine.Rules) *judge {
	if sc.judges[rules] == nil {
		view := symbolic.View{World: sc.World, Source: sc.space.sources[rules]}
		context := symbolic.Narrow(sc.context, asked(contextOf(rules.Schema(), sc.like.action))).(symbolic.Record)
		sc.judges[rules] = newJudge(rules, symbolic.Env{View: view, Principal: sc.principal, Resource: sc.resource, Context: context})
	}
	return sc.judges[rules]
}

func newJudge(rules *engine.Rules, given symbolic.Env) *judge {
	return &judge{View: given.View, rules: rules, given: given, standingFails: no, verdicts: map[types.EntityUID]*verdict{}, without: map[types.String]*judge{}}
}

func (j *judge) decide(action types.EntityUID) *verdict {
	if j.verdicts[action] == nil {
		j.verdicts[action] = j.newVerdict(action)
	}
	return j.verdicts[action]
}

func (j *judge) newVerdict(action types.EntityUID) *verdict {
	if !j.applies(j.given, action) {
		return &verdict{results: map[Result]bit{denied(engine.ReasonUnknownAction): yes}}
	}
	main := j.afterStanding(action)
	v := &verdict{results: map[Result]bit{}, trails: slices.Clip(j.standingTrails)}
	j.add(v, denied(engine.ReasonEvaluationError), j.standingFails)
	allowed, audit := j.authorize(v, main, action, j.standingFails.Not())
	if also := j.rules.Wiring(action).Also; !also.IsZero() {
		var alsoAudit bit
		allowed, alsoAudit = j.authorize(v, main, also, allowed)
		audit = j.Or(audit, alsoAudit)
	}
	j.add(v, Result{Allowed: true, Audit: true}, j.And(allowed, audit))
	j.add(v, Result{Allowed: true}, j.And(allowed, audit.Not()))
	return v
}

func (j *judge) add(v *verdict, result Result, when bit) {
	if when != no {
		v.results[result] = j.Or(v.is(result), when)
	}
}

func (v *verdict) is(result Result) bit {
	if when, ok := v.results[result]; ok {
		return when
	}
	return no
}

func (v *verdict) possible() []Result { return slices.SortedFunc(maps.Keys(v.results), compareResults) }

func (j *judge) allows(action types.EntityUID) bit {
	v := j.decide(action)
	return j.Or(v.is(Result{Allowed: true}), v.is(Result{Allowed: true, Audit: true}))
}

func (j *judge) applies(env symbolic.Env, action types.EntityUID) bool {
	principal, _ := symbolic.TypeOf(env.Principal)
	resource, _ := symbolic.TypeOf(env.Resource)
	return j.rules.Schema().Applies(action, principal, resource)
}

// authorize decides one plain Cedar request, which is asked only when reached is true. It adds the
// denials to v.
func (j *judge) authorize(v *verdict, st *stage, action types.EntityUID, reached bit) (allowed, audit bit) {
	if !j.applies(st.Env, action) {
		j.add(v, denied(engine.ReasonUnknownAction), reached)
		return no, no
	}
	rules := j.rules.For(action)
	matches := make([]match, len(rules))
	fails := no
	for i, rule := range rules {
		matches[i] = st.match(rule.Policy, action)
		fails = j.Or(fails, matches[i].fails)
		v.trails = append(v.trails, trail{rule, step{st.name, action}, matches[i]})
	}
	j.add(v, denied(engine.ReasonEvaluationError), j.And(reached, fails))

	open, permitted := j.And(reached, fails.Not()), no
	audit = no
	for i, rule := range rules {
		switch holds := matches[i].holds; {
		case rule.Policy.Effect == ast.EffectForbid:
			j.add(v, Result{Reason: rule.Reason, Outcome: rule.Outcome}, j.And(open, holds))
			open = j.And(open, holds.Not())
		case rule.Audit:
			audit = j.Or(audit, holds)
			fallthrough
		default:
			permitted = j.Or(permitted, holds)
		}
	}
	j.add(v, denied(engine.ReasonNotPermitted), j.And(open, permitted.Not()))
	return j.And(open, permitted), audit
}

// match evaluates a policy whose action scope covers the action.
func (st *stage) match(policy *ast.Policy, action types.EntityUID) match {
	m, known := st.matches[policy]
	if known {
		return m
	}
	env, condition := st.Env, conditionOf(policy)
	env.Action = env.Literal(action)
	m.holds, m.fails = env.Test(condition.AsIsNode())
	if !readsAction(condition) {
		st.matches[policy] = m
	}
	return m
}

// conditionOf returns all that a policy asks apart from its action scope.
func conditionOf(policy *ast.Policy) ast.Node {
	rest := *policy
	rest.Action = ast.ScopeTypeAll{}
	return eval.PolicyToNode(&rest)
}

func readsAction(condition ast.Node) (reads bool) {
	ast.Inspect(condition, func(n ast.IsNode) bool {
		variable, _ := n.(ast.NodeTypeVariable)
		reads = reads || variable.Name == "action"
		return !reads
	})
	return reads
}

func newStage(name string, env symbolic.Env) *stage {
	return &stage{Env: env, name: name, matches: map[*ast.Policy]match{}}
}

// afterStanding returns the request with its standing attributes. The actions of a scene have the
// same context, and therefore the same such attributes.
func (j *judge) afterStanding(action types.EntityUID) *stage {
	if j.main == nil {
		j.main = newStage("", j.given)
		for _, attribute := range j.rules.Wiring(action).Standing {
			j.main.Context = replace(j.main.Context, attribute.Path, j.standing(attribute))
		}
	}
	return j.main
}

func (j *judge) standing(attribute engine.StandingAttribute) symbolic.Field {
	record := ast.Context()
	for _, name := range attribute.Path[:len(attribute.Path)-1] {
		record = record.Access(name)
	}
	present := j.follow(record.AsIsNode(), yes).Present
	of, at := j.follow(attribute.Of, present), j.follow(attribute.At, present)
	present = j.Ands(present, of.Present, at.Present)

	env := symbolic.Env{View: j.View, Principal: of.Value, Resource: at.Value, Context: symbolic.Record{}}
	for name := range j.rules.Schema().StandingContext {
		env.Context[name] = j.given.Context.Get(name)
	}
	maps.Copy(env.Context, j.Literal(attribute.With).(symbolic.Record))

	st, v := newStage(fmt.Sprint(attribute.Path), env), &verdict{results: map[Result]bit{}}
	holds := map[types.String]bit{}
	for _, action := range j.rules.Schema().Standing {
		allowed, _ := j.authorize(v, st, action, yes)
		if other, twice := holds[action.ID]; twice {
			allowed = j.Or(allowed, other)
		}
		holds[action.ID] = allowed
	}
	for _, t := range v.trails {
		t.holds, t.fails = j.And(present, t.holds), j.And(present, t.fails)
		j.standingTrails, j.standingFails = append(j.standingTrails, t), j.Or(j.standingFails, t.fails)
	}
	return symbolic.Field{Present: present, Value: j.Names(holds)}
}

// follow returns the value of a path, which is followed only when reached is true.
func (j *judge) follow(path ast.IsNode, reached bit) symbolic.Field {
	access, ok := path.(ast.NodeTypeAccess)
	if !ok {
		v, _ := j.given.Eval(path)
		return symbolic.Field{Present: yes, Value: v}
	}
	owner := j.follow(access.Arg, reached)
	j.standingFails = j.Or(j.standingFails, j.Ands(reached, owner.Present, j.Refuses(owner.Value)))
	f, _ := j.Select(owner.Value, access.Value)
	return symbolic.Field{Present: j.And(owner.Present, f.Present), Value: f.Value}
}

func replace(record symbolic.Record, path []types.String, f symbolic.Field) symbolic.Record {
	if len(path) > 1 {
		old := record.Get(path[0])
		inner, _ := old.Value.(symbolic.Record)
		f = symbolic.Field{Present: old.Present, Value: replace(inner, path[1:], f)}
	}
	replaced := symbolic.Record{}
	maps.Copy(replaced, record)
	replaced[path[0]] = f
	return replaced
}
