package symbolic

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/tools/proof/circuit"
)

// Value is a Cedar value that depends on the request. It is nil where there never is a value, such
// as for an expression that always fails.
type Value interface {
	// writeKey writes a text that only the same wires share.
	writeKey(*strings.Builder)
}

type boolean Bit

// A number is a long, or the milliseconds or ten-thousandths behind an extension type.
type number struct {
	unit unit
	bits circuit.Word
}

type unit string

const (
	long     unit = "long"
	datetime unit = "datetime"
	duration unit = "duration"
	decimal  unit = "decimal"
)

// Record is a record. An attribute that is never present need not be in it.
type Record map[types.String]Field

// Field is a value that may be absent.
type Field struct {
	Present Bit
	Value   Value
}

var absent = Field{Present: no}

// Get returns the attribute called name.
func (r Record) Get(name types.String) Field {
	if f, ok := r[name]; ok {
		return f
	}
	return absent
}

// sorted returns a map's keys in order, so that the same question always gets the same example.
func sorted[M ~map[K]V, K ~string, V any](m M) []K { return slices.Sorted(maps.Keys(m)) }

func namesOf(a, b Record) []types.String {
	names := append(sorted(a), sorted(b)...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Literal returns the value that is always v.
func (st *State) Literal(v types.Value) Value {
	switch v := v.(type) {
	case types.Boolean:
		return boolean(circuit.Const(bool(v)))
	case types.Record:
		r := Record{}
		for _, name := range sorted(v.Map()) {
			value, _ := v.Get(name)
			r[name] = Field{yes, st.Literal(value)}
		}
		return r
	case types.Set:
		var s set
		for _, element := range slices.SortedFunc(v.All(), byText) {
			s.items = append(s.items, Field{yes, st.Literal(element)})
		}
		return s
	}
	if u, n := measure(v); u != "" {
		return number{u, circuit.ConstWord(n, 64)}
	}
	return st.literalAtom(v).value()
}

func byText(a, b types.Value) int { return strings.Compare(a.String(), b.String()) }

// measure returns the unit and size of v, and no unit if v is not a number.
func measure(v types.Value) (unit, int64) {
	switch v := v.(type) {
	case types.Long:
		return long, int64(v)
	case types.Datetime:
		return datetime, v.Milliseconds()
	case types.Duration:
		return duration, v.ToMilliseconds()
	case types.Decimal:
		whole, fraction, _ := strings.Cut(v.String(), ".")
		n, _ := strconv.ParseInt(whole+(fraction + "0000")[:4], 10, 64)
		return decimal, n
	}
	return "", 0
}

func (u unit) of(n int64) types.Value {
	switch u {
	case datetime:
		return types.NewDatetimeFromMillis(n)
	case duration:
		return types.NewDurationFromMillis(n)
	case decimal:
		d, _ := types.NewDecimal(n, -4) // every int64 is a decimal
		return d
	default:
		return types.Long(n)
	}
}

// equal returns whether a == b. As in Cedar, values of different types are unequal.
func (st *State) equal(a, b Value) Bit {
	switch a := a.(type) {
	case boolean:
		if b, ok := b.(boolean); ok {
			return st.c.Xor(Bit(a), Bit(b)).Not()
		}
	case number:
		if b, ok := b.(number); ok && a.unit == b.unit {
			return st.c.Equal(a.bits, b.bits)
		}
	case choice:
		if b, ok := b.(choice); ok {
			return st.sameChoice(a, b)
		}
	case set:
		if b, ok := b.(set); ok {
			return st.c.And(st.sets.subset(a, b), st.sets.subset(b, a))
		}
	case Record:
		if b, ok := b.(Record); ok {
			equal := yes
			for _, name := range namesOf(a, b) {
				x, y := a.Get(name), b.Get(name)
				equal = st.c.And(equal, st.c.If(x.Present, st.c.And(y.Present, st.equal(x.Value, y.Value)), y.Present.Not()))
			}
			return equal
		}
	}
	return no
}

// ifValue returns a when cond is true, and otherwise b.
func (st *State) ifValue(cond Bit, a, b Value) Value {
	if cond == yes || b == nil {
		return a
	}
	if cond == no || a == nil {
		return b
	}
	switch a := a.(type) {
	case boolean:
		if b, ok := b.(boolean); ok {
			return boolean(st.c.If(cond, Bit(a), Bit(b)))
		}
	case number:
		if b, ok := b.(number); ok && a.unit == b.unit {
			return number{a.unit, st.c.IfWord(cond, a.bits, b.bits)}
		}
	case choice:
		if b, ok := b.(choice); ok {
			return st.ifChoice(cond, a, b)
		}
	case set:
		if b, ok := b.(set); ok {
			return st.sets.choose(cond, a, b)
		}
	case Record:
		if b, ok := b.(Record); ok {
			r := Record{}
			for _, name := range namesOf(a, b) {
				r[name] = st.ifField(cond, a.Get(name), b.Get(name))
			}
			return r
		}
	}
	st.err = errMixedTypes
	return a
}

func (st *State) ifField(cond Bit, a, b Field) Field {
	return Field{st.c.If(cond, a.Present, b.Present), st.ifValue(cond, a.Value, b.Value)}
}

func keyOf(values ...Value) string {
	var key strings.Builder
	for _, v := range values {
		Field{yes, v}.writeKey(&key)
	}
	return key.String()
}

func writeInts[T ~int | ~uint32](key *strings.Builder, numbers ...T) {
	for _, n := range numbers {
		key.WriteString(strconv.Itoa(int(n)))
		key.WriteByte(' ')
	}
}

func (f Field) writeKey(key *strings.Builder) {
	key.WriteByte('(')
	writeInts(key, f.Present)
	if f.Value != nil {
		f.Value.writeKey(key)
	}
	key.WriteByte(')')
}

func (b boolean) writeKey(key *strings.Builder) { writeInts(key, b) }

func (n number) writeKey(key *strings.Builder) {
	key.WriteString(string(n.unit))
	writeInts(key, n.bits...)
}

func (r Record) writeKey(key *strings.Builder) {
	key.WriteByte('{')
	for _, name := range sorted(r) {
		fmt.Fprintf(key, "%q", name)
		r[name].writeKey(key)
	}
}
