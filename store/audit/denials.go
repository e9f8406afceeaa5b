package audit

import (
	"context"
	"crypto/hmac"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// denialRun is some identical denials.
type denialRun struct {
	first, latest schemas.AuditEntry
	count         int
	window        time.Duration
}

// denialRuns holds runs by the key of their window.
type denialRuns map[string]*denialRun

func (runs denialRuns) add(e schemas.AuditEntry, limit *denialLimit) {
	key, window := limit.admit(&e)
	if runs[key] == nil {
		runs[key] = &denialRun{first: e, window: window}
	}
	runs[key].latest = e
	runs[key].count++
}

type denialWindow struct {
	Entry   jsontext.Value `json:"entry"`
	MAC     string         `json:"mac"`
	Repeats int            `json:"repeats"`
}

// AppendDenial is [Log.Append] for a denial. The first of a run of identical ones is written at once, and
// the repeats within audit.deny_aggregate_window become one entry with their count.
func (l *Log) AppendDenial(ctx context.Context, tx *store.Tx, entry schemas.AuditEntry) error {
	runs := denialRuns{}
	runs.add(entry, l.denialLimit)
	return l.appendDenials(ctx, tx, runs)
}

func (l *Log) appendDenials(ctx context.Context, tx *store.Tx, runs denialRuns) error {
	var closed []denialWindow
	var firsts []schemas.AuditEntry
	keys := tx.HoldKeys()
	// Every node locks the windows in this order.
	for _, key := range slices.Sorted(maps.Keys(runs)) {
		run := runs[key]
		latest := store.JSON(run.latest)
		store.Each(tx, func(w denialWindow) { closed = append(closed, w) },
			`DELETE FROM denial_windows w WHERE key = $1 AND closes_at <= $2 RETURNING to_json(w)`, key, tx.Now)
		store.Each(tx, func(repeats int) {
			if repeats < run.count {
				firsts = append(firsts, run.first)
			}
		}, `
			INSERT INTO denial_windows AS w (key, entry, mac, closes_at, repeats) VALUES ($1, $2, $3, $4, $5::bigint - 1)
			ON CONFLICT (key) DO UPDATE SET repeats = w.repeats + $5, entry = $2, mac = $3
			RETURNING to_json(repeats)`,
			key, latest, keys.MAC("denial", latest), tx.Now.Plus(run.window), run.count)
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	l.appendRepeats(tx, closed)
	for _, e := range firsts {
		l.Append(tx, e)
	}
	return nil
}

func (l *Log) appendRepeats(tx *store.Tx, windows []denialWindow) {
	for _, window := range windows {
		// Without the MAC, whoever can write this table could have any entry signed.
		genuine := hmac.Equal([]byte(window.MAC), []byte(tx.HoldKeys().MAC("denial", window.Entry)))
		var entry schemas.AuditEntry
		if window.Repeats > 0 && genuine && json.Unmarshal(window.Entry, &entry) == nil {
			entry.Count = window.Repeats
			l.Append(tx, entry)
		}
	}
}

// RecordDenial writes a denial outside any transaction, and returns once it is stored. Anyone can cause
// one, without a credential. They are written together, so that however many there are, they take one
// connection from the other requests.
func (l *Log) RecordDenial(ctx context.Context, entry schemas.AuditEntry) error {
	// The wait goes on after the caller hangs up, so that a node which is stopping writes the entry first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return l.denials.Wait(ctx, entry)
}

func (l *Log) writeDenials(ctx context.Context, denials []schemas.AuditEntry) error {
	runs := denialRuns{}
	for _, entry := range denials {
		runs.add(entry, l.denialLimit)
	}
	return l.db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error { return l.appendDenials(ctx, tx, runs) })
}
