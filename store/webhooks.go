package store

import (
	"encoding/base64"

	"example.com/assent/schemas"
)

// SetWebhook has an agent's deliveries go to url, and returns the new secret that signs them.
func (tx *Tx) SetWebhook(agent schemas.ID, url string) (secret string, err error) {
	secret = "whsec_" + base64.StdEncoding.EncodeToString(randomBytes())
	return secret, tx.updateWebhook(agent, url, tx.store.keys.seal(agent, []byte(secret)))
}

// DeleteWebhook has an agent poll for its deliveries again.
func (tx *Tx) DeleteWebhook(agent schemas.ID) error { return tx.updateWebhook(agent, "", "") }

func (tx *Tx) updateWebhook(agent schemas.ID, url, sealedSecret string) error {
	tx.exec(`UPDATE principals SET webhook_url = nullif($2, ''), webhook_secret = nullif($3, '') WHERE id = $1`, agent, url, sealedSecret)
	tx.exec(`SELECT pg_notify('assent', $1)`, Inbox(agent))
	return tx.settle()
}
