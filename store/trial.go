package store

import (
	"context"
	"errors"
)

var errTrialOver = errors.New("the trial is over")

// Trial runs work in a separate transaction that is never committed, to see whether it fails. Once
// over reports true, the trial stops at its next round trip and returns nil.
func (tx *Tx) Trial(ctx context.Context, over func() bool, work func(*Tx) error) error {
	trial := &Tx{Origin: tx.Origin, Now: tx.Now, Settings: tx.Settings, Keys: tx.Keys, db: tx.db, pool: tx.pool}
	defer trial.release(ctx)
	cutOff := false
	trial.stop = func() bool {
		cutOff = cutOff || over()
		return cutOff
	}
	trial.Begin()
	if err := work(trial); !cutOff {
		return err
	}
	return nil
}

// OnTrial reports whether the transaction is that of a [Tx.Trial].
func (tx *Tx) OnTrial() bool { return tx.stop != nil }
