package engine

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
)

// The bounds of a memory, which so holds some 25 MB at worst, and usually well under 1 MB.
const (
	memoryBuckets = 1 << 13
	bucketSize    = 4
	maxKeyBytes   = 512
)

// memory holds answers by question and key, without locks. A full bucket drops an entry at random.
type memory[A any] struct {
	buckets [memoryBuckets][bucketSize]atomic.Pointer[remembered[A]]
}

type remembered[A any] struct {
	question *question
	key      string
	answer   A
}

// recall returns the remembered answer to a question about checked facts. Failing that it asks, and
// remembers the answer unless there was an error.
func (m *memory[A]) recall(q *question, facts *Facts, person int, ask func() (A, error)) A {
	plan := q.key()
	if plan == nil {
		answer, _ := ask()
		return answer
	}
	var room [maxKeyBytes]byte
	key := plan.appendKey(room[:0], facts, person)
	bucket := &m.buckets[maphash.Bytes(q.seed, key)%memoryBuckets]
	free := -1
	for i := range bucket {
		entry := bucket[i].Load()
		if entry == nil {
			free = i
			break
		}
		if entry.question == q && entry.key == string(key) {
			return entry.answer
		}
	}
	answer, err := ask()
	if err == nil && len(key) <= maxKeyBytes {
		if free < 0 {
			free = rand.IntN(bucketSize)
		}
		bucket[free].Store(&remembered[A]{q, string(key), answer})
	}
	return answer
}
