package store

import (
	"context"
	"errors"

	"example.com/assent/internal/keyring"
)

var errWrongSecret = errors.New("secret_key is not the one that this database was set up with")

// unlockKeys opens the random root key, which the first process to get here makes. secret_key only
// wraps it, so that a new secret_key rewrites one row and keeps the audit chain whole.
func (db *DB) unlockKeys(ctx context.Context) error {
	wrapper := keyring.New([]byte(db.Settings.SecretKey))
	return db.Transact(ctx, Origin{}, func(tx *Tx) error {
		tx.Exec(`INSERT INTO keyring (sealed) VALUES ($1) ON CONFLICT DO NOTHING`, wrapper.Wrap(keyring.New(keyring.RandomBytes())))
		sealed, err := One[string](ctx, tx, `SELECT to_json(sealed) FROM keyring`)
		if err != nil {
			return err
		}
		if db.Keys, err = wrapper.Unwrap(sealed); err != nil {
			return errWrongSecret
		}
		return nil
	})
}

// RewrapKeys makes secret the secret_key from the next start on. Running processes go on.
func RewrapKeys(tx *Tx, secret string) {
	tx.Exec(`UPDATE keyring SET sealed = $1`, keyring.New([]byte(secret)).Wrap(*tx.Keys))
}
