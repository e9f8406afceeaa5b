// Package symbolic evaluates Cedar expressions on all requests at once. A value here is a bundle of
// wires in a circuit, and each setting of the circuit's inputs stands for one request with its
// entities.
//
// Proofs rest on one promise: for every request that fits the schema there is a setting under which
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

// Bit is a wire of a world's circuit.
type Bit = circuit.Bit

const (
	yes = circuit.True
	no  = circuit.False
)

// What an example does without, most gladly first.
const (
	avoidGuesses = iota
	avoidMissing
	avoidExtremes
	avoidOptional
	avoidAncestors
	avoidNumbers
	avoidFlags
	avoidMembers
	avoidAliases
)

// Usual gives the attributes that an example's entity has unless the example needs others.
type Usual map[types.EntityType]types.Record

// World holds the unknowns of a request: its values, and the attributes and ancestors of whatever
// entities those turn out to be. It is not safe for concurrent use.
type World struct {
	*circuit.Circuit
	ctx     context.Context
	schema  *resolved.Schema
	usual   Usual
	sources []*Source
	err     error // why the promise cannot be kept

	atoms    map[sort][]*atom
	literals map[types.Value]*atom
	same     map[[2]*atom]Bit
	serial   int

	attributes map[attribute]*table
	tags       map[sort]*table
	inspected  []*atom // the literal entities whose attributes, tags or parents a rule reads
	absences   []*absence
	hierarchy  hierarchy
	searches   []*search
	guesses    map[string]*table
	tests      []*test
	unknowns   []unknown

	// settled says that the axioms cover every value made so far.
	settled bool
}

// NewWorld returns a world whose entities fit schema, for the rules that have these sources. It
// gives up when ctx ends.
func NewWorld(ctx context.Context, schema *resolved.Schema, usual Usual, sources ...*Source) *World {
	w := &World{
		Circuit:    circuit.New(),
		ctx:        ctx,
		schema:     schema,
		usual:      usual,
		sources:    sources,
		atoms:      map[sort][]*atom{},
		literals:   map[types.Value]*atom{},
		same:       map[[2]*atom]Bit{},
		attributes: map[attribute]*table{},
		tags:       map[sort]*table{},
		guesses:    map[string]*table{},
		hierarchy:  hierarchy{known: map[[2]*atom]Bit{}, above: map[sort][]sort{}},
	}
	w.Inspect = w.inspectHierarchy
	return w
}

var (
	errMixedTypes   = errors.New("an expression has values of different types")
	errTooManyNames = errors.New("the rules name too many strings or entities of one type")
	errTooLarge     = errors.New("the rules are too large to encode")
)

// maxGates keeps a circuit with its solver to about a gigabyte.
const maxGates = 1 << 22

// exhausted reports whether encoding has become pointless, because [World.Err] is set. Every loop
// that can grow faster than the rules asks.
func (w *World) exhausted() bool {
	switch {
	case w.err != nil:
	case w.Len() > maxGates:
		w.err = errTooLarge
	case w.ctx.Err() != nil:
		w.err = context.Cause(w.ctx)
	}
	return w.err != nil
}

// Err returns why the wires made so far cannot be trusted, if they cannot.
func (w *World) Err() error { return w.err }

// Solve returns a model in which all goals are true, or nil if no request makes them so.
func (w *World) Solve(goals ...Bit) (*circuit.Model, error) {
	// An axiom about all values is stated for those that the circuit has. Stating it can add more.
	for !w.settled && !w.exhausted() {
		w.settled = true
		w.settleSearches()
		w.settleHierarchy()
		w.settleAbsences()
		w.settleTests()
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.Circuit.Solve(w.ctx, goals...)
}

// flag returns a new unknown that examples keep false if they can.
func (w *World) flag(rank int) Bit {
	b := w.Input()
	w.Avoid(rank, b)
	return b
}

// A table is a function about which only one thing is known: equal arguments give equal results.
type table struct {
	rows  []row
	known map[string]Field
}

type row struct {
	args   []Value
	own    Field // the result, unless an earlier row has the same arguments
	result Field
}

func (w *World) lookup(t *table, fresh func() Field, args ...Value) Field {
	key := keyOf(args...)
	if result, ok := t.known[key]; ok {
		return result
	}
	own := fresh()
	result := own
	for i := len(t.rows) - 1; i >= 0 && !w.exhausted(); i-- {
		same := yes
		for j, arg := range args {
			same = w.And(same, w.equal(arg, t.rows[i].args[j]))
		}
		result = w.ifField(same, t.rows[i].own, result)
	}
	if t.known == nil {
		t.known = map[string]Field{}
	}
	t.known[key] = result
	t.rows = append(t.rows, row{args, own, result})
	w.settled = false
	return result
}

// relate is lookup for a relation, which examples keep small. Its rows are present or absent.
func (w *World) relate(t *table, rank int, args ...Value) Bit {
	return w.lookup(t, func() Field { return Field{Present: w.flag(rank)} }, args...).Present
}

func tableFor[K comparable](tables map[K]*table, key K) *table {
	if tables[key] == nil {
		tables[key] = &table{}
	}
	return tables[key]
}
