package directory

import (
	"iter"
	"maps"
	"slices"

	"example.com/assent/schemas"
)

// table is a map that can be forked cheaply. A fork shares its shards with the original until it
// writes to them, so a change costs a shard and not the whole map, and readers need no lock.
type table[V any] struct {
	shards [256]map[schemas.ID]V
	owned  [256]bool
}

// shardOf relies on the last byte of a UUID being random.
func shardOf(id schemas.ID) byte { return id[len(id)-1] }

func (t *table[V]) fork() { t.owned = [256]bool{} }

func (t *table[V]) get(id schemas.ID) V { return t.shards[shardOf(id)][id] }

func (t *table[V]) set(id schemas.ID, value V) { t.own(id)[id] = value }

func (t *table[V]) delete(id schemas.ID) { delete(t.own(id), id) }

func (t *table[V]) own(id schemas.ID) map[schemas.ID]V {
	i := shardOf(id)
	if !t.owned[i] {
		shard := make(map[schemas.ID]V, len(t.shards[i]))
		maps.Copy(shard, t.shards[i])
		t.shards[i], t.owned[i] = shard, true
	}
	return t.shards[i]
}

func (t *table[V]) all() iter.Seq2[schemas.ID, V] {
	return func(yield func(schemas.ID, V) bool) {
		for _, shard := range &t.shards {
			for id, value := range shard {
				if !yield(id, value) {
					return
				}
			}
		}
	}
}

// ownLists is like own, for values that hold slices. When it copies a shard it calls clip to remove
// their spare capacity, or two forks could append into the same array.
func (t *table[V]) ownLists(id schemas.ID, clip func(V) V) map[schemas.ID]V {
	shared := !t.owned[shardOf(id)]
	shard := t.own(id)
	if shared {
		for key, value := range shard {
			shard[key] = clip(value)
		}
	}
	return shard
}

// index is a table of lists.
type index[V comparable] struct{ table[[]V] }

func (x *index[V]) add(key schemas.ID, value V) {
	shard := x.ownLists(key, slices.Clip)
	shard[key] = append(shard[key], value)
}

func (x *index[V]) remove(key schemas.ID, value V) {
	shard := x.ownLists(key, slices.Clip)
	if shard[key] = without(shard[key], value); len(shard[key]) == 0 {
		delete(shard, key)
	}
}

// without returns a copy of list that has value once less.
func without[V comparable](list []V, value V) []V {
	if i := slices.Index(list, value); i >= 0 {
		return slices.Concat(list[:i], list[i+1:])
	}
	return list
}
