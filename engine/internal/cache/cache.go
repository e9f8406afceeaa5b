// Package cache stores the results of decisions under a key made of what the rules can read of the
// facts. Equal keys get equal results, so no entry ever has to be invalidated.
//
// A hit should cost little more than reading the facts, so they are read by offset and not by
// reflection. All use of package unsafe is here, and no function takes or returns a raw pointer.
package cache

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
)

// With these bounds a cache of decisions holds some 25 MB at worst, and usually well under 1 MB.
const (
	buckets     = 1 << 13
	bucketSize  = 4
	maxKeyBytes = 512
)

// Cache holds results of type R for facts of type F, without locks. A full bucket evicts an entry at
// random. The zero Cache is empty.
type Cache[F, R any] struct {
	buckets [buckets][bucketSize]atomic.Pointer[entry[F, R]]
}

type entry[F, R any] struct {
	query  *Query[F]
	key    string
	result R
}

// Get returns the result of a query for facts that have passed [Query.Check]. On a miss it calls
// compute, and stores the result unless there was an error.
func (c *Cache[F, R]) Get(q *Query[F], facts *F, element int, compute func() (R, error)) R {
	plan := q.plan()
	if plan == nil {
		result, _ := compute()
		return result
	}
	var room [maxKeyBytes]byte
	key := plan.appendKey(room[:0], address(facts), element)
	bucket := &c.buckets[maphash.Bytes(q.seed, key)%buckets]
	free := -1
	for i := range bucket {
		e := bucket[i].Load()
		if e == nil {
			free = i
			break
		}
		if e.query == q && e.key == string(key) {
			return e.result
		}
	}
	result, err := compute()
	if err == nil && len(key) <= maxKeyBytes {
		if free < 0 {
			free = rand.IntN(bucketSize)
		}
		bucket[free].Store(&entry[F, R]{q, string(key), result})
	}
	return result
}
