package store

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"

	"example.com/assent/schemas"
)

func (s *Store) ensureSigningKey(ctx context.Context) error {
	if view := s.lastView(); len(view.SigningKeys(view.Now)) > 0 {
		return nil
	}
	err := s.Transact(ctx, Origin{}, func(tx *Tx) error {
		if err := tx.LockRights(); err != nil || len(tx.SigningKeys(tx.Now)) > 0 {
			return err
		}
		return tx.RotateSigningKey(schemas.RotationScheduled)
	})
	return errors.Join(err, s.refreshing.wait(ctx))
}

// RotateSigningKey has a new key sign from now on. After a scheduled rotation the old keys verify
// for as long as a run can hold a token of theirs. After an emergency they are void at once, and
// what was handed over with them and not used yet is offered again.
func (tx *Tx) RotateSigningKey(mode schemas.RotationMode) error {
	limits := tx.Settings()
	retiresAt := tx.Now.Plus(limits.Run.QueuedMaxAge + limits.Run.WaitingMaxAge + limits.Agent.InvocationTokenTTL)
	if mode == schemas.RotationEmergency {
		retiresAt = tx.Now
		tx.exec(`
			WITH again AS (UPDATE deliveries SET state = 'queued', due_at = $1 WHERE opens AND due_at > $1 RETURNING agent_id)
			SELECT pg_notify('assent', agent_id::text) FROM again`, tx.Now)
	}
	tx.exec(`UPDATE signing_keys SET retires_at = $1 WHERE retires_at IS NULL OR retires_at > $1`, retiresAt)

	id, private := schemas.NewID(), ed25519.NewKeyFromSeed(randomBytes())
	tx.exec(`INSERT INTO signing_keys (id, public_key, private_key, created_at) VALUES ($1, $2, $3, $4)`,
		id, base64.StdEncoding.EncodeToString(private.Public().(ed25519.PublicKey)), tx.store.keys.seal(id, private), tx.Now)
	return tx.settle()
}

// SigningKey returns the key that signs now, and its ID.
func (tx *Tx) SigningKey() (schemas.ID, ed25519.PrivateKey, error) {
	for _, key := range tx.SigningKeys(tx.Now) {
		if key.RetiresAt.IsZero() {
			private, err := tx.store.keys.open(key.ID, key.PrivateKey)
			return key.ID, private, err
		}
	}
	return schemas.ID{}, nil, errors.New("there is no signing key")
}
