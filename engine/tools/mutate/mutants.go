// Package mutate makes small deliberate faults in rules, and finds those that no case notices.
package mutate

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/conditions"
)

// Mutant is a set of rules with one fault.
type Mutant struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Column      int    `json:"column"`
	Rule        string `json:"rule,omitzero"` // the ID of the changed rule, unless a group changed
	Description string `json:"description"`

	original *engine.Rules

	index  int         // of the changed rule
	policy *ast.Policy // what it becomes, or nil if it is dropped

	member, group types.EntityUID // or else an action that leaves a group
}

// String returns the position and the description.
func (m Mutant) String() string {
	if m.Rule == "" {
		return fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, m.Description)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s", m.File, m.Line, m.Column, m.Rule, m.Description)
}

// Rules builds the changed rules. They need not be valid: without its "has", a rule can fail.
func (m Mutant) Rules() *engine.Rules {
	if m.Rule == "" {
		groups := m.original.Schema().Actions[m.member].Entity.Parents.Slice()
		return m.original.WithGroups(m.member, slices.DeleteFunc(groups, m.isGroup))
	}
	rules := slices.Clone(m.original.All())
	if m.policy == nil {
		return m.original.WithRules(slices.Delete(rules, m.index, m.index+1))
	}
	rules[m.index] = m.changedRule()
	return m.original.WithRules(rules)
}

func (m Mutant) changedRule() engine.Rule {
	rule := m.original.All()[m.index]
	if rule.Policy = m.policy; m.policy != nil && m.policy.Effect == ast.EffectForbid {
		rule.Outcome = cmp.Or(rule.Outcome, engine.Forbidden)
	}
	return rule
}

func (m Mutant) isGroup(uid types.EntityUID) bool { return uid == m.group }

// All yields the mutants of a folder, in reading order. Of an overlay, only its own rules and actions are mutated.
func All(rules *engine.Rules) iter.Seq[Mutant] {
	return func(yield func(Mutant) bool) {
		for i, rule := range rules.All() {
			if rule.Builtin && rules.Manifest().Overlay {
				continue
			}
			for _, m := range ofRule(&rule) {
				if m.original, m.index = rules, i; !yield(m) {
					return
				}
			}
		}
		for _, m := range ofGroups(rules) {
			if !yield(m) {
				return
			}
		}
	}
}

func ofRule(rule *engine.Rule) (mutants []Mutant) {
	add := func(line, column int, description string, change func(*ast.Policy)) {
		m := Mutant{File: rule.File, Line: line, Column: column, Rule: rule.ID, Description: description}
		if change != nil {
			m.policy = new(*rule.Policy)
			change(m.policy)
		}
		mutants = append(mutants, m)
	}
	whole := func(description string, change func(*ast.Policy)) { add(rule.Line, rule.Column, description, change) }

	whole("drop the rule", nil)
	whole("swap permit and forbid", func(p *ast.Policy) { p.Effect = !p.Effect })
	if _, all := rule.Policy.Principal.(ast.ScopeTypeAll); !all {
		whole("apply to any principal", func(p *ast.Policy) { p.Principal = ast.ScopeTypeAll{} })
	}
	if _, all := rule.Policy.Resource.(ast.ScopeTypeAll); !all {
		whole("apply to any resource", func(p *ast.Policy) { p.Resource = ast.ScopeTypeAll{} })
	}
	if list, ok := rule.Policy.Action.(ast.ScopeTypeInSet); ok && len(list.Entities) > 1 {
		for i, action := range list.Entities {
			whole("do not apply to "+engine.ActionName(action), func(p *ast.Policy) {
				p.Action = ast.ScopeTypeInSet{Entities: without(list.Entities, i)}
			})
		}
	}
	for i, clause := range conditions.Of(rule) {
		body := clause.Body
		add(body.Line, body.Column, fmt.Sprintf("drop `%s { %s }`", clause.Keyword(), body.Text), func(p *ast.Policy) {
			p.Conditions = without(p.Conditions, i)
		})
		for _, e := range edits(body) {
			add(e.at.Line, e.at.Column, e.description, func(p *ast.Policy) {
				p.Conditions = slices.Clone(p.Conditions)
				p.Conditions[i].Body = e.node
			})
		}
	}
	return mutants
}

// edit is what an expression becomes through a change at or within it.
type edit struct {
	at          *conditions.Expr
	description string
	node        ast.IsNode
}

func edits(e *conditions.Expr) (all []edit) {
	if len(e.Parts) == 0 {
		all = append(all, edit{e, fmt.Sprintf("negate `%s`", e.Text), ast.Not(ast.NewNode(e.Node)).AsIsNode()})
		if node, operator := shifted(e.Node); node != nil {
			all = append(all, edit{e, fmt.Sprintf("use %s in `%s`", operator, e.Text), node})
		}
		return all
	}
	operands := make([]ast.IsNode, len(e.Parts))
	for i, part := range e.Parts {
		operands[i] = part.Node
	}
	_, branches := e.Node.(ast.NodeTypeIfThenElse)
	for i, part := range e.Parts {
		switch {
		case branches && i > 0:
			all = append(all, edit{part, fmt.Sprintf("always take `%s`", part.Text), part.Node})
		case !branches && len(operands) > 1:
			all = append(all, edit{part, fmt.Sprintf("drop `%s`", part.Text), e.With(without(operands, i))})
		}
		for _, inner := range edits(part) {
			operands[i] = inner.node
			inner.node = e.With(operands)
			all = append(all, inner)
		}
		operands[i] = part.Node
	}
	return all
}

// decimalShifts does for the methods of decimals what [shifted] does for operators.
var decimalShifts = map[types.Path]types.Path{
	"lessThan": "lessThanOrEqual", "lessThanOrEqual": "lessThan",
	"greaterThan": "greaterThanOrEqual", "greaterThanOrEqual": "greaterThan",
}

// shifted moves the boundary of a comparison by one step.
func shifted(node ast.IsNode) (_ ast.IsNode, operator string) {
	switch node := node.(type) {
	case ast.NodeTypeLessThan:
		return ast.NodeTypeLessThanOrEqual(node), "<="
	case ast.NodeTypeLessThanOrEqual:
		return ast.NodeTypeLessThan(node), "<"
	case ast.NodeTypeGreaterThan:
		return ast.NodeTypeGreaterThanOrEqual(node), ">="
	case ast.NodeTypeGreaterThanOrEqual:
		return ast.NodeTypeGreaterThan(node), ">"
	case ast.NodeTypeExtensionCall:
		if name, ok := decimalShifts[node.Name]; ok {
			return ast.NodeTypeExtensionCall{Name: name, Args: node.Args}, string(name)
		}
	}
	return nil, ""
}

func without[T any](list []T, i int) []T { return slices.Concat(list[:i], list[i+1:]) }

func ofGroups(rules *engine.Rules) (mutants []Mutant) {
	byName := func(a, b types.EntityUID) int { return strings.Compare(engine.ActionName(a), engine.ActionName(b)) }
	actions, declared := rules.Schema().Actions, declarations(rules.Folder())
	for _, member := range slices.SortedFunc(maps.Keys(actions), byName) {
		if _, builtin := engine.Builtin().Schema().Actions[member]; builtin && rules.Manifest().Overlay {
			continue
		}
		if rules.Schema().IsDerived(member) {
			continue // The groups of a pinned tool are derived, so nobody can get them wrong.
		}
		for _, group := range slices.SortedFunc(actions[member].Entity.Parents.All(), byName) {
			m := declared[engine.ActionName(member)]
			m.Description = fmt.Sprintf("take %s out of %s", engine.ActionName(member), engine.ActionName(group))
			m.original, m.member, m.group = rules, member, group
			mutants = append(mutants, m)
		}
	}
	slices.SortStableFunc(mutants, func(a, b Mutant) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column) })
	return mutants
}
