// Package symbolic evaluates Cedar expressions on all requests at once. A value here is a bundle of
// wires in a circuit, and each setting of the circuit's inputs stands for one request with its
// entities.
//
// Proofs rest on one invariant: for every request that fits the schema there is a setting under which
// each wire has the value that cedar-go computes. The converse may fail, where an operation is left
// unknown, so a setting counts as an example only after the real evaluator has agreed.
package symbolic

import (
	"context"
	"errors"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"

	"example.com/assent/engine/tools/proof/circuit"
)

// Bit is a wire of a state's circuit.
type Bit = circuit.Bit

const (
	yes = circuit.True
	no  = circuit.False
)

// The ranks of what an example avoids, from the most important down.
const (
	avoidInexact = iota
	avoidFirst
	avoidMissing
	avoidExtremes
	avoidOptional
	avoidAncestors
	avoidNumbers
	avoidFlags
	avoidMembers
	avoidAliases
)

// Defaults gives the attributes that an example's entity has unless the example needs others.
type Defaults map[types.EntityType]types.Record

// State holds the unknowns of a request: its values, and the attributes and ancestors of whatever
// entities those turn out to be. It is not safe for concurrent use.
type State struct {
	c           *circuit.Circuit
	interrupted func() error
	schema      *resolved.Schema
	defaults    Defaults
	stores      []*Store
	err         error // why the encoding is incomplete

	atoms    map[sort][]*atom
	literals map[types.Value]*atom
	same     map[[2]*atom]Bit
	serial   int

	attributes map[attribute]*table
	tags       map[sort]*table

	// Each of these encodes one kind of operation, and keeps its axioms.
	Approximations Approximations
	hierarchy      hierarchy
	patterns       patterns
	presence       presence
	sets           setOps

	// axiomsDone says that the axioms cover every value made so far.
	axiomsDone bool
}

// NewState returns a state in c whose entities fit schema, for the rules that have these stores.
// Encoding stops once interrupted returns an error.
func NewState(c *circuit.Circuit, interrupted func() error, schema *resolved.Schema, defaults Defaults, stores ...*Store) *State {
	st := &State{
		c:           c,
		interrupted: interrupted,
		schema:      schema,
		defaults:    defaults,
		stores:      stores,
		atoms:       map[sort][]*atom{},
		literals:    map[types.Value]*atom{},
		same:        map[[2]*atom]Bit{},
		attributes:  map[attribute]*table{},
		tags:        map[sort]*table{},
	}
	st.Approximations = Approximations{st: st, functions: map[string]*table{}}
	st.hierarchy = hierarchy{st: st, known: map[[2]*atom]Bit{}, above: map[sort][]sort{}}
	st.patterns = patterns{st: st, wires: map[likeKey]Bit{}}
	st.presence, st.sets = presence{st: st}, setOps{st: st}
	st.c.Refine = func(ctx context.Context, m *circuit.Model) {
		st.hierarchy.refine(m)
		st.patterns.refine(ctx, m)
	}
	return st
}

var (
	errMixedTypes   = errors.New("an expression has values of different types")
	errTooManyNames = errors.New("the rules name too many strings or entities of one type")
	errTooLarge     = errors.New("the rules are too large to encode")
)

// maxGates keeps a circuit with its solver to about a gigabyte.
const maxGates = 1 << 22

// exhausted reports whether encoding should stop, because [State.Err] is set. Every loop that can
// grow faster than the rules checks it.
func (st *State) exhausted() bool {
	switch {
	case st.err != nil:
	case st.c.Len() > maxGates:
		st.err = errTooLarge
	default:
		st.err = st.interrupted()
	}
	return st.err != nil
}

// Err returns why the wires made so far cannot be trusted, if they cannot.
func (st *State) Err() error { return st.err }

// Solve returns a model in which all goals are true, or nil if no request makes them so.
func (st *State) Solve(ctx context.Context, goals ...Bit) (*circuit.Model, error) {
	// An axiom about all values is asserted for each value in the circuit, which can add new values.
	for !st.axiomsDone && !st.exhausted() {
		st.axiomsDone = true
		st.sets.assertExistentials()
		st.hierarchy.assertTransitivity()
		st.presence.assertNamed()
		st.Approximations.assertPredicates()
	}
	if st.err != nil {
		return nil, st.err
	}
	m, err := st.c.Solve(ctx, goals...)
	if st.err != nil { // Refining a model can fail too.
		return nil, st.err
	}
	return m, err
}

// PreferFirst has examples make b true if they can, even at the price of being less simple.
func (st *State) PreferFirst(b Bit) { st.c.PreferFalse(avoidFirst, b.Not()) }

// flag returns a new unknown that examples keep false if they can.
func (st *State) flag(rank int) Bit {
	b := st.c.Input()
	st.c.PreferFalse(rank, b)
	return b
}

// A table is an uninterpreted function: all that is known is that equal arguments give equal results.
type table struct {
	rows  []row
	known map[string]Field
}

type row struct {
	args   []Value
	own    Field // the result, unless an earlier row has the same arguments
	result Field
}

func (st *State) lookup(t *table, fresh func() Field, args ...Value) Field {
	key := keyOf(args...)
	if result, ok := t.known[key]; ok {
		return result
	}
	own := fresh()
	result := own
	for i := len(t.rows) - 1; i >= 0 && !st.exhausted(); i-- {
		same := yes
		for j, arg := range args {
			same = st.c.And(same, st.equal(arg, t.rows[i].args[j]))
		}
		result = st.ifField(same, t.rows[i].own, result)
	}
	if t.known == nil {
		t.known = map[string]Field{}
	}
	t.known[key] = result
	t.rows = append(t.rows, row{args, own, result})
	st.axiomsDone = false
	return result
}

// lookupBit is lookup for a Boolean function, which examples keep false where they can.
func (st *State) lookupBit(t *table, rank int, args ...Value) Bit {
	return st.lookup(t, func() Field { return Field{Present: st.flag(rank)} }, args...).Present
}

func tableFor[K comparable](tables map[K]*table, key K) *table {
	if tables[key] == nil {
		tables[key] = &table{}
	}
	return tables[key]
}
