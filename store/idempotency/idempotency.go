// Package idempotency keeps the answers to requests that had an Idempotency-Key.
package idempotency

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Record is the answer that a request with an Idempotency-Key got.
type Record struct {
	RequestHash string         `json:"request_hash"`
	Answer      jsontext.Value `json:"answer"`
}

// Lock returns what is remembered under key, or nil. Requests with one key take turns from here
// to their commit, so that only the first of them does the work.
func Lock(ctx context.Context, tx *store.Tx, dir *directory.View, key string) (remembered *Record, err error) {
	tx.Pass(store.Shared) // it is too late for that once the work takes a lock
	tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, key)
	store.Each(tx, func(r *Record) { remembered = r }, `SELECT to_json(k) FROM idempotency_keys k WHERE key = $1 AND expires_at > $2`, key, tx.Now)
	err = dir.Sync(ctx, tx)
	return remembered, err
}

// Save keeps an answer for sync.idempotency_key_ttl, or until the message that it quotes is deleted.
func Save(tx *store.Tx, key, requestHash string, answer any, quotes schemas.ID) error {
	encoded, err := json.Marshal(answer)
	tx.Exec(`
		INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (key) DO UPDATE SET request_hash = $2, answer = $3, message_id = $4, expires_at = $5`,
		key, requestHash, encoded, quotes, tx.Now.Plus(tx.Settings.Sync.IdempotencyKeyTTL))
	return err
}
