package arguments

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// Selection is the part of a value that is read. A nil Selection is none of it.
type Selection struct {
	whole   bool
	members map[string]*Selection
}

// Add selects the value at a path: whole, or of a record only that it is there.
func (s *Selection) Add(path []string, whole bool) {
	for _, name := range path {
		if s.members == nil {
			s.members = map[string]*Selection{}
		}
		if s.members[name] == nil {
			s.members[name] = new(Selection)
		}
		s = s.members[name]
	}
	s.whole = s.whole || whole
}

func (s *Selection) member(name string) *Selection {
	if s.whole {
		return s
	}
	return s.members[name]
}

var everything = &Selection{whole: true}

// Record returns the selected part of valid arguments, with the defaults of omitted ones. It fails
// if Cedar cannot hold a selected number exactly.
func (t *Type) Record(object Object, selected *Selection) (types.Record, *Fault) {
	var first *Fault
	attributes := types.RecordMap{}
	for name, member := range t.members {
		inner := selected.member(name)
		if inner == nil || member.kind == noKind {
			continue
		}
		value, given := object[name]
		if !given {
			value = member.fallback
		}
		if value == nil {
			continue
		}
		converted, fault := member.value(value, inner)
		if fault.under(name) != nil && (first == nil || fault.Pointer < first.Pointer) {
			first = fault
		}
		attributes[types.String(name)] = converted
	}
	if first != nil {
		return types.Record{}, first
	}
	return types.NewRecord(attributes), nil
}

func (t *Type) value(value any, selected *Selection) (types.Value, *Fault) {
	switch value := value.(type) {
	case string:
		if t.kind == stringKind {
			return types.String(value), nil
		}
	case bool:
		if t.kind == boolKind {
			return types.Boolean(value), nil
		}
	case json.Number:
		if t.kind == longKind || t.kind == decimalKind {
			return t.number(value)
		}
	case Object:
		if t.kind == recordKind {
			return t.Record(value, selected)
		}
	case []any:
		if t.kind == setKind {
			return t.set(value)
		}
	}
	return nil, &Fault{Detail: "does not have the type that the rules read"}
}

func (t *Type) set(array []any) (types.Value, *Fault) {
	elements := make([]types.Value, len(array))
	for i, element := range array {
		var fault *Fault
		if elements[i], fault = t.element.value(element, everything); fault != nil {
			return nil, fault.under(strconv.Itoa(i))
		}
	}
	return types.NewSet(elements...), nil
}

// Places is how many decimal places a Cedar decimal has.
const Places = 4

func (t *Type) number(text json.Number) (types.Value, *Fault) {
	if t.kind == longKind {
		if n, exact := scale(text, 0); exact {
			return types.Long(n), nil
		}
		return nil, &Fault{Detail: "must fit in 64 bits, since a rule or total reads it"}
	}
	n, exact := scale(text, Places)
	decimal, err := types.NewDecimal(n, -Places)
	if !exact || err != nil {
		return nil, &Fault{Detail: "must have at most 4 decimal places and be under 922337203685477, since a rule or total reads it"}
	}
	return decimal, nil
}

// Scaled returns a Long or a decimal in units of the last decimal place, if that fits.
func Scaled(number types.Value) (n int64, ok bool) {
	return scale(json.Number(number.String()), Places)
}

// scale returns a number times ten to the power of places, if that is a whole number of 64 bits.
func scale(text json.Number, places int) (n int64, exact bool) {
	if whole, fraction, _ := strings.Cut(string(text), "."); len(fraction) <= places {
		if n, err := strconv.ParseInt(whole+fraction+"0000"[:places-len(fraction)], 10, 64); err == nil {
			return n, true
		}
	}
	r, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return 0, false
	}
	for range places {
		r.Mul(r, big.NewRat(10, 1))
	}
	return r.Num().Int64(), r.IsInt() && r.Num().IsInt64()
}

// WithDefaults returns a valid value with the defaults of its omitted members. It modifies nothing.
func (t *Type) WithDefaults(value any) any {
	switch value := value.(type) {
	case Object:
		filled := maps.Clone(value)
		for name, member := range t.members {
			if inner, given := value[name]; given {
				filled[name] = member.WithDefaults(inner)
			} else if member.fallback != nil {
				filled[name] = member.WithDefaults(member.fallback)
			}
		}
		return filled
	case []any:
		if t.kind == setKind {
			filled := slices.Clone(value)
			for i, element := range value {
				filled[i] = t.element.WithDefaults(element)
			}
			return filled
		}
	}
	return value
}

// Defaults returns the members that have a default, at any depth, but for those Cedar cannot hold.
func (t *Type) Defaults() types.Record {
	attributes := types.RecordMap{}
	for name, member := range t.members {
		if value, fault := member.value(member.fallback, everything); fault == nil {
			attributes[types.String(name)] = value
		} else if member.kind == recordKind {
			attributes[types.String(name)] = member.Defaults()
		}
	}
	return types.NewRecord(attributes)
}
