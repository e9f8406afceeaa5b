package arguments

import (
	"maps"
	"math/big"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Bound is the range of the number at a path, with both ends included. An open end is nil.
type Bound struct {
	Path     []string
	Min, Max types.Value
}

// Bounds returns the ranges of the numbers in a value that is at path, apart from those in arrays.
func (t *Type) Bounds(path []string) (bounds []Bound) {
	for _, bound := range t.bounds {
		bounds = append(bounds, Bound{path, bound.Min, bound.Max})
	}
	for _, name := range slices.Sorted(maps.Keys(t.members)) {
		bounds = append(bounds, t.members[name].Bounds(append(slices.Clip(path), name))...)
	}
	return bounds
}

func (t *Type) readBounds(applied []*jsonschema.Schema) {
	for _, s := range applied {
		for _, bound := range []Bound{
			{Min: t.nearest(s.Minimum, 1, false), Max: t.nearest(s.Maximum, -1, false)},
			{Min: t.nearest(s.ExclusiveMinimum, 1, true), Max: t.nearest(s.ExclusiveMaximum, -1, true)},
		} {
			if bound.Min != nil || bound.Max != nil {
				t.bounds = append(t.bounds, bound)
			}
		}
	}
}

// nearest returns the first value of the type from limit upwards, or with a sign of -1 downwards. It
// returns nil if there is no limit, or Cedar cannot hold that value.
func (t *Type) nearest(limit *big.Rat, sign int64, exclusive bool) types.Value {
	if limit == nil {
		return nil
	}
	perUnit := int64(1)
	if t.kind == decimalKind {
		perUnit = 10_000
	}
	scaled := new(big.Rat).Mul(limit, big.NewRat(sign*perUnit, 1))
	n := new(big.Int).Div(scaled.Num(), scaled.Denom()) // rounded down
	if exclusive || !scaled.IsInt() {
		n.Add(n, big.NewInt(1))
	}
	if n.Mul(n, big.NewInt(sign)); !n.IsInt64() {
		return nil
	}
	if t.kind == longKind {
		return types.Long(n.Int64())
	}
	decimal, _ := types.NewDecimal(n.Int64(), -Places) // Every int64 is one.
	return decimal
}
