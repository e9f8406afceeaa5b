package signing

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// ReplaceWebhookSecret makes a secret for an agent's webhook or a notifier, and returns it also as it is
// to be stored. The current one, if any, signs beside it for webhook.secret_overlap.
func ReplaceWebhookSecret(tx *store.Tx, owner schemas.ID, sealedCurrent string) (secret, sealed string) {
	tx.Exec(`DELETE FROM previous_webhook_secrets WHERE owner_id = $1`, owner)
	if sealedCurrent != "" {
		tx.Exec(`INSERT INTO previous_webhook_secrets VALUES ($1, $2, $3)`, owner, sealedCurrent, tx.Now.Plus(tx.Settings.Webhook.SecretOverlap))
	}
	secret = "whsec_" + base64.StdEncoding.EncodeToString(keyring.RandomBytes())
	return secret, tx.HoldKeys().Seal(owner, []byte(secret))
}

// WebhookSecrets returns the secrets that sign now: the current one, and the previous one while they overlap.
func WebhookSecrets(ctx context.Context, tx *store.Tx, owner schemas.ID, sealedCurrent string) ([]string, error) {
	secrets, err := store.All[string](ctx, tx, `SELECT to_json(sealed) FROM previous_webhook_secrets WHERE owner_id = $1 AND expires_at > $2`, owner, tx.Now)
	secrets = slices.Insert(secrets, 0, sealedCurrent)
	for i, sealed := range secrets {
		opened, unreadable := tx.Keys.Open(owner, sealed)
		secrets[i], err = string(opened), cmp.Or(err, unreadable)
	}
	return secrets, err
}
