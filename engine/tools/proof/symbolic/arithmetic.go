package symbolic

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/tools/proof/circuit"
)

const (
	day     = 86_400_000
	perUnit = 10_000 // of a decimal
)

// milliseconds gives the size of the unit that each method of a duration counts.
var milliseconds = map[types.Path]int64{
	"toMilliseconds": 1, "toSeconds": 1000, "toMinutes": 60_000, "toHours": 3_600_000, "toDays": day,
}

// less returns a < b, or its opposite if negate is true, for two numbers of one of the units.
func (st *State) less(a, b Value, negate Bit, units ...unit) Field {
	x, _ := a.(number)
	y, _ := b.(number)
	if x.unit != y.unit || !slices.Contains(units, x.unit) {
		return absent
	}
	return truth(st.c.Xor(st.c.Less(x.bits, y.bits), negate))
}

// AtMost returns whether a <= b, where each is a Long or a decimal.
func (st *State) AtMost(a, b Value) Bit {
	x, _ := a.(number)
	y, _ := b.(number)
	if x.unit == y.unit {
		return st.c.Less(y.bits, x.bits).Not()
	}
	if x.unit == long {
		scaled, overflow := st.c.Scale(x.bits, perUnit)
		return st.c.If(overflow, x.bits.Negative(), st.c.Less(y.bits, scaled).Not())
	}
	scaled, overflow := st.c.Scale(y.bits, perUnit)
	return st.c.If(overflow, y.bits.Negative().Not(), st.c.Less(scaled, x.bits).Not())
}

// SameNumbers returns whether two records agree wherever one has a Long and the other a decimal.
func (st *State) SameNumbers(a, b Field) Bit {
	same := yes
	switch x := a.Value.(type) {
	case Record:
		y, _ := b.Value.(Record)
		for _, name := range sorted(x) {
			same = st.c.And(same, st.SameNumbers(x[name], y.Get(name)))
		}
	case number:
		if y, ok := b.Value.(number); ok && x.unit != y.unit {
			if x.unit == decimal {
				x, y = y, x
			}
			scaled, overflow := st.c.Scale(x.bits, perUnit)
			same = st.c.And(st.c.Xor(a.Present, b.Present).Not(), st.c.And(overflow.Not(), st.c.Equal(scaled, y.bits)))
		}
	}
	return same
}

// compute applies op, which fails on overflow, to numbers of the units left and right.
func compute(op func(a, b circuit.Word) (circuit.Word, Bit), a, b Value, left, right, result unit) Field {
	x, _ := a.(number)
	y, _ := b.(number)
	if x.unit != left || y.unit != right {
		return absent
	}
	bits, overflow := op(x.bits, y.bits)
	return Field{overflow.Not(), number{result, bits}}
}

func (st *State) multiply(n ast.IsNode, a, b Value) Field {
	return compute(func(x, y circuit.Word) (circuit.Word, Bit) {
		if factor, ok := x.Const(); ok {
			return st.c.Scale(y, factor)
		}
		if factor, ok := y.Const(); ok {
			return st.c.Scale(x, factor)
		}
		product := st.Approximations.uninterpreted(n, "*", resolved.LongType{}, a, b)
		return product.Value.(number).bits, product.Present.Not()
	}, a, b, long, long, long)
}

// call applies a function or method of an extension type.
func (st *State) call(n ast.NodeTypeExtensionCall, args []Value) Field {
	if len(args) == 0 {
		return absent
	}
	a, b := args[0], args[len(args)-1]
	switch n.Name {
	case "lessThan":
		return st.less(a, b, no, decimal)
	case "greaterThan":
		return st.less(b, a, no, decimal)
	case "lessThanOrEqual":
		return st.less(b, a, yes, decimal)
	case "greaterThanOrEqual":
		return st.less(a, b, yes, decimal)
	case "offset":
		return compute(st.c.Add, a, b, datetime, duration, datetime)
	case "durationSince":
		return compute(st.c.Sub, a, b, datetime, datetime, duration)
	case "toTime":
		return compute(st.timeOfDay, a, a, datetime, datetime, duration)
	case "toDate":
		return compute(st.c.Sub, a, compute(st.timeOfDay, a, a, datetime, datetime, duration).Value, datetime, duration, datetime)
	}
	if size, ok := milliseconds[n.Name]; ok {
		return compute(st.divideTowardZero, a, st.Literal(types.Long(size)), duration, long, long)
	}
	return st.Approximations.callOnAtoms(n, args)
}

func (st *State) timeOfDay(t, _ circuit.Word) (circuit.Word, Bit) {
	_, remainder := st.c.Divide(t, day)
	return remainder, no
}

func (st *State) divideTowardZero(a, b circuit.Word) (circuit.Word, Bit) {
	divisor, _ := b.Const()
	raised, _ := st.c.Add(a, st.c.IfWord(a.Negative(), circuit.ConstWord(divisor-1, 64), circuit.ConstWord(0, 64)))
	quotient, _ := st.c.Divide(raised, divisor)
	return quotient, no
}
