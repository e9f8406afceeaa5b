// Package quota bounds how much each of many users may take within a period, in one process.
package quota

import (
	"sync"
	"time"
)

// Quota counts by key. All counts start anew when a period is over, which also bounds its memory.
type Quota[K comparable] struct {
	limit  int
	period time.Duration

	mu     sync.Mutex
	endsAt time.Time
	taken  map[K]int
}

// New returns a quota of limit for each key in each period.
func New[K comparable](limit int, period time.Duration) *Quota[K] {
	return &Quota[K]{limit: limit, period: period}
}

// Take counts n against key, unless that has used up its quota.
func (q *Quota[K]) Take(key K, n int, now time.Time) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !now.Before(q.endsAt) {
		q.endsAt, q.taken = now.Add(q.period), map[K]int{}
	}
	if q.taken[key] >= q.limit {
		return false
	}
	q.taken[key] += n
	return true
}

// Left reports whether key has any of its quota left.
func (q *Quota[K]) Left(key K, now time.Time) bool { return q.Take(key, 0, now) }
