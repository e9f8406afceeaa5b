package symbolic

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/tools/proof/circuit"
)

// Unknown returns a value that can be anything of type t. In examples it is usual, where that is
// not nil and the example needs nothing else.
func (w *World) Unknown(t resolved.IsType, usual types.Value) Value {
	return w.fresh(resolved.Attribute{Type: t}, usual, true).Value
}

// valuesOf returns the strings that @values allows, and none if any will do.
func valuesOf(a resolved.Attribute) []types.Value {
	var values []types.Value
	for value := range strings.FieldsSeq(string(a.Annotations["values"])) {
		values = append(values, types.String(value))
	}
	return values
}

// fresh returns an unknown for an attribute. given says whether its entities come with attributes,
// which the members of a set need not.
func (w *World) fresh(a resolved.Attribute, usual types.Value, given bool) Field {
	f := Field{Present: yes}
	if a.Optional {
		f.Present = w.flag(avoidOptional)
	}
	switch t := a.Type.(type) {
	case resolved.BoolType:
		f.Value = boolean(w.Xor(w.flag(avoidFlags), circuit.Const(usual == types.True)))
	case resolved.LongType:
		f.Value = w.freshNumber(long, usual)
	case resolved.StringType:
		f.Value = w.freshAtom(text, valuesOf(a), usual, false)
	case resolved.EntityType:
		var values []types.Value
		for _, uid := range w.schema.Enums[types.EntityType(t)].Values {
			values = append(values, uid)
		}
		f.Value = w.freshAtom(sort(t), values, usual, given)
	case resolved.ExtensionType:
		if t == "ipaddr" {
			f.Value = w.freshAtom(address, nil, nil, false)
		} else {
			f.Value = w.freshNumber(unit(t), usual)
		}
	case resolved.RecordType:
		usual, _ := usual.(types.Record)
		r := Record{}
		for _, name := range sorted(t) {
			value, _ := usual.Get(name)
			r[name] = w.fresh(t[name], value, given)
		}
		f.Value = r
	case resolved.SetType:
		f.Value = w.freshSet(resolved.Attribute{Type: t.Element, Annotations: a.Annotations})
	}
	return f
}

func (w *World) freshNumber(u unit, usual types.Value) number {
	_, size := measure(usual)
	bits, inputs := w.InputWord(size, 64)
	// The last input flips all bits, so that the simplest negative number is -1 and not the least.
	for i := range 63 {
		bits[i] = w.Xor(bits[i], inputs[63])
	}
	w.Avoid(avoidExtremes, inputs[44:63]...) // As a time, some centuries away.
	w.AvoidNumber(avoidNumbers, inputs)
	return number{u, bits}
}

func (w *World) freshAtom(s sort, values []types.Value, usual types.Value, given bool) Value {
	if len(values) == 0 {
		a := w.newAtom(s, nil)
		a.given = given
		return a.value()
	}
	first := max(slices.Index(values, usual), 0)
	chosen := w.Literal(values[first])
	flags := make([]Bit, 0, len(values))
	for i, value := range values {
		if i != first {
			flags = append(flags, w.Input())
			chosen = w.ifValue(flags[len(flags)-1], w.Literal(value), chosen)
		}
	}
	for _, flag := range slices.Backward(flags) {
		w.Avoid(avoidFlags, flag)
	}
	return chosen
}

func (w *World) freshSet(element resolved.Attribute) set {
	var s set
	if values := valuesOf(element); len(values) > 0 && element.Type == (resolved.StringType{}) {
		for _, value := range values {
			s.items = append(s.items, Field{w.flag(avoidMembers), w.Literal(value)})
		}
		return s
	}
	w.serial++
	return set{parts: []part{{yes, &unknownSet{
		id:       w.serial,
		sort:     sortOf(element.Type),
		element:  func() Value { return w.fresh(element, nil, false).Value },
		searches: map[string]Bit{},
	}}}}
}

// sortOf returns the sort of a type's values, and none if they are not atoms.
func sortOf(t resolved.IsType) sort {
	switch t := t.(type) {
	case resolved.EntityType:
		return sort(t)
	case resolved.StringType:
		return text
	case resolved.ExtensionType:
		if t == "ipaddr" {
			return address
		}
	}
	return ""
}

// Narrow returns v without the attributes that t does not declare.
func Narrow(v Value, t resolved.IsType) Value {
	r, isRecord := v.(Record)
	declared, ok := t.(resolved.RecordType)
	if !isRecord || !ok {
		return v
	}
	narrow := Record{}
	for name, a := range declared {
		if f, ok := r[name]; ok {
			narrow[name] = Field{f.Present, Narrow(f.Value, a.Type)}
		}
	}
	return narrow
}
