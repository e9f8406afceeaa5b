// Package expr reads Cedar expressions without a request.
package expr

import (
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

// Elements returns the elements of a set, or any other value as the only one.
func Elements(value types.Value) []types.Value {
	if set, ok := value.(types.Set); ok {
		return slices.Collect(set.All())
	}
	return []types.Value{value}
}
