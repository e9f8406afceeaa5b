package store

import (
	"context"
	"crypto/hmac"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// denialRun is some identical denials.
type denialRun struct {
	first, latest schemas.AuditEntry
	count         int
}

// denialRuns holds runs by the key of their window.
type denialRuns map[string]*denialRun

func (runs denialRuns) add(e schemas.AuditEntry) {
	key := Digest(string(jsonOf([]any{e.ActorID, e.Action, e.Resource, e.DenyReason, e.Details})))
	if runs[key] == nil {
		runs[key] = &denialRun{first: e}
	}
	runs[key].latest = e
	runs[key].count++
}

type denialWindow struct {
	Entry   jsontext.Value `json:"entry"`
	MAC     string         `json:"mac"`
	Repeats int            `json:"repeats"`
}

// AuditDenial records a denial. The first of a run of identical ones is written at once, and the
// repeats within audit.deny_aggregate_window become one entry with their count.
func (tx *Tx) AuditDenial(denial *DeniedError) error {
	runs := denialRuns{}
	runs.add(denial.Entry)
	return tx.auditDenials(runs)
}

func (tx *Tx) auditDenials(runs denialRuns) error {
	var closed []denialWindow
	var firsts []schemas.AuditEntry
	tx.begin()
	// Every node locks the windows in this order.
	for _, key := range slices.Sorted(maps.Keys(runs)) {
		run := runs[key]
		latest := jsonOf(run.latest)
		each(tx, func(w denialWindow) { closed = append(closed, w) },
			`DELETE FROM denial_windows w WHERE key = $1 AND closes_at <= $2 RETURNING to_json(w)`, key, tx.Now)
		each(tx, func(repeats int) {
			if repeats < run.count {
				firsts = append(firsts, run.first)
			}
		}, `
			INSERT INTO denial_windows AS w (key, entry, mac, closes_at, repeats) VALUES ($1, $2, $3, $4, $5::bigint - 1)
			ON CONFLICT (key) DO UPDATE SET repeats = w.repeats + $5, entry = $2, mac = $3
			RETURNING to_json(repeats)`,
			key, latest, tx.store.keys.mac("denial", latest), tx.Now.Plus(tx.Settings().Audit.DenyAggregateWindow), run.count)
	}
	if err := tx.flush(); err != nil {
		return err
	}
	tx.auditRepeats(closed)
	for _, e := range firsts {
		tx.audit(e)
	}
	return nil
}

func (tx *Tx) auditRepeats(windows []denialWindow) {
	for _, window := range windows {
		// Without the MAC, whoever can write this table could have any entry signed.
		genuine := hmac.Equal([]byte(window.MAC), []byte(tx.store.keys.mac("denial", window.Entry)))
		var entry schemas.AuditEntry
		if window.Repeats > 0 && genuine && json.Unmarshal(window.Entry, &entry) == nil {
			entry.Count = window.Repeats
			tx.audit(entry)
		}
	}
}

// refusals are the denials whose transactions were rolled back, until they are audited. Anyone can
// cause those, without a credential and so without a rate limit. They are written together, so that
// however many there are, they take one connection from the other requests.
type refusals struct {
	mu   sync.Mutex
	next *refusalBatch
}

type refusalBatch struct {
	runs denialRuns
	err  error
}

// auditRefusal returns once the denial is recorded.
func (s *Store) auditRefusal(ctx context.Context, denial *DeniedError) error {
	s.refusals.mu.Lock()
	if s.refusals.next == nil {
		s.refusals.next = &refusalBatch{runs: denialRuns{}}
	}
	batch := s.refusals.next
	batch.runs.add(denial.Entry)
	s.refusals.mu.Unlock()

	// Waiting on after a caller has hung up lets a node that stops finish the writing first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := s.auditing.wait(ctx); err != nil {
		return err
	}
	return batch.err
}

// writeRefusals leaves its error with the batch, which the round before the awaited one may have taken.
func (s *Store) writeRefusals(ctx context.Context) error {
	s.refusals.mu.Lock()
	batch := s.refusals.next
	s.refusals.next = nil
	s.refusals.mu.Unlock()
	if batch != nil {
		batch.err = s.transact(ctx, s.pool, Origin{}, func(tx *Tx) error { return tx.auditDenials(batch.runs) })
	}
	return nil
}
