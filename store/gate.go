package store

import (
	"context"
)

// Gate limits how many transactions may hold a connection while they wait for a lock. Further ones queue
// without a connection, so that a lock which is held for long cannot use up the pool.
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

// Pass makes the transaction wait at a gate before it takes its connection. Only the first call counts. A
// transaction that has a connection skips the gate, as it may hold a lock that others there wait for.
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
