// Package audit is the audit log: a chain of entries that shows when one was changed, removed or made up.
package audit

import (
	"cmp"
	"context"
	"sync/atomic"

	"example.com/assent/engine"
	"example.com/assent/internal/batch"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// Log writes, chains and verifies entries.
type Log struct {
	db *store.DB
	// head is the end of the chain when this process last added to it or looked.
	head        atomic.Pointer[chainLink]
	chaining    *batch.Runner
	denials     *batch.Queue[schemas.AuditEntry]
	denialLimit *denialLimit
}

const (
	unchained store.Topic = "audit"
	// Chained is signalled on every node when there are new entries to read.
	Chained store.Topic = "audit chained"
)

// NewLog starts the background work on db.
func NewLog(db *store.DB) *Log {
	l := &Log{db: db, denialLimit: newDenialLimit(db.Settings.Audit)}
	l.chaining, l.denials = batch.New(l.chain, chainingPause), batch.NewQueue(l.writeDenials, nil)
	db.Go(l.chaining.Serve)
	db.Go(l.denials.Serve)
	db.Subscribe(func(topic store.Topic) {
		switch topic {
		case unchained:
			l.chaining.Ask()
		case store.Disconnected:
			l.head.Store(nil) // what answers next may be a restored backup, whose chain does not have this link
		}
	})
	return l
}

// NewEntry returns the entry of an allowed action without an actor, for the caller to add to.
func NewEntry(tx *store.Tx, rules *engine.Rules, action string, resource schemas.AuditResource) schemas.AuditEntry {
	return schemas.AuditEntry{
		Action: action, Resource: resource, Decision: schemas.DecisionAllow,
		PolicyDigest: rules.Digest(), CorrelationID: tx.CorrelationID, OccurredAt: tx.Now, Count: 1,
	}
}

var entries = store.NewTable("audit_entries", `occurred_at, actor_id, action, resource_kind, resource_id, decision, deny_reason,
	count, policy_ids, policy_digest, correlation_id, details, nonce, after_seq, mac`)

// Append writes an entry as part of a transaction. It is chained just after the commit.
func (l *Log) Append(tx *store.Tx, e schemas.AuditEntry) {
	details, nonce, after := store.JSON(e.Details), schemas.NewID(), cmp.Or(l.head.Load(), &chainLink{})
	tx.Insert(entries,
		e.OccurredAt, e.ActorID, e.Action, e.Resource.Kind, e.Resource.ID, e.Decision, e.DenyReason,
		e.Count, append([]string{}, e.PolicyIDs...), e.PolicyDigest, e.CorrelationID, details, nonce, after.Seq,
		entryMAC(tx.HoldKeys().MACKey, e, string(details), nonce, after.Link))
	tx.SignalAfterCommit(unchained)
}

// CatchUp writes the counts of the denial windows that have closed, and chains every entry
// that was committed before the call.
func (l *Log) CatchUp(ctx context.Context) error {
	err := l.db.Upkeep(ctx, func(tx *store.Tx) error {
		tx.Begin()
		closed, err := store.All[denialWindow](ctx, tx, `DELETE FROM denial_windows w WHERE closes_at <= $1 RETURNING to_json(w)`, tx.Now)
		l.appendRepeats(tx, closed)
		return err
	})
	if err != nil {
		return err
	}
	return l.chaining.Wait(ctx)
}
