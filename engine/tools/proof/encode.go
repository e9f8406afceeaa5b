package proof

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/symbolic"
)

type bit = circuit.Bit

const (
	yes = circuit.True
	no  = circuit.False
)

// An encoder builds the circuit for one set of rules. It mirrors [engine.Rules.Evaluate] step by step.
type encoder struct {
	c       *circuit.Circuit
	view    symbolic.View
	rules   *engine.Rules
	matches matchCache
	given   symbolic.Env // the request before the standing stage

	main            *stage // the request after it
	standingFails   bit
	standingMatches []ruleMatch
	decisions       map[types.EntityUID]*decision
	without         map[types.String]*encoder // of the same request without an attribute of its context
}

// A stage is a plain Cedar request that lacks only its action.
type stage struct {
	env     symbolic.Env
	name    string // the standing attribute that it fills, if any
	matches map[matchKey]match
}

// A matchKey has an action only if the policy's conditions read it.
type matchKey struct {
	policy *ast.Policy
	action types.EntityUID
}

type match struct{ holds, fails bit }

// A decision has a wire for each result that a request can have. Exactly one is true.
type decision struct {
	results     map[Result]bit
	ruleMatches []ruleMatch
	// elsewhere says that the request is denied, and not by the rules of its own action.
	elsewhere bit
}

// A ruleMatch says whether one rule matches, or fails, in one step.
type ruleMatch struct {
	rule *engine.Rule
	step step
	match
}

type step struct {
	stage  string
	action types.EntityUID
}

func (req *unknownRequest) encoder(rules *engine.Rules) *encoder {
	if req.encoders[rules] == nil {
		view := symbolic.View{State: req.state, Store: req.space.stores[rules]}
		declared := withoutStanding(contextOf(rules.Schema(), req.first.action))
		context := symbolic.Project(req.context, declared).(symbolic.Record)
		req.state.Complete(context, declared)
		req.encoders[rules] = newEncoder(req.c, rules, req.matches, symbolic.Env{View: view, Principal: req.principal, Resource: req.resource, Context: context})
	}
	return req.encoders[rules]
}

func newEncoder(c *circuit.Circuit, rules *engine.Rules, matches matchCache, given symbolic.Env) *encoder {
	return &encoder{c: c, view: given.View, rules: rules, matches: matches, given: given, standingFails: no, decisions: map[types.EntityUID]*decision{}, without: map[types.String]*encoder{}}
}

func (e *encoder) decide(action types.EntityUID) *decision {
	if e.decisions[action] == nil {
		e.decisions[action] = e.newDecision(action)
	}
	return e.decisions[action]
}

func (e *encoder) newDecision(action types.EntityUID) *decision {
	if !e.applies(e.given, action) {
		return &decision{results: map[Result]bit{denied(engine.ReasonUnknownAction): yes}, elsewhere: yes}
	}
	main, ambiguous := e.afterStanding(action), e.hasParentSegment(action)
	d := &decision{results: map[Result]bit{}, ruleMatches: slices.Clip(e.standingMatches), elsewhere: ambiguous}
	e.add(d, denied(engine.ReasonAmbiguousPath), ambiguous)
	e.add(d, denied(engine.ReasonEvaluationError), e.c.And(ambiguous.Not(), e.standingFails))
	allowed, audit := e.authorize(d, main, action, e.c.Or(ambiguous, e.standingFails).Not())
	principal, _ := symbolic.TypeOf(e.given.Principal)
	if also := e.rules.Wiring(action).AlsoFor(principal); !also.IsZero() {
		// A call that waits is asked too, and goes on waiting only if the second action is allowed.
		waiting := slices.DeleteFunc(d.possible(), func(r Result) bool { return !r.Waiting() })
		reached, waits := allowed, make([]bit, len(waiting))
		for i, result := range waiting {
			waits[i] = d.results[result]
			reached = e.c.Or(reached, waits[i])
			delete(d.results, result)
		}
		alsoAllowed, alsoAudit := e.authorize(d, main, also, reached)
		for i, result := range waiting {
			e.add(d, result, e.c.And(waits[i], alsoAllowed))
		}
		d.elsewhere = e.c.Or(d.elsewhere, e.c.And(reached, alsoAllowed.Not()))
		allowed, audit = e.c.And(allowed, alsoAllowed), e.c.Or(audit, alsoAudit)
	}
	e.add(d, Result{Allowed: true, Audit: true}, e.c.And(allowed, audit))
	e.add(d, Result{Allowed: true}, e.c.And(allowed, audit.Not()))
	return d
}

func (e *encoder) add(d *decision, result Result, when bit) {
	if when != no {
		d.results[result] = e.c.Or(d.is(result), when)
	}
}

func (d *decision) is(result Result) bit {
	if when, ok := d.results[result]; ok {
		return when
	}
	return no
}

func (d *decision) possible() []Result {
	return slices.SortedFunc(maps.Keys(d.results), compareResults)
}

func (e *encoder) allows(action types.EntityUID) bit {
	d := e.decide(action)
	return e.c.Or(d.is(Result{Allowed: true}), d.is(Result{Allowed: true, Audit: true}))
}

func (e *encoder) applies(env symbolic.Env, action types.EntityUID) bool {
	principal, _ := symbolic.TypeOf(env.Principal)
	resource, _ := symbolic.TypeOf(env.Resource)
	return e.rules.Schema().Applies(action, principal, resource)
}

// authorize decides one plain Cedar request, which is asked only when reached is true. It adds the
// results other than allowed to d.
func (e *encoder) authorize(d *decision, st *stage, action types.EntityUID, reached bit) (allowed, audit bit) {
	if !e.applies(st.env, action) {
		e.add(d, denied(engine.ReasonUnknownAction), reached)
		return no, no
	}
	rules := e.rules.For(action)
	matches := make([]match, len(rules))
	fails := no
	for i, rule := range rules {
		matches[i] = st.match(rule.Policy, action)
		fails = e.c.Or(fails, matches[i].fails)
		d.ruleMatches = append(d.ruleMatches, ruleMatch{rule, step{st.name, action}, matches[i]})
	}
	e.add(d, denied(engine.ReasonEvaluationError), e.c.And(reached, fails))

	open, permitted, canWait := e.c.And(reached, fails.Not()), no, e.rules.Schema().IsTool(action)
	forbid := func(i int) {
		e.add(d, Result{Reason: rules[i].Reason, Outcome: rules[i].Outcome}, e.c.And(open, matches[i].holds))
		open = e.c.And(open, matches[i].holds.Not())
	}
	var holdBack []int // the forbids that make a call wait, which come after those that deny it
	audit = no
	for i, rule := range rules {
		switch {
		case rule.Policy.Effect == ast.EffectForbid && canWait && rule.Outcome == engine.ApprovalRequired:
			holdBack = append(holdBack, i)
		case rule.Policy.Effect == ast.EffectForbid:
			forbid(i)
		case rule.Audit:
			audit = e.c.Or(audit, matches[i].holds)
			fallthrough
		default:
			permitted = e.c.Or(permitted, matches[i].holds)
		}
	}
	for _, i := range holdBack {
		forbid(i)
	}
	unpermitted := denied(engine.ReasonNotPermitted)
	if canWait {
		unpermitted = Result{Reason: engine.ReasonApprovalRequired, Outcome: engine.ApprovalRequired}
	}
	e.add(d, unpermitted, e.c.And(open, permitted.Not()))
	return e.c.And(open, permitted), audit
}

// match evaluates a policy whose action scope covers the action.
func (st *stage) match(policy *ast.Policy, action types.EntityUID) match {
	key := matchKey{policy, action}
	m, known := st.matches[matchKey{policy: policy}]
	if !known {
		m, known = st.matches[key]
	}
	if known {
		return m
	}
	env, condition := st.env, expr.Condition(policy)
	env.Action = env.Literal(action)
	m.holds, m.fails = env.Test(condition)
	if !readsAction(condition) {
		key.action = types.EntityUID{}
	}
	st.matches[key] = m
	return m
}

func readsAction(condition ast.IsNode) bool {
	for node := range expr.Nodes(condition) {
		if variable, _ := node.(ast.NodeTypeVariable); variable.Name == "action" {
			return true
		}
	}
	return false
}

// A matchCache has the evaluated policies of each stage, so that variants of the rules share them.
type matchCache map[stageKey]map[matchKey]match

type stageKey struct {
	store *symbolic.Store
	env   string
}

func (e *encoder) newStage(name string, env symbolic.Env) *stage {
	key := stageKey{env.Store, env.Key()}
	if e.matches[key] == nil {
		e.matches[key] = map[matchKey]match{}
	}
	return &stage{env: env, name: name, matches: e.matches[key]}
}

// afterStanding returns the request with its standing attributes. Actions that share an unknown
// request have the same context, and therefore the same such attributes.
func (e *encoder) afterStanding(action types.EntityUID) *stage {
	if e.main == nil {
		env := e.given
		for _, attribute := range e.rules.Wiring(action).Standing {
			env.Context = replace(env.Context, attribute.Path, e.standing(attribute))
		}
		e.main = e.newStage("", env)
	}
	return e.main
}

func (e *encoder) standing(attribute engine.StandingAttribute) symbolic.Field {
	record := contextAt(attribute.Path[:len(attribute.Path)-1]...)
	present := e.follow(record.AsIsNode(), yes).Present
	of, at := e.follow(attribute.Of, present), e.follow(attribute.At, present)
	present = e.c.Ands(present, of.Present, at.Present)

	env := symbolic.Env{View: e.view, Principal: of.Value, Resource: at.Value, Context: symbolic.Record{}}
	for name := range e.rules.Schema().StandingContext {
		env.Context[name] = e.given.Context.Get(name)
	}
	maps.Copy(env.Context, e.view.Literal(attribute.With).(symbolic.Record))

	st, d := e.newStage(fmt.Sprint(attribute.Path), env), &decision{results: map[Result]bit{}}
	holds := map[types.String]bit{}
	for _, action := range e.rules.Schema().Standing {
		allowed, _ := e.authorize(d, st, action, yes)
		if other, twice := holds[action.ID]; twice {
			allowed = e.c.Or(allowed, other)
		}
		holds[action.ID] = allowed
	}
	for _, t := range d.ruleMatches {
		t.holds, t.fails = e.c.And(present, t.holds), e.c.And(present, t.fails)
		e.standingMatches, e.standingFails = append(e.standingMatches, t), e.c.Or(e.standingFails, t.fails)
	}
	return symbolic.Field{Present: present, Value: e.view.Names(holds)}
}

// follow returns the value of a path, which is followed only when reached is true.
func (e *encoder) follow(path ast.IsNode, reached bit) symbolic.Field {
	access, ok := path.(ast.NodeTypeAccess)
	if !ok {
		v, _ := e.given.Eval(path)
		return symbolic.Field{Present: yes, Value: v}
	}
	owner := e.follow(access.Arg, reached)
	e.standingFails = e.c.Or(e.standingFails, e.c.Ands(reached, owner.Present, e.view.FailsOn(owner.Value)))
	f, _ := e.view.Select(owner.Value, access.Value)
	return symbolic.Field{Present: e.c.And(owner.Present, f.Present), Value: f.Value}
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
