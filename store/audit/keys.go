package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// retiredKey verifies the chain up to its last link. That link is sealed together with the key, so
// someone who knows the key can neither extend that part of the chain nor rewrite it.
type retiredKey struct {
	Key  keyring.MACKey `json:"key"`
	Last chainLink      `json:"last"`
}

// RetireKey chains all that was written under the transaction's keys, which it must have locked, and ends their stretch there.
func (l *Log) RetireKey(ctx context.Context, tx *store.Tx) error {
	open, err := store.All[denialWindow](ctx, tx, `DELETE FROM denial_windows w RETURNING to_json(w)`)
	l.appendRepeats(tx, open)
	retired := retiredKey{Key: tx.HoldKeys().MACKey}
	for more := true; more && err == nil; {
		retired.Last, more, err = chainBatch(ctx, tx)
	}
	id := schemas.NewID()
	tx.Exec(`INSERT INTO audit_keys VALUES ($1, $2)`, id, tx.HoldKeys().Seal(id, store.JSON(retired)))
	return err
}

// readRetiredKeys returns them oldest first. One that does not open is left out, so its entries do not verify.
func readRetiredKeys(ctx context.Context, tx *store.Tx) (keys []retiredKey, err error) {
	rows, err := store.All[struct {
		ID     schemas.ID `json:"id"`
		Sealed string     `json:"sealed"`
	}](ctx, tx, `SELECT to_json(k) FROM audit_keys k`)
	for _, row := range rows {
		var key retiredKey
		if text, err := tx.Keys.Open(row.ID, row.Sealed); err == nil && json.Unmarshal(text, &key) == nil && key.Last.Seq > 0 {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b retiredKey) int { return cmp.Compare(a.Last.Seq, b.Last.Seq) })
	return keys, err
}
