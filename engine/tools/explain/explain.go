// Package explain says why a decision came out as it did: what was held and by which rules, which
// rules matched, and the value of each of their conditions. An explanation quotes facts.
package explain

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/conditions"
)

// Explanation is a decision with the way to it.
type Explanation struct {
	Principal string          `json:"principal"`
	Action    string          `json:"action"`
	Resource  string          `json:"resource"`
	Decision  engine.Decision `json:"decision"`
	Error     string          `json:"error,omitzero"`
	// Cause is the rule that denied, made the call wait or failed, if one did. Its decisive conditions say why.
	Cause    *Rule      `json:"cause,omitzero"`
	Standing []Standing `json:"standing"`
	// Rules are those that speak of this request, matching or not, in reading order. Those of a
	// second action (@also) follow those of the first.
	Rules []Rule `json:"rules"`
}

// Standing is the value of one standing attribute, with its sources.
type Standing struct {
	Attribute string  `json:"attribute"` // such as "context.holds"
	Principal string  `json:"principal"`
	Resource  string  `json:"resource"`
	Holds     []Right `json:"holds"`    // each with the permits that give it
	Withheld  []Right `json:"withheld"` // given by a permit; each with the forbids that take it away
}

// Right is a standing action, with the IDs of the rules that decided it.
type Right struct {
	Name  string   `json:"name"`
	Rules []string `json:"rules"`
}

// Rule is one rule as it met one request.
type Rule struct {
	ID      string           `json:"id"`
	Action  string           `json:"action"`
	Effect  string           `json:"effect"` // "permit" or "forbid"
	Reason  string           `json:"reason,omitzero"`
	Builtin bool             `json:"builtin"`
	File    string           `json:"file"`
	Line    int              `json:"line"`
	Matched conditions.Value `json:"matched"`
	Clauses []Clause         `json:"clauses"`
}

// Clause is one when or unless.
type Clause struct {
	Keyword    string      `json:"keyword"`
	Text       string      `json:"text"`
	Line       int         `json:"line"`
	Conditions []Condition `json:"conditions"`
}

// Condition is a part of a clause that has no &&, || or ! of its own.
type Condition struct {
	Text   string           `json:"text"`
	Line   int              `json:"line"`
	Column int              `json:"column"`
	Value  conditions.Value `json:"value"`
	// Decisive marks the conditions that decided whether the rule matched.
	Decisive bool   `json:"decisive"`
	Facts    []Fact `json:"facts,omitempty"`
}

// Fact is something that a condition read, with its value in Cedar's notation.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Request decides a request and explains the decision.
func Request(rules *engine.Rules, request engine.Request) Explanation {
	trace := rules.Trace(request)
	x := Explanation{
		Principal: request.Principal.String(),
		Action:    engine.ActionName(request.Action),
		Resource:  request.Resource.String(),
		Decision:  trace.Decision,
	}
	if trace.Decision.Err != nil {
		x.Error = trace.Decision.Err.Error()
	}
	if request.Invalid != "" {
		x.Error = "the call is refused for its tool or arguments, before any rule is asked"
	}
	var last []Rule
	for _, step := range trace.Steps {
		last = explainStep(step, conditions.Env(trace, step))
		if step.Attribute == nil {
			x.Rules = append(x.Rules, last...)
		} else {
			x.addStanding(step, last)
		}
		if failures := step.Diagnostic.Errors; len(failures) > 0 {
			x.Error += ": " + failures[0].Message
		}
	}
	// A trace ends with the step that denied. A call that waits has gone on to its second action.
	if trace.Decision.Waiting() {
		last = x.Rules
	}
	if d := trace.Decision; !d.Allowed && len(d.PolicyIDs) > 0 {
		if i := slices.IndexFunc(last, func(r Rule) bool { return r.ID == d.PolicyIDs[0] }); i >= 0 {
			x.Cause = &last[i]
		}
	}
	return x
}

func (x *Explanation) addStanding(step engine.Step, rules []Rule) {
	path := []string{"context"}
	for _, name := range step.Attribute {
		path = append(path, string(name))
	}
	attribute := strings.Join(path, ".")
	if n := len(x.Standing); n == 0 || x.Standing[n-1].Attribute != attribute {
		x.Standing = append(x.Standing, Standing{
			Attribute: attribute, Principal: step.Request.Principal.String(), Resource: step.Request.Resource.String(),
		})
	}
	s, right := &x.Standing[len(x.Standing)-1], Right{string(step.Request.Action.ID), step.Decision.PolicyIDs}
	if step.Decision.Allowed {
		s.Holds = append(s.Holds, right)
	} else if slices.ContainsFunc(rules, func(r Rule) bool { return r.Effect == "permit" && r.Matched == conditions.True }) {
		s.Withheld = append(s.Withheld, right)
	}
}

func explainStep(step engine.Step, env eval.Env) (rules []Rule) {
	for _, rule := range step.Rules {
		if !conditions.InScope(rule.Policy, env) {
			continue
		}
		r := Rule{
			ID: rule.ID, Action: engine.ActionName(step.Request.Action), Effect: "forbid", Reason: rule.Reason,
			Builtin: rule.Builtin, File: rule.File, Line: rule.Line,
		}
		if rule.Policy.Effect == ast.EffectPermit {
			r.Effect = "permit"
		}
		r.Matched, r.Clauses = explainClauses(conditions.Of(rule), env)
		rules = append(rules, r)
	}
	return rules
}

func explainClauses(clauses []conditions.Clause, env eval.Env) (conditions.Value, []Clause) {
	values := map[*conditions.Expr]conditions.Value{}
	matched, decisive := conditions.Match(clauses, env, func(e *conditions.Expr, v conditions.Value) { values[e] = v })
	explained := make([]Clause, len(clauses))
	for i, clause := range clauses {
		explained[i] = Clause{Keyword: clause.Keyword(), Text: clause.Body.Text, Line: clause.Body.Line}
		for e := range clause.Body.Conditions() {
			c := Condition{Text: e.Text, Line: e.Line, Column: e.Column, Value: conditions.Skipped}
			if value, seen := values[e]; seen {
				c.Value, c.Decisive, c.Facts = value, slices.Contains(decisive, e), factsOf(e.Node, env)
			}
			explained[i].Conditions = append(explained[i].Conditions, c)
		}
	}
	return matched, explained
}

// factsOf returns the attributes that a node reads. Whole records would say too much.
func factsOf(node ast.IsNode, env eval.Env) (facts []Fact) {
	ast.Inspect(ast.NewNode(node), func(n ast.IsNode) bool {
		path := expr.Path(n)
		if len(path) < 2 {
			return true
		}
		value, err := eval.Eval(n, env)
		if _, record := value.(types.Record); err == nil && !record {
			if fact := (Fact{strings.Join(path, "."), expr.Text(value)}); !slices.Contains(facts, fact) {
				facts = append(facts, fact)
			}
		}
		return false
	})
	return facts
}
