package report

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/symbolic"
)

// Threshold is a number that a rule compares a fact with, and that has changed.
type Threshold struct {
	Fact string `json:"fact"`
	Old  string `json:"old"`
	New  string `json:"new"`
	Rose bool   `json:"rose"`
}

// Approval says how the approvals that some calls need have changed.
type Approval struct {
	// Dropped and Added have what the calls no longer wait for, and what they now wait for, in the
	// words of the rules' @doc.
	Dropped []string `json:"dropped,omitempty"`
	Added   []string `json:"added,omitempty"`
	// Of calls that were not allowed and now are, Unattended says that some run with no approval at
	// all, and Attended that none does.
	Unattended bool `json:"unattended,omitzero"`
	Attended   bool `json:"attended,omitzero"`
}

// sentences says in plain words what is behind a change. quote marks the text that is a policy's.
func (c *Change) sentences(quote func(string) string) (all []string) {
	for _, t := range c.Thresholds {
		verb := "fell"
		if t.Rose {
			verb = "rose"
		}
		all = append(all, fmt.Sprintf("The threshold on %s %s from %s to %s.", quote(t.Fact), verb, t.Old, t.New))
	}
	for _, need := range c.Approval.Dropped {
		all = append(all, fmt.Sprintf("No longer needed for these calls: %s.", quote(need)))
	}
	for _, need := range c.Approval.Added {
		all = append(all, fmt.Sprintf("Now needed for these calls: %s.", quote(need)))
	}
	if c.Approval.Unattended {
		all = append(all, "Some of these calls now run without anyone's approval.")
	} else if c.Approval.Attended {
		all = append(all, "They run only with an approval.")
	}
	return all
}

func approvalOf(c *proof.Change, before, after *engine.Rules) (a Approval) {
	request := c.Example.New.Request
	needs := func(rules *engine.Rules, d engine.Decision) (texts []string) {
		for _, need := range rules.Needs(request.Action, d) {
			texts = append(texts, strings.TrimSuffix(need.Text, "."))
		}
		return texts
	}
	if c.New.Allowed {
		a.Dropped = needs(before, c.Example.Old.Decision)
		a.Unattended, a.Attended = c.Unattended, !c.Unattended && !c.Old.Allowed && after.Schema().IsTool(request.Action)
	} else if c.Old.Allowed {
		a.Added = needs(after, c.Example.New.Decision)
	}
	return a
}

// thresholds returns those facts that both versions of a rule compare with numbers, of which one differs.
func thresholds(cause proof.Cause) (changed []Threshold) {
	if cause.Old == nil || cause.New == nil {
		return nil
	}
	before, after := comparisons(cause.Old), comparisons(cause.New)
	only := func(in, notIn []comparison, fact string) []comparison {
		return slices.DeleteFunc(slices.Clone(in), func(c comparison) bool { return c.fact != fact || slices.Contains(notIn, c) })
	}
	for _, c := range before {
		if gone, added := only(before, after, c.fact), only(after, before, c.fact); len(gone) == 1 && len(added) == 1 && gone[0] == c {
			was, _ := new(big.Rat).SetString(c.number)
			now, _ := new(big.Rat).SetString(added[0].number)
			changed = append(changed, Threshold{c.fact, c.number, added[0].number, now.Cmp(was) > 0})
		}
	}
	return changed
}

// A comparison is a test of whether a fact is above or below a number.
type comparison struct{ fact, number string }

func comparisons(rule *engine.Rule) (found []comparison) {
	for node := range expr.Nodes(expr.Condition(rule.Policy)) {
		var sides []ast.IsNode
		switch node.(type) {
		// Of the methods with two operands, only comparisons take a decimal.
		case ast.NodeTypeLessThan, ast.NodeTypeLessThanOrEqual, ast.NodeTypeGreaterThan, ast.NodeTypeGreaterThanOrEqual, ast.NodeTypeExtensionCall:
			sides = expr.Operands(node)
		}
		for i := 0; len(sides) == 2 && i < 2; i++ {
			if number := numberOf(sides[i]); number != "" {
				found = append(found, comparison{strings.TrimPrefix(symbolic.Text(sides[1-i]), "context."), number})
			}
		}
	}
	return found
}

// numberOf returns the digits of a literal Long or decimal, and "" for any other expression.
func numberOf(node ast.IsNode) string {
	var value types.Value
	switch n := node.(type) {
	case ast.NodeValue:
		value = n.Value
	case ast.NodeTypeExtensionCall:
		if literal, ok := n.Args[0].(ast.NodeValue); ok && n.Name == "decimal" {
			text, _ := literal.Value.(types.String)
			value, _ = types.ParseDecimal(string(text))
		}
	}
	switch value.(type) {
	case types.Long, types.Decimal:
		return strings.TrimSuffix(value.String(), ".0")
	}
	return ""
}

// callText writes a tool call as the agent makes it, and returns "" for any other request.
func callText(rules *engine.Rules, request engine.Request) string {
	input, ok := request.Context.Get("input")
	if !ok || !rules.Schema().IsTool(request.Action) {
		return ""
	}
	return engine.ActionName(request.Action) + " " + expr.Format(input, jsonText)
}

func jsonText(scalar types.Value) string {
	if text, ok := scalar.(types.String); ok {
		quoted, _ := jsontext.AppendQuote(nil, text) // Cedar's strings are UTF-8.
		return string(quoted)
	}
	return scalar.String()
}
