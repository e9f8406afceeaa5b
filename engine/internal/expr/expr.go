// Package expr reads Cedar expressions without a whole request.
package expr

import (
	"iter"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
)

// Constant returns the value of an expression that depends on no request or entity, or else nil.
func Constant(node ast.IsNode) types.Value {
	fixed := true
	ast.Inspect(ast.NewNode(node), func(n ast.IsNode) bool {
		switch n.(type) {
		case ast.NodeTypeVariable, ast.NodeTypeAccess, ast.NodeTypeHas, ast.NodeTypeIn, ast.NodeTypeIsIn, ast.NodeTypeHasTag, ast.NodeTypeGetTag:
			fixed = false
		}
		return fixed
	})
	if !fixed {
		return nil
	}
	value, err := eval.Eval(node, eval.Env{})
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

// Elements returns the elements of a set, or any other value as the only one.
func Elements(value types.Value) []types.Value {
	if set, ok := value.(types.Set); ok {
		return slices.Collect(set.All())
	}
	return []types.Value{value}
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
			path, ok := contextPath(n)
			if ok && more {
				more = yield(path, !onlyPresence)
			}
			return !ok && more
		})
	}
}

func contextPath(node ast.IsNode) (path []string, ok bool) {
	switch node := node.(type) {
	case ast.NodeTypeVariable:
		return nil, node.Name == "context"
	case ast.NodeTypeAccess:
		if path, ok = contextPath(node.Arg); ok {
			return append(path, string(node.Value)), true
		}
	}
	return nil, false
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
