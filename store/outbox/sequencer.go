package outbox

import (
	"context"
	"time"

	"example.com/assent/internal/batch"
	"example.com/assent/store"
)

const (
	// Numbered is signalled in every process when events have got their seq.
	Numbered   store.Topic = "feed"
	unnumbered store.Topic = "events"
)

// Sequencer gives events their seq after their commit, so that a reader skips none that commits late.
type Sequencer struct{ runner *batch.Runner }

// NewSequencer starts the background work on db.
func NewSequencer(db *store.DB) *Sequencer {
	number := func(ctx context.Context) error {
		return db.Upkeep(ctx, func(tx *store.Tx) error {
			tx.Queue(`SELECT number_events()`)
			return tx.Flush(ctx)
		})
	}
	// A pause delays waiting agents, so it follows the time that numbering takes: almost none on a quiet
	// database, and more on a busy one, where larger batches save commits.
	runner := batch.New(number, func(took time.Duration) time.Duration { return min(4*took, 20*time.Millisecond) })
	db.Go(runner.Serve)
	db.Subscribe(func(topic store.Topic) {
		if topic == unnumbered {
			runner.Ask()
		}
	})
	return &Sequencer{runner}
}

// CatchUp numbers every event that was committed before the call.
func (s *Sequencer) CatchUp(ctx context.Context) error { return s.runner.Wait(ctx) }
