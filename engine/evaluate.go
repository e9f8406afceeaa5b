package engine

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/internal/sets"
)

// Request is a Cedar request with its entities, before the standing stage. Its entities hide those
// of entities.json that have the same UID. Whatever it gives for a standing attribute is ignored.
type Request struct {
	Principal types.EntityUID `json:"principal"`
	Action    types.EntityUID `json:"action"`
	Resource  types.EntityUID `json:"resource"`
	Context   types.Record    `json:"context"`
	Entities  types.EntityMap `json:"entities"`
	// Invalid is the reason for which a tool call is denied before any rule is asked, if it is.
	Invalid string `json:"invalid,omitzero"`

	// Deciding adds what it reads of stored to Entities, so that a record of the request is whole.
	stored StoredEntities
	unfit  error // why the stored subject or resource cannot be read
}

func (r Request) plain() types.Request {
	return types.Request{Principal: r.Principal, Action: r.Action, Resource: r.Resource, Context: r.Context}
}

// Trace is a decision with the steps that led to it.
type Trace struct {
	Decision Decision
	// Steps has one entry for each standing attribute and standing action, then one for the action,
	// then one for its @also. It ends early at an error, and when the action is denied outright.
	Steps []Step
	// Entities is what every stage saw: the request's, those of entities.json, and the actions.
	Entities types.EntityGetter
}

// Step is one plain Cedar request on the way to a decision.
type Step struct {
	Attribute  []types.String   // the path of the standing attribute that it helps to fill, if any
	Request    types.Request    // after the standing stage, with the standing attributes in its context
	Rules      []*Rule          // those whose action scope matches, in reading order
	Decision   Decision         // of this request alone
	Diagnostic types.Diagnostic // cedar-go's own words, which may quote facts
}

// Evaluate decides a request, without the cache. Any error denies.
func (r *Rules) Evaluate(request Request) Decision {
	e := evaluation{rules: r, given: request.Entities}
	return e.decide(request)
}

// Trace is [Rules.Evaluate] with every step kept.
func (r *Rules) Trace(request Request) Trace {
	var trace Trace
	e := evaluation{rules: r, given: request.Entities, trace: &trace}
	trace.Entities = e.entities()
	trace.Decision = e.decide(request)
	return trace
}

// evaluation is one decision under way.
type evaluation struct {
	rules   *Rules
	given   types.EntityMap
	stored  StoredEntities
	trace   *Trace
	mutant  *Mutant
	missing error
}

// layers are sets of entities. A lookup takes the first set that has the UID.
type layers [3]types.EntityMap

// Get implements [types.EntityGetter].
func (l layers) Get(uid types.EntityUID) (types.Entity, bool) {
	for _, entities := range l {
		if entity, ok := entities[uid]; ok {
			return entity, true
		}
	}
	return types.Entity{}, false
}

func (e *evaluation) entities() layers {
	return layers{e.rules.schema.ActionEntities, e.given, e.rules.entities.Listed}
}

// Get implements [types.EntityGetter].
func (e *evaluation) Get(uid types.EntityUID) (types.Entity, bool) {
	if e.mutant != nil {
		if action, ok := e.mutant.moved[uid]; ok {
			return action, true
		}
	}
	if entity, ok := e.entities().Get(uid); ok {
		return entity, true
	}
	if entity, err := e.rules.entities.read(e.stored, uid); err != nil {
		e.missing = err
		return entity, false
	} else if !entity.UID.IsZero() {
		e.given[uid] = entity
		return entity, true
	}
	// Cedar takes a missing entity to have no attributes and no ancestors, so a forbid that asks for
	// either would let the request pass. Plain Cedar projects count on that; served rules must not.
	if e.rules.schema.Served() && len(e.rules.schema.Entities[uid.Type].Shape) > 0 && !e.isParent(uid) {
		e.missing = fmt.Errorf("the rules read a %s that is not among the facts", uid.Type)
	}
	return types.Entity{}, false
}

// isParent reports whether uid is looked up merely as the top of a hierarchy.
func (e *evaluation) isParent(uid types.EntityUID) bool {
	for _, entities := range [...]types.EntityMap{e.given, e.rules.entities.Listed} {
		for _, entity := range entities {
			if entity.Parents.Contains(uid) {
				return true
			}
		}
	}
	return false
}

func (e *evaluation) decide(given Request) Decision {
	if given.Invalid != "" {
		return denial(given.Invalid)
	}
	if given.unfit != nil {
		return failure(given.unfit)
	}
	e.stored = given.stored
	request, denied := e.prepare(given.plain())
	if denied != nil {
		return *denied
	}
	return e.conclude(request)
}

// prepare returns the request with its standing attributes, or why it is denied without them.
func (e *evaluation) prepare(request types.Request) (_ types.Request, denied *Decision) {
	if !e.rules.schema.Applies(request.Action, request.Principal.Type, request.Resource.Type) {
		return request, new(denial(ReasonUnknownAction))
	}
	asked := request
	for _, attribute := range e.rules.wiring[request.Action].Standing {
		var holds types.Value
		if question, ok := e.standingRequest(attribute, asked); ok {
			standing := e.standing(question, attribute.Path)
			if standing.Err != nil {
				return request, new(failure(standing.Err, standing.RuleIDs...))
			}
			holds = stringSet(standing.Holds)
		}
		request.Context = expr.With(request.Context, holds, attribute.Path...)
	}
	return request, nil
}

// conclude decides a prepared request, by its action and then by that action's @also.
func (e *evaluation) conclude(request types.Request) Decision {
	decision := e.authorize(request, nil)
	if also := e.rules.wiring[request.Action].AlsoFor(request.Principal.Type); !also.IsZero() && (decision.Allowed || decision.Waiting()) {
		request.Action = also
		decision = decision.and(e.authorize(request, nil))
	}
	return decision
}

// standingRequest returns the question behind an attribute, without an action, unless it is absent.
func (e *evaluation) standingRequest(attribute StandingAttribute, asked types.Request) (types.Request, bool) {
	if _, ok := expr.At(asked.Context, attribute.Path[:len(attribute.Path)-1]...).(types.Record); !ok {
		return types.Request{}, false
	}
	principal, hasPrincipal := follow(attribute.Of, asked, e).(types.EntityUID)
	resource, hasResource := follow(attribute.At, asked, e).(types.EntityUID)
	if !hasPrincipal || !hasResource {
		return types.Request{}, false
	}
	context := types.RecordMap{}
	for name := range e.rules.schema.StandingContext {
		if value, ok := asked.Context.Get(name); ok {
			context[name] = value
		}
	}
	maps.Insert(context, attribute.With.All())
	return types.Request{Principal: principal, Resource: resource, Context: types.NewRecord(context)}, true
}

// standing asks the request with each standing action.
func (e *evaluation) standing(request types.Request, path []types.String) (standing Standing) {
	for _, request.Action = range e.rules.schema.Standing {
		switch decision := e.authorize(request, path); {
		case decision.Err != nil:
			return Standing{RuleIDs: decision.PolicyIDs, Err: decision.Err}
		case decision.Allowed:
			standing.Holds = append(standing.Holds, string(request.Action.ID))
			standing.RuleIDs = sets.Union(standing.RuleIDs, decision.PolicyIDs)
		}
	}
	slices.Sort(standing.Holds)
	standing.Holds = slices.Clip(standing.Holds)
	return standing
}

func stringSet(strings []string) types.Set {
	values := make([]types.Value, len(strings))
	for i, s := range strings {
		values[i] = types.String(s)
	}
	return types.NewSet(values...)
}

// authorize decides one plain Cedar request.
func (e *evaluation) authorize(request types.Request, path []types.String) Decision {
	if !e.rules.schema.Applies(request.Action, request.Principal.Type, request.Resource.Type) {
		return denial(ReasonUnknownAction)
	}
	list := ruleList(e.rules.For(request.Action))
	if e.mutant != nil {
		list = e.mutant.apply(list, request.Action)
	}
	matched, diagnostic, failed := e.match(list, request)
	decision := matched.decision(e.rules.schema.IsTool(request.Action))
	if failed != nil {
		decision = *failed
	}
	if e.trace != nil {
		e.trace.Steps = append(e.trace.Steps, Step{path, request, list, decision, diagnostic})
	}
	return decision
}

// match returns, in reading order, the forbids that match, or if there are none, the permits.
func (e *evaluation) match(list ruleList, request types.Request) (matched ruleList, _ types.Diagnostic, failed *Decision) {
	_, diagnostic := cedar.Authorize(list, e, request)
	// Cedar skips a policy that fails, which for a forbid would let the request pass.
	if len(diagnostic.Errors) > 0 {
		var ids []string
		for _, failed := range diagnostic.Errors {
			ids = append(ids, string(failed.PolicyID))
		}
		return nil, diagnostic, new(failure(fmt.Errorf("the rule %q could not be evaluated", ids[0]), ids...))
	}
	if e.missing != nil {
		return nil, diagnostic, new(failure(e.missing))
	}
	reasons := diagnostic.Reasons
	for _, rule := range list {
		if len(reasons) > 0 && rule.ID == string(reasons[0].PolicyID) {
			matched, reasons = append(matched, rule), reasons[1:]
		}
	}
	return matched, diagnostic, nil
}

// ruleList hands rules to cedar-go in reading order, where its own policy set has map order.
type ruleList []*Rule

// All implements [cedar.PolicyIterator].
func (list ruleList) All() iter.Seq2[cedar.PolicyID, *cedar.Policy] {
	return func(yield func(cedar.PolicyID, *cedar.Policy) bool) {
		for _, rule := range list {
			if !yield(cedar.PolicyID(rule.ID), rule.compiled) {
				return
			}
		}
	}
}

// decision returns the decision in which these rules match. Only a tool call can wait: for a forbid
// that asks for approval, unless another denies it outright, and for want of a permit.
func (list ruleList) decision(canWait bool) Decision {
	const permit, waiting, denied = 0, 1, 2
	precedence := func(rule *Rule) int {
		switch {
		case rule.permits():
			return permit
		case canWait && rule.Outcome == ApprovalRequired:
			return waiting
		}
		return denied
	}
	if len(list) == 0 && canWait {
		return Decision{Reason: ReasonApprovalRequired, Outcome: ApprovalRequired}
	}
	if len(list) == 0 {
		return denial(ReasonNotPermitted)
	}
	first := slices.MaxFunc(list, func(a, b *Rule) int { return precedence(a) - precedence(b) })
	decision := Decision{Allowed: first.permits(), PolicyIDs: make([]string, 0, len(list))}
	if !decision.Allowed {
		decision.Reason, decision.Outcome = first.Reason, first.Outcome
	}
	for _, rule := range list {
		if precedence(rule) == precedence(first) {
			decision.PolicyIDs = append(decision.PolicyIDs, rule.ID)
			decision.Audit = decision.Audit || decision.Allowed && rule.Audit
		}
	}
	return decision
}

func (r *Rule) permits() bool { return r.Policy.Effect == ast.EffectPermit }
