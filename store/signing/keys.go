// Package signing holds the keys that sign tokens.
package signing

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"

	"github.com/golang-jwt/jwt/v5"

	"example.com/assent/internal/keyring"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// EnsureKey makes the first key, if no process has yet.
func EnsureKey(ctx context.Context, tx *store.Tx, dir *directory.View) error {
	if len(dir.SigningKeys(tx.Now)) > 0 {
		return nil
	}
	c, err := directory.Lock(ctx, tx, dir)
	if err == nil && len(dir.SigningKeys(tx.Now)) == 0 {
		Rotate(c, schemas.RotationScheduled)
	}
	return err
}

// Rotate has a new key sign from now on. After a scheduled rotation the old keys verify
// for as long as a run can hold a token of theirs. After an emergency they are void at once, and
// what was handed over with them and not used yet is offered again.
func Rotate(c *directory.Change, mode schemas.RotationMode) {
	limits := c.Tx.Settings
	retiresAt := c.Tx.Now.Plus(limits.Run.QueuedMaxAge + limits.Run.WaitingMaxAge + limits.Agent.InvocationTokenTTL)
	if mode == schemas.RotationEmergency {
		retiresAt = c.Tx.Now
		c.Tx.Exec(`
			WITH again AS (UPDATE deliveries SET state = 'queued', due_at = $1 WHERE opens AND due_at > $1 RETURNING agent_id)
			SELECT pg_notify('assent', agent_id::text) FROM again`, c.Tx.Now)
	}
	c.Tx.Exec(`UPDATE signing_keys SET retires_at = $1 WHERE retires_at IS NULL OR retires_at > $1`, retiresAt)

	id, private := schemas.NewID(), ed25519.NewKeyFromSeed(keyring.RandomBytes())
	c.Tx.Exec(`INSERT INTO signing_keys (id, public_key, private_key, created_at) VALUES ($1, $2, $3, $4)`,
		id, base64.StdEncoding.EncodeToString(private.Public().(ed25519.PublicKey)), c.Tx.HoldKeys().Seal(id, private), c.Tx.Now)
}

// CurrentKey returns the key that signs now, and its ID.
func CurrentKey(tx *store.Tx, dir *directory.View) (schemas.ID, ed25519.PrivateKey, error) {
	for _, key := range dir.SigningKeys(tx.Now) {
		if key.RetiresAt.IsZero() {
			private, err := tx.Keys.Open(key.ID, key.PrivateKey)
			return key.ID, private, err
		}
	}
	return schemas.ID{}, nil, errors.New("there is no signing key")
}

// Issuer returns the iss of this instance's tokens.
func Issuer(s *settings.Settings) string { return cmp.Or(s.PublicURL, "assent") }

// Sign returns a JWT of a type, signed with the current key.
func Sign(tx *store.Tx, dir *directory.View, typ string, claims jwt.Claims) (string, error) {
	keyID, key, err := CurrentKey(tx, dir)
	if err != nil {
		return "", err
	}
	unsigned := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	unsigned.Header["typ"], unsigned.Header["kid"] = typ, keyID.String()
	return unsigned.SignedString(key)
}
