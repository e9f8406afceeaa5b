package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// probeInterval bounds what callers without a credential can have the database write.
	probeInterval = 5 * time.Second
	probeTimeout  = 2 * time.Second
)

// writeProbe is the last result of [DB.CheckWritable].
type writeProbe struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

// CheckWritable says why the database cannot store anything new, as of at most five seconds ago.
func (db *DB) CheckWritable(ctx context.Context) error {
	db.probe.mu.Lock()
	defer db.probe.mu.Unlock()
	if db.Clock().Sub(db.probe.at).Abs() < probeInterval {
		return db.probe.err
	}
	// A caller who hangs up must not look like a database that does.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	err := db.Upkeep(ctx, func(tx *Tx) error {
		// The row takes a new page, as an update that fits its old one succeeds on a full disk. It is
		// undone at once, but the commit still has to be written, and to reach a synchronous standby.
		tx.Exec(`SAVEPOINT probe`)
		tx.Exec(`INSERT INTO write_probes VALUES (repeat('x', 1000))`)
		tx.Exec(`ROLLBACK TO probe`)
		return nil
	})
	if db.probe.at, db.probe.err = db.Clock(), nil; err != nil {
		db.probe.err = fmt.Errorf("%w: PostgreSQL takes no writes: %w", ErrUnavailable, err)
	}
	return db.probe.err
}
