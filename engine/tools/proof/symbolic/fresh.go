package symbolic

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/tools/proof/circuit"
)

// Unknown returns a value that can be anything of type t. Examples give it the preferred value,
// if that is not nil, where they can.
func (st *State) Unknown(t resolved.IsType, preferred types.Value) Value {
	return st.fresh(resolved.Attribute{Type: t}, preferred, true).Value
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
func (st *State) fresh(a resolved.Attribute, preferred types.Value, given bool) Field {
	f := Field{Present: yes}
	if a.Optional {
		f.Present = st.flag(avoidOptional)
	}
	switch t := a.Type.(type) {
	case resolved.BoolType:
		f.Value = boolean(st.c.Xor(st.flag(avoidFlags), circuit.Const(preferred == types.True)))
	case resolved.LongType:
		f.Value = st.freshNumber(long, preferred)
	case resolved.StringType:
		f.Value = st.freshAtom(text, valuesOf(a), preferred, false)
	case resolved.EntityType:
		var values []types.Value
		for _, uid := range st.schema.Enums[types.EntityType(t)].Values {
			values = append(values, uid)
		}
		f.Value = st.freshAtom(sort(t), values, preferred, given)
	case resolved.ExtensionType:
		if t == "ipaddr" {
			f.Value = st.freshAtom(address, nil, nil, false)
		} else {
			f.Value = st.freshNumber(unit(t), preferred)
		}
	case resolved.RecordType:
		preferred, _ := preferred.(types.Record)
		r := Record{}
		for _, name := range sorted(t) {
			value, _ := preferred.Get(name)
			r[name] = st.fresh(t[name], value, given)
		}
		f.Value = r
	case resolved.SetType:
		f.Value = st.freshSet(resolved.Attribute{Type: t.Element, Annotations: a.Annotations})
	}
	return f
}

func (st *State) freshNumber(u unit, preferred types.Value) number {
	_, size := measure(preferred)
	bits, inputs := st.c.InputWord(size, 64)
	// The last input flips all bits, so that the simplest negative number is -1 and not the least.
	for i := range 63 {
		bits[i] = st.c.Xor(bits[i], inputs[63])
	}
	st.c.PreferFalse(avoidExtremes, inputs[44:63]...) // As a time, some centuries away.
	st.c.PreferSmall(avoidNumbers, inputs)
	return number{u, bits}
}

func (st *State) freshAtom(s sort, values []types.Value, preferred types.Value, given bool) Value {
	if len(values) == 0 {
		a := st.newAtom(s, nil)
		a.given = given
		return a.value()
	}
	first := max(slices.Index(values, preferred), 0)
	chosen := st.Literal(values[first])
	flags := make([]Bit, 0, len(values))
	for i, value := range values {
		if i != first {
			flags = append(flags, st.c.Input())
			chosen = st.ifValue(flags[len(flags)-1], st.Literal(value), chosen)
		}
	}
	for _, flag := range slices.Backward(flags) {
		st.c.PreferFalse(avoidFlags, flag)
	}
	return chosen
}

func (st *State) freshSet(element resolved.Attribute) set {
	var s set
	if values := valuesOf(element); len(values) > 0 && element.Type == (resolved.StringType{}) {
		for _, value := range values {
			s.items = append(s.items, Field{st.flag(avoidMembers), st.Literal(value)})
		}
		return s
	}
	st.serial++
	return set{parts: []part{{yes, &unknownSet{
		id:           st.serial,
		sort:         sortOf(element.Type),
		element:      func() Value { return st.fresh(element, nil, false).Value },
		existentials: map[string]Bit{},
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

// Project returns v without the attributes that t does not declare.
func Project(v Value, t resolved.IsType) Value {
	r, isRecord := v.(Record)
	declared, ok := t.(resolved.RecordType)
	if !isRecord || !ok {
		return v
	}
	narrow := Record{}
	for name, a := range declared {
		if f, ok := r[name]; ok {
			narrow[name] = Field{f.Present, Project(f.Value, a.Type)}
		}
	}
	return narrow
}

// Complete adds to r a new unknown for each attribute that t declares and r lacks.
func (st *State) Complete(r Record, t resolved.RecordType) {
	for _, name := range sorted(t) {
		inner, isRecord := t[name].Type.(resolved.RecordType)
		if _, has := r[name]; !has {
			r[name] = st.fresh(t[name], nil, true)
		} else if isRecord {
			st.Complete(r[name].Value.(Record), inner)
		}
	}
}
