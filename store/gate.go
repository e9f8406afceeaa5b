package store

import (
	"context"
)

// Gate is a share of the pool for transactions that may wait for a lock. The others of their kind wait
// before it, without a connection, so that a lock which is held for long cannot fill the pool.
type Gate int

// The gates.
const (
	_ Gate = iota
	// Exclusive is for a lock that transactions hold in turn. One holds it, and the next is ready.
	Exclusive
	// Shared is for one that they hold together, unless another has it exclusively.
	Shared
)

// gates holds a token for each transaction that has passed.
type gates [Shared + 1]chan struct{}

// newGates leaves a quarter of the pool to the transactions that pass no gate.
func newGates(poolSize int) gates {
	const exclusive = 2
	return gates{Exclusive: make(chan struct{}, exclusive), Shared: make(chan struct{}, max(poolSize*3/4-exclusive, 1))}
}

// Pass has the transaction pass a gate when it takes its connection, unless it has named one before.
// One that has a connection may hold what those behind the gate wait for, so it passes none.
func (tx *Tx) Pass(gate Gate) {
	if tx.gate == nil && tx.conn == nil {
		tx.gate = tx.db.gates[gate]
	}
}

// acquire takes the connection that the transaction keeps until its end.
func (tx *Tx) acquire(ctx context.Context) (err error) {
	if tx.gate != nil {
		select {
		case tx.gate <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if tx.conn, err = tx.pool.acquire(ctx); err != nil {
		tx.leaveGate()
	}
	return err
}

func (tx *Tx) leaveGate() {
	if tx.gate != nil {
		<-tx.gate
	}
}
