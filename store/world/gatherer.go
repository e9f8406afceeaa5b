package world

import (
	"sync"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// gatherer builds the facts of one question at a time. Allocating them would cost more than deciding
// on them, so it builds them in the memory of those before.
type gatherer struct {
	View
	path path

	facts      engine.Facts
	principals room[engine.Principal]
	places     room[engine.Place]
	threads    room[engine.Thread]
}

var gatherers = sync.Pool{New: func() any { return new(gatherer) }}

// path is a place and a window, with their spaces; unused slots name the instance. Only grants on it
// are listed, which keeps the facts small however many a principal has.
type path [4]schemas.ID

func (w *World) pathTo(place, through schemas.ID) path {
	p := path{place, through}
	for i, id := range p[:2] {
		if id == Instance {
			continue
		}
		if channel := w.Channel(id); channel != nil {
			p[2+i] = channel.SpaceID
		}
	}
	return p
}

func (p *path) has(target schemas.ID) bool {
	return target == p[0] || target == p[2] || target == Instance || target == p[1] || target == p[3]
}

// room hands out the same values again once used is set back to zero.
type room[T any] struct {
	all  []*T
	used int
}

// next returns a value as its last user left it.
func (r *room[T]) next() *T {
	if r.used == len(r.all) {
		r.all = append(r.all, new(T))
	}
	r.used++
	return r.all[r.used-1]
}

func (r *room[T]) put(value T) *T {
	at := r.next()
	*at = value
	return at
}

// emptied returns no grants, in the memory of old.
func emptied(old *engine.Grants) engine.Grants {
	return engine.Grants{
		Read: old.Read[:0], Write: old.Write[:0], Trigger: old.Trigger[:0],
		Upload: old.Upload[:0], ApproveActions: old.ApproveActions[:0], Export: old.Export[:0], Manage: old.Manage[:0],
	}
}
