package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine/internal/expr"
)

// partial is the decision of a call as far as it can be made without the arguments.
type partial struct {
	decision Decision // if open is nil
	// open has, in reading order, the rules that read the call, and those others that match.
	open ruleList
	also *Decision

	// Only what the open rules read is kept, which is the same for all facts with one cache key.
	request  types.Request
	context  types.RecordMap
	entities types.EntityMap
}

// partial evaluates all of a request that does not depend on the call.
func (e *evaluation) partial(given Request) *partial {
	request, denied := e.prepare(given.plain())
	if denied != nil {
		return &partial{decision: *denied}
	}
	plan, all := e.rules.ToolPlan(request.Action), e.rules.For(request.Action)
	if len(plan.perCall) == 0 {
		return &partial{decision: e.conclude(request)}
	}
	matched, _, failed := e.match(slices.DeleteFunc(slices.Clone(all), func(rule *Rule) bool { return plan.perCall[rule] }), request)
	if failed != nil {
		return &partial{decision: *failed}
	}
	p := &partial{request: request, context: keep(request.Context, plan.context), entities: types.EntityMap{}}
	p.request.Context = types.Record{}
	for _, rule := range all {
		if plan.perCall[rule] {
			p.open = append(p.open, rule)
		} else if slices.Contains(matched, rule) {
			p.open = append(p.open, rule.matching())
		}
	}
	for uid, entity := range given.Entities {
		entity.Attributes = types.NewRecord(keep(entity.Attributes, plan.attribute))
		p.entities[uid] = entity
	}
	if also := e.rules.wiring[request.Action].AlsoFor(request.Principal.Type); !also.IsZero() {
		request.Action = also
		p.also = new(e.authorize(request, nil))
	}
	return p
}

var (
	alwaysPermit = cedar.NewPolicyFromAST(cedarast.Permit())
	alwaysForbid = cedar.NewPolicyFromAST(cedarast.Forbid())
)

// matching returns a copy of the rule that matches every request.
func (r *Rule) matching() *Rule {
	c := *r
	if c.compiled = alwaysForbid; r.permits() {
		c.compiled = alwaysPermit
	}
	return &c
}

// finish returns the decision in which, of the open rules, these match.
func (p *partial) finish(matched ruleList) Decision {
	decision := matched.decision(true)
	if p.also != nil {
		return decision.and(*p.also)
	}
	return decision
}

// partial is [evaluation.partial] through the cache.
func (t *typedRules) partial(tool *Tool, facts *Facts) *partial {
	a := t.actions[tool.Name]
	q, err := t.query(a, facts)
	if err != nil {
		return &partial{decision: failure(err)}
	}
	if q == nil {
		return &partial{decision: denial(ReasonUnknownAction)}
	}
	return t.calls.Get(q, facts, 0, func() (*partial, error) {
		request, err := a.request(q, facts, 0)
		if err != nil {
			return &partial{decision: failure(err)}, err
		}
		e := evaluation{rules: t.rules, given: request.Entities}
		p := e.partial(request)
		return p, cmp.Or(p.decision.Err, cmp.Or(p.also, &p.decision).Err)
	})
}

// Decide decides the call: it is allowed, [Decision.Waiting] or denied. The facts are those of
// agent.invoke at a hand-over, with Approvals; their Action is ignored. before has, for each of
// Totals, its amount without this call. Callers must not modify PolicyIDs.
//
// Nothing is cached by the arguments, so calls that never repeat take no memory.
func (c *ToolCall) Decide(facts *Facts, before []Amount) Decision {
	if c.Invalid != nil {
		return denial(c.Invalid.Reason)
	}
	if len(before) != len(c.Totals) {
		return failure(errors.New("the call needs the earlier amount of each of its totals"))
	}
	p := c.rules.typed().partial(c.Tool, facts)
	if p.open == nil {
		return p.decision
	}
	context := make(types.RecordMap, len(p.context)+len(callAttributes))
	maps.Copy(context, p.context)
	c.addTo(context, before, c.plan.context)
	request := p.request
	request.Context = types.NewRecord(context)
	e := evaluation{rules: c.rules, given: p.entities}
	matched, _, failed := e.match(p.open, request)
	if failed != nil {
		return *failed
	}
	return p.finish(matched)
}

// Denied reports whether a request is neither allowed nor waiting.
func (d Decision) Denied() bool { return !d.Allowed && !d.Waiting() }

// Need is something that a waiting call lacks.
type Need struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Text   string `json:"text"` // the rule's @doc
}

// Needs returns what a waiting call lacks: each matching forbid, or if there is none, the first permit
// that asks for approvals. Of any other decision it returns nothing.
func (c *ToolCall) Needs(d Decision) []Need { return c.rules.Needs(c.action, d) }

// Needs is [ToolCall.Needs] for any call of a tool's action.
func (r *Rules) Needs(action types.EntityUID, d Decision) (needs []Need) {
	if !d.Waiting() {
		return nil
	}
	for _, rule := range r.For(action) {
		if slices.Contains(d.PolicyIDs, rule.ID) || len(d.PolicyIDs) == 0 && needs == nil && rule.permits() && readsApprovals(rule) {
			doc, _ := rule.annotation("doc")
			needs = append(needs, Need{rule.ID, cmp.Or(rule.Reason, d.Reason), cmp.Or(doc, "Approval under the rule "+rule.ID)})
		}
	}
	if needs == nil {
		return []Need{{Reason: d.Reason, Text: "A rule that permits it"}}
	}
	return needs
}

func readsApprovals(rule *Rule) bool {
	for path := range expr.ContextPaths(expr.Condition(rule.Policy)) {
		if _, ok := below(path, "approvals"); ok {
			return true
		}
	}
	return false
}

// Refuses reports whether, with these facts, the rules deny every call of a tool, whatever its
// arguments and the totals. Where that would take a proof, it reports false.
func (r *Rules) Refuses(tool *Tool, facts *Facts) bool {
	best, _ := r.typed().partial(tool, facts).bounds(r, nil)
	return best.Denied()
}

// bounds returns the best and the worst decision that any call could get. known, if given, says
// which rules are known to match or not.
func (p *partial) bounds(rules *Rules, known map[string]bool) (best, worst Decision) {
	if p.open == nil {
		return p.decision, p.decision
	}
	e := evaluation{rules: rules, given: p.entities}
	env := eval.Env{Entities: &e, Principal: p.request.Principal, Action: p.request.Action, Resource: p.request.Resource, Context: types.NewRecord(p.context)}
	var inBest, inWorst ruleList
	for _, rule := range p.open {
		matches, certain := known[rule.ID]
		if !certain {
			matches, certain = expr.Test(eval.PolicyToNode((*ast.Policy)(rule.compiled.AST())).AsIsNode(), env, readsCall)
		}
		if certain && matches || !certain && rule.permits() {
			inBest = append(inBest, rule)
		}
		if certain && matches || !certain && !rule.permits() {
			inWorst = append(inWorst, rule)
		}
	}
	return p.finish(inBest), p.finish(inWorst)
}

// Request returns the call for a [Record]. It has no input, totals or shell, so it holds no argument.
// A tool that is not pinned is recorded as [AnyTool], since the caller chose its name.
func (c *ToolCall) Request(facts *Facts) (Request, error) {
	t := c.rules.typed()
	a := t.actions[ActionName(c.action)]
	q, err := t.query(a, facts)
	if q == nil {
		return Request{}, cmp.Or(err, errors.New("these rules know no tool calls by such a principal"))
	}
	request, err := a.request(q, facts, 0)
	if c.Invalid != nil {
		request.Invalid = c.Invalid.Reason
	}
	return request, err
}
