package directory

import (
	"sync"

	"example.com/assent/engine"
)

// gatherer builds the facts of one question at a time. Allocating them would cost more than deciding
// on them, so it reuses the memory of the previous question's.
type gatherer struct {
	View
	path path

	facts      engine.Facts
	principals arena[engine.Principal]
	places     arena[engine.Place]
	threads    arena[engine.Thread]
}

var gatherers = sync.Pool{New: func() any { return new(gatherer) }}

// arena hands out the same values again once used is set back to zero.
type arena[T any] struct {
	all  []*T
	used int
}

// next returns a value as its last user left it.
func (r *arena[T]) next() *T {
	if r.used == len(r.all) {
		r.all = append(r.all, new(T))
	}
	r.used++
	return r.all[r.used-1]
}

func (r *arena[T]) put(value T) *T {
	at := r.next()
	*at = value
	return at
}

// emptied returns empty grants that reuse the slices of old.
func emptied(old *engine.Grants) engine.Grants {
	return engine.Grants{
		Read: old.Read[:0], Write: old.Write[:0], Trigger: old.Trigger[:0],
		Upload: old.Upload[:0], ApproveActions: old.ApproveActions[:0], Export: old.Export[:0], Manage: old.Manage[:0],
	}
}
