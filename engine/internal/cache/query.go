package cache

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"
)

// Query is one kind of request: a type of principal, a type of resource, a context, and their rules.
type Query[F any] struct {
	principal, resource, context *field
	all                          layout // those three, as fields of F
	repeated                     *field // the context's slice of records, if it has one
	plan                         func() *keyPlan
	seed                         maphash.Seed
}

// Query returns a kind of request. On its first use, read is called to give the planner every rule
// that bears on the result.
func (m *Mapping[F]) Query(principal, resource types.EntityType, context Context[F], read func(*Planner)) *Query[F] {
	q := &Query[F]{principal: m.party("Principal", principal), resource: m.party("Resource", resource), context: context.root, seed: maphash.MakeSeed()}
	q.all.fallible = []*field{q.principal, q.resource, q.context}
	if i := slices.IndexFunc(q.context.fields, func(f *field) bool { return f.stride > 0 }); i >= 0 {
		q.repeated = q.context.fields[i]
	}
	q.plan = sync.OnceValue(func() *keyPlan { return planKey(m.schema.Actions, q.principal, q.resource, q.context, read) })
	return q
}

// Len returns how many requests the facts make: one for each element of the context's slice, or one.
func (q *Query[F]) Len(facts *F) int {
	if q.repeated == nil {
		return 1
	}
	return max(1, len(q.repeated.slice(q.context.in(address(facts), 0))))
}

// Check returns why the facts do not fit the schema, or nil.
func (q *Query[F]) Check(facts *F) error {
	for element := range q.Len(facts) {
		if err := q.all.check(address(facts), element, 0); err != nil {
			return err
		}
	}
	return nil
}

// Request returns one request of checked facts, without an action, and its entities.
func (q *Query[F]) Request(facts *F, element int) (types.Request, types.EntityMap, error) {
	b, at := NewBuilder(), address(facts)
	b.element = element
	return types.Request{
		Principal: b.entity(q.principal, q.principal.in(at, 0)),
		Resource:  b.entity(q.resource, q.resource.in(at, 0)),
		Context:   types.NewRecord(b.attributes(q.context.layout, q.context.in(at, 0))),
	}, b.Entities, b.Err
}
