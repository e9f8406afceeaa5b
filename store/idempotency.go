package store

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// Remembered is the answer that a request with an Idempotency-Key got.
type Remembered struct {
	RequestHash string         `json:"request_hash"`
	Answer      jsontext.Value `json:"answer"`
}

// Recall returns what is remembered under key, or nil. Requests with one key take turns from here
// to their commit, so that only the first of them does the work.
func (tx *Tx) Recall(key string) (remembered *Remembered, err error) {
	tx.exec(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, key)
	each(tx, func(r *Remembered) { remembered = r }, `SELECT to_json(k) FROM idempotency_keys k WHERE key = $1 AND expires_at > $2`, key, tx.Now)
	err = tx.acquire()
	return remembered, err
}

// Remember keeps an answer for sync.idempotency_key_ttl, or until the message that it quotes is deleted.
func (tx *Tx) Remember(key, requestHash string, answer any, quotes schemas.ID) error {
	encoded, err := json.Marshal(answer)
	tx.exec(`
		INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (key) DO UPDATE SET request_hash = $2, answer = $3, message_id = $4, expires_at = $5`,
		key, requestHash, encoded, quotes, tx.Now.Plus(tx.Settings().Sync.IdempotencyKeyTTL))
	return err
}
