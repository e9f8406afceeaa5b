package engine

import (
	"iter"
	"maps"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/internal/expr"
)

// Mentions returns, sorted, the names of the labels and groups that the rules test for.
func (r *Rules) Mentions() (labels, groups []string) {
	labelSet, groupSet := map[string]bool{}, map[string]bool{}
	for _, rule := range r.rules {
		declared := r.schema.declaredFor(rule.Policy)
		for node := range expr.Nodes(expr.Condition(rule.Policy)) {
			for fact, literal := range comparedStrings(node) {
				for _, owner := range declared(fact.Arg) {
					entity, _ := owner.Type.(resolved.EntityType)
					switch stored := factTypes[types.EntityType(entity)] != nil; {
					case stored && fact.Value == "labels":
						labelSet[literal] = true
					case stored && fact.Value == "groups", slices.Equal(expr.Path(fact), []string{"context", "group"}):
						groupSet[literal] = true
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(labelSet)), slices.Sorted(maps.Keys(groupSet))
}

// namedIn returns, sorted, the entities and actions that a policy names in its scope and conditions.
func namedIn(policy *ast.Policy) []types.EntityUID {
	return expr.Entities(eval.PolicyToNode(policy).AsIsNode())
}

// comparedStrings yields an attribute with each string literal that node compares it with, looks up
// in it or looks it up among.
func comparedStrings(node ast.IsNode) iter.Seq2[ast.NodeTypeAccess, string] {
	operands := make([]ast.IsNode, 2)
	switch node.(type) {
	case ast.NodeTypeEquals, ast.NodeTypeNotEquals, ast.NodeTypeContains, ast.NodeTypeContainsAll, ast.NodeTypeContainsAny:
		operands = expr.Operands(node)
	}
	return func(yield func(ast.NodeTypeAccess, string) bool) {
		fact, ok := operands[0].(ast.NodeTypeAccess)
		other := operands[1]
		if !ok {
			if fact, ok = operands[1].(ast.NodeTypeAccess); !ok {
				return
			}
			other = operands[0]
		}
		for _, value := range expr.Elements(expr.Constant(other)) {
			if literal, ok := value.(types.String); ok && !yield(fact, string(literal)) {
				return
			}
		}
	}
}
