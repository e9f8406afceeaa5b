package backend

import (
	"context"
	"errors"
	"fmt"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/signing"
	"example.com/assent/store/threads"
)

// sealedColumns is every column that holds something sealed, but for the signing keys, which are replaced.
var sealedColumns = []sealedColumn{
	{"logins", "user_id", "totp_secret"},
	{"principals", "id", "webhook_secret"},
	{"previous_webhook_secrets", "owner_id", "sealed"},
	{"notifiers", "id", "sealed_url"},
	{"notifiers", "id", "sealed_secret"},
	{"audit_keys", "id", "sealed"},
}

// SharedSecrets counts the secrets that someone outside has too, so that Assent cannot replace them alone.
type SharedSecrets struct {
	Authenticators int `json:"authenticators"`
	Webhooks       int `json:"webhooks"`
	Notifiers      int `json:"notifiers"`
}

// ReplaceSecretKey makes secret the secret_key, and replaces the root key and the signing key with it. If
// the old one has leaked, it also ends the shared secrets, which an old backup still has.
func (s *Store) ReplaceSecretKey(ctx context.Context, secret string, leaked bool) (shared SharedSecrets, err error) {
	if secret == s.Settings.SecretKey {
		return shared, errors.New("the new key is the same as secret_key")
	}
	err = s.Change(ctx, func(c *directory.Change) (err error) {
		old := store.LockKeys(c.Tx)
		if err := s.Audit.RetireKey(ctx, c.Tx); err != nil {
			return err
		}
		store.ReplaceKeys(c.Tx, secret)
		for _, column := range sealedColumns {
			if err := column.reseal(ctx, c.Tx, old); err != nil {
				return err
			}
		}
		c.Tx.Exec(`DELETE FROM signing_keys`)
		signing.Rotate(c, schemas.RotationEmergency)
		shared, err = store.One[SharedSecrets](ctx, c.Tx, `
			SELECT json_build_object('authenticators', (SELECT count(*) FROM logins), 'webhooks', (SELECT count(webhook_secret) FROM principals),
				'notifiers', (SELECT count(*) FROM notifiers WHERE disabled_at IS NULL))`)
		var details schemas.AuditDetails
		if leaked && err == nil {
			details.Op, err = "leaked", endSharedSecrets(ctx, c)
		}
		c.Audit("secret_key.rotate", schemas.AuditResource{Kind: "instance"}, details)
		return err
	})
	return shared, err
}

func endSharedSecrets(ctx context.Context, c *directory.Change) error {
	c.Tx.Exec(`DELETE FROM logins`)
	c.Tx.Exec(`DELETE FROM previous_webhook_secrets`)
	c.Tx.Exec(`UPDATE notifiers SET disabled_at = $1, last_failure = 'secret_key has leaked' WHERE disabled_at IS NULL`, c.Tx.Now)
	agents, err := store.All[schemas.ID](ctx, c.Tx, `SELECT to_json(id) FROM principals WHERE webhook_secret IS NOT NULL`)
	for _, agent := range agents {
		threads.DeleteWebhook(c, agent)
	}
	return err
}

type sealedColumn struct{ table, id, name string }

func (c sealedColumn) reseal(ctx context.Context, tx *store.Tx, old *keyring.Keyring) error {
	rows, err := store.All[struct {
		ID     schemas.ID `json:"id"`
		Sealed string     `json:"sealed"`
	}](ctx, tx, fmt.Sprintf(`SELECT json_build_object('id', %s, 'sealed', %s) FROM %s WHERE %[2]s <> '' FOR NO KEY UPDATE`, c.id, c.name, c.table))
	if err != nil {
		return err
	}
	ids, sealed := make([]schemas.ID, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		secret, err := old.Open(row.ID, row.Sealed)
		if err != nil {
			return fmt.Errorf("%s.%s of %s is damaged, so nothing was rotated: %w", c.table, c.name, row.ID, err)
		}
		ids[i], sealed[i] = row.ID, tx.HoldKeys().Seal(row.ID, secret)
	}
	tx.Exec(fmt.Sprintf(`UPDATE %s t SET %s = n.sealed FROM unnest($1::uuid[], $2::text[]) n (id, sealed) WHERE t.%s = n.id`, c.table, c.name, c.id), ids, sealed)
	return nil
}
