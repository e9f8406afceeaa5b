package symbolic

import (
	"fmt"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"example.com/assent/engine/internal/expr"
	"example.com/assent/engine/tools/proof/circuit"
)

// Env is a request as one set of rules sees it.
type Env struct {
	View
	Principal, Action, Resource Value
	Context                     Record
}

// Key returns a text that two environments of one view share only if they are the same wires.
func (e *Env) Key() string { return keyOf(e.Principal, e.Action, e.Resource, e.Context) }

// Test evaluates a condition. It never both holds and fails.
func (e *Env) Test(n ast.IsNode) (holds, fails Bit) {
	v, fails := e.Eval(n)
	b, ok := v.(boolean)
	if !ok {
		return no, yes
	}
	return e.c.And(Bit(b), fails.Not()), fails
}

// Eval evaluates an expression. The value means nothing when the evaluation fails.
func (e *Env) Eval(n ast.IsNode) (v Value, fails Bit) {
	if e.exhausted() {
		return nil, yes
	}
	switch n := n.(type) {
	case ast.NodeValue:
		return e.Literal(n.Value), no
	case ast.NodeTypeVariable:
		return e.variable(n.Name), no
	case ast.NodeTypeAnd:
		return e.branch(n.Left, func() (Value, Bit) { return e.condition(n.Right) }, always(no))
	case ast.NodeTypeOr:
		return e.branch(n.Left, always(yes), func() (Value, Bit) { return e.condition(n.Right) })
	case ast.NodeTypeIfThenElse:
		return e.branch(n.If, func() (Value, Bit) { return e.Eval(n.Then) }, func() (Value, Bit) { return e.Eval(n.Else) })
	case ast.NodeTypeIsIn:
		return e.branch(n.NodeTypeIs, func() (Value, Bit) {
			return e.Eval(ast.NodeTypeIn{BinaryNode: ast.BinaryNode{Left: n.Left, Right: n.Entity}})
		}, always(no))
	}

	// Every other operation evaluates all its operands, and fails if one does.
	var args []Value
	fails = no
	for _, operand := range expr.Operands(n) {
		arg, argFails := e.Eval(operand)
		if arg == nil || argFails == yes {
			return nil, yes
		}
		args, fails = append(args, arg), e.c.Or(fails, argFails)
	}
	result := e.apply(n, args)
	if result.Value == nil {
		return nil, yes
	}
	return result.Value, e.c.Or(fails, result.Present.Not())
}

func (e *Env) variable(name types.String) Value {
	switch name {
	case "principal":
		return e.Principal
	case "action":
		return e.Action
	case "resource":
		return e.Resource
	default:
		return e.Context
	}
}

func (e *Env) condition(n ast.IsNode) (Value, Bit) {
	holds, fails := e.Test(n)
	return boolean(holds), fails
}

func always(b Bit) func() (Value, Bit) {
	return func() (Value, Bit) { return boolean(b), no }
}

// branch evaluates a conditional, in which only the branch that is taken can fail.
func (e *Env) branch(cond ast.IsNode, then, els func() (Value, Bit)) (Value, Bit) {
	holds, fails := e.Test(cond)
	var a, b Value
	aFails, bFails := no, no
	if holds != no {
		a, aFails = then()
	}
	if holds != yes && fails != yes {
		b, bFails = els()
	}
	return e.ifValue(holds, a, b), e.c.Or(fails, e.c.If(holds, aFails, bFails))
}

func truth(b Bit) Field { return Field{yes, boolean(b)} }

// apply performs an operation on its operands. The result is absent when the operation fails.
func (e *Env) apply(n ast.IsNode, args []Value) Field {
	switch n := n.(type) {
	case ast.NodeTypeNot:
		if b, ok := args[0].(boolean); ok {
			return truth(Bit(b).Not())
		}
	case ast.NodeTypeEquals:
		return truth(e.equal(args[0], args[1]))
	case ast.NodeTypeNotEquals:
		return truth(e.equal(args[0], args[1]).Not())
	case ast.NodeTypeLessThan:
		return e.less(args[0], args[1], no, long, datetime, duration)
	case ast.NodeTypeGreaterThan:
		return e.less(args[1], args[0], no, long, datetime, duration)
	case ast.NodeTypeLessThanOrEqual:
		return e.less(args[1], args[0], yes, long, datetime, duration)
	case ast.NodeTypeGreaterThanOrEqual:
		return e.less(args[0], args[1], yes, long, datetime, duration)
	case ast.NodeTypeAdd:
		return compute(e.c.Add, args[0], args[1], long, long, long)
	case ast.NodeTypeSub:
		return compute(e.c.Sub, args[0], args[1], long, long, long)
	case ast.NodeTypeNegate:
		return compute(e.c.Sub, e.Literal(types.Long(0)), args[0], long, long, long)
	case ast.NodeTypeMult:
		return e.multiply(n, args[0], args[1])
	case ast.NodeTypeExtensionCall:
		return e.call(n, args)
	case ast.NodeTypeLike:
		return e.patterns.like(args[0], n.Value)
	case ast.NodeTypeRecord:
		r := Record{}
		for i, element := range n.Elements {
			r[element.Key] = Field{yes, args[i]}
		}
		return Field{yes, r}
	case ast.NodeTypeSet:
		var s set
		for _, arg := range args {
			s.items = append(s.items, Field{yes, arg})
		}
		return Field{yes, s}
	case ast.NodeTypeAccess:
		f, _ := e.Select(args[0], n.Value)
		return f
	case ast.NodeTypeHas:
		if f, ok := e.Select(args[0], n.Value); ok {
			return Field{e.FailsOn(args[0]).Not(), boolean(f.Present)}
		}
	case ast.NodeTypeGetTag:
		f, _ := e.tag(args[0], args[1])
		return f
	case ast.NodeTypeHasTag:
		if f, ok := e.tag(args[0], args[1]); ok {
			return Field{e.FailsOn(args[0]).Not(), boolean(f.Present)}
		}
	case ast.NodeTypeIs:
		if c, ok := as(args[0], sort.isEntity); ok {
			return truth(e.any(c, func(a *atom) Bit { return circuit.Const(a.sort == sort(n.EntityType)) }))
		}
	case ast.NodeTypeIn:
		return e.in(args[0], args[1])
	case ast.NodeTypeIsEmpty:
		if s, ok := args[0].(set); ok {
			return truth(e.sets.isEmpty(s))
		}
	case ast.NodeTypeContains:
		if s, ok := args[0].(set); ok {
			return truth(e.sets.contains(s, args[1]))
		}
	case ast.NodeTypeContainsAll:
		return onSets(e.sets.subset, args[1], args[0])
	case ast.NodeTypeContainsAny:
		return onSets(e.sets.overlap, args[0], args[1])
	default:
		e.err = fmt.Errorf("%s is not understood", Text(n))
	}
	return absent
}

func onSets(op func(a, b set) Bit, a, b Value) Field {
	x, xOK := a.(set)
	y, yOK := b.(set)
	if !xOK || !yOK {
		return absent
	}
	return truth(op(x, y))
}
