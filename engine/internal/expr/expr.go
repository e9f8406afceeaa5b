// Package expr reads Cedar expressions and values without a whole request.
package expr

import (
	"iter"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// Condition returns all that a policy asks apart from its action scope, as one expression.
func Condition(policy *ast.Policy) ast.IsNode {
	rest := *policy
	rest.Action = ast.ScopeTypeAll{}
	return eval.PolicyToNode(&rest).AsIsNode()
}

// Nodes yields an expression and all that are within it, each before its operands.
func Nodes(root ast.IsNode) iter.Seq[ast.IsNode] {
	return func(yield func(ast.IsNode) bool) {
		more := true
		ast.Inspect(ast.NewNode(root), func(node ast.IsNode) bool {
			more = more && yield(node)
			return more
		})
	}
}

// Entities returns, sorted, the entities and actions that an expression names.
func Entities(root ast.IsNode) (uids []types.EntityUID) {
	for node := range Nodes(root) {
		if literal, ok := node.(ast.NodeValue); ok {
			uids = AppendEntities(uids, literal.Value)
		}
	}
	slices.SortFunc(uids, CompareUIDs)
	return slices.Compact(uids)
}

// Constant returns the value of an expression that depends on no request or entity, or else nil.
func Constant(root ast.IsNode) types.Value {
	for node := range Nodes(root) {
		switch node.(type) {
		case ast.NodeTypeVariable, ast.NodeTypeAccess, ast.NodeTypeHas, ast.NodeTypeIn, ast.NodeTypeIsIn, ast.NodeTypeHasTag, ast.NodeTypeGetTag:
			return nil
		}
	}
	value, err := eval.Eval(root, eval.Env{})
	if err != nil {
		return nil
	}
	return value
}

// Operands returns the expressions directly within one, from left to right.
func Operands(n ast.IsNode) []ast.IsNode {
	var children []ast.IsNode
	atRoot := true
	ast.Inspect(ast.NewNode(n), func(child ast.IsNode) bool {
		if atRoot {
			atRoot = false
			return true
		}
		children = append(children, child)
		return false
	})
	return children
}

// ContextPaths yields the longest paths into the context that an expression reads, such as [input,
// amount]. With each comes whether its value is read, and not only whether it is there.
func ContextPaths(node ast.IsNode) iter.Seq2[[]string, bool] {
	return func(yield func([]string, bool) bool) {
		more := true
		ast.Inspect(ast.NewNode(node), func(n ast.IsNode) bool {
			has, onlyPresence := n.(ast.NodeTypeHas)
			if onlyPresence {
				n = ast.NodeTypeAccess(has)
			}
			path := Path(n)
			ok := path != nil && path[0] == "context"
			if ok && more {
				more = yield(path[1:], !onlyPresence)
			}
			return !ok && more
		})
	}
}

// Path returns the names in an expression such as context.agent.active, and nil for any other kind.
func Path(node ast.IsNode) []string {
	switch node := node.(type) {
	case ast.NodeTypeVariable:
		return []string{string(node.Name)}
	case ast.NodeTypeAccess:
		if owner := Path(node.Arg); owner != nil {
			return append(owner, string(node.Value))
		}
	}
	return nil
}

// Test evaluates a condition of which some parts are unknown. It is certain of its result if &&, ||
// and ! give the same whatever those parts are. A part that fails counts as unknown.
func Test(node ast.IsNode, env eval.Env, unknown func(ast.IsNode) bool) (holds, certain bool) {
	either := func(operands ast.BinaryNode, decisive bool) (bool, bool) {
		left, leftCertain := Test(operands.Left, env, unknown)
		if leftCertain && left == decisive {
			return decisive, true
		}
		right, rightCertain := Test(operands.Right, env, unknown)
		return right, rightCertain && (leftCertain || right == decisive)
	}
	switch n := node.(type) {
	case ast.NodeTypeAnd:
		return either(n.BinaryNode, false)
	case ast.NodeTypeOr:
		return either(n.BinaryNode, true)
	case ast.NodeTypeNot:
		holds, certain = Test(n.Arg, env, unknown)
		return !holds, certain
	}
	if unknown(node) {
		return false, false
	}
	value, err := eval.Eval(node, env)
	return value == types.True, err == nil
}
