package store

import (
	"context"
	"errors"
	"fmt"

	"example.com/assent/internal/keyring"
)

var errWrongSecret = errors.New("secret_key is not the one that this database was set up with, or last rotated to")

// rootKey is the random key under which all else is sealed, and its row, which secret_key opens.
type rootKey struct {
	keyring.Keyring
	wrapped string
}

func newRootKey(secret string) *rootKey {
	root := keyring.New(keyring.RandomBytes())
	return &rootKey{root, keyring.New([]byte(secret)).Wrap(root)}
}

// unlockKeys opens the root key, which the first process to get here makes.
func (db *DB) unlockKeys(ctx context.Context) error {
	return db.Transact(ctx, Origin{}, func(tx *Tx) error {
		tx.Exec(`INSERT INTO keyring (sealed) VALUES ($1) ON CONFLICT DO NOTHING`, newRootKey(db.Settings.SecretKey).wrapped)
		return db.ReadKeys(ctx, tx)
	})
}

// ReadKeys has later transactions use the root key that is stored now. It fails if the process was not given the key to it.
func (db *DB) ReadKeys(ctx context.Context, tx *Tx) error {
	wrapped, err := One[string](ctx, tx, `SELECT to_json(sealed) FROM keyring`)
	if err != nil {
		return err
	}
	for _, secret := range []string{db.Settings.SecretKey, db.Settings.NewSecretKey} {
		if root, err := keyring.New([]byte(secret)).Unwrap(wrapped); err == nil && secret != "" {
			db.keys.Store(&rootKey{root, wrapped})
			return nil
		}
	}
	if db.keys.Load() == nil {
		return errWrongSecret
	}
	return fmt.Errorf("%w: %w: restart this process with the right one", ErrUnavailable, errWrongSecret)
}

// checkRotation takes the error of a transaction that began with root. If a rotation has overtaken it,
// that becomes a collision, so that it runs again with the new key.
func (db *DB) checkRotation(ctx context.Context, root *rootKey, failure error) error {
	if !errors.Is(failure, errKeysRotated) && !errors.Is(failure, keyring.ErrWrongKey) {
		return failure
	}
	if err := db.Upkeep(ctx, func(tx *Tx) error { return db.ReadKeys(ctx, tx) }); err != nil {
		return err
	}
	if db.keys.Load().wrapped == root.wrapped {
		return failure
	}
	return errCollision
}

const selectHoldKeys = `SELECT hold_keys($1)`

// HoldKeys returns the keys for a seal or a MAC that is to be stored. The transaction then commits
// before any rotation or not at all, so nothing is left behind under a key that is gone.
func (tx *Tx) HoldKeys() *keyring.Keyring {
	if tx.unheldKey != "" {
		tx.Begin()
		tx.enqueue(selectHoldKeys, tx.unheldKey)
		tx.shareable, tx.unheldKey = append(tx.shareable, shareable{heldKey: tx.unheldKey}), ""
	}
	return tx.Keys
}

// LockKeys is [Tx.HoldKeys] for a rotation, which waits for all other holders and keeps new ones out.
func LockKeys(tx *Tx) *keyring.Keyring {
	tx.Exec(`SELECT pg_advisory_xact_lock(keys_lock())`)
	return tx.HoldKeys()
}

// ReplaceKeys gives a transaction that has locked the keys a new root key, which secret opens. The
// caller must seal everything anew.
func ReplaceKeys(tx *Tx, secret string) {
	root := newRootKey(secret)
	tx.Exec(`UPDATE keyring SET sealed = $1`, root.wrapped)
	tx.Keys = &root.Keyring
}
