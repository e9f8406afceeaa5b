package notices

import (
	"cmp"
	"context"
	"net/url"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/signing"
)

type notifier struct {
	schemas.Notifier
	SealedURL    string `json:"sealed_url"`
	SealedSecret string `json:"sealed_secret"`
}

const selectNotifiers = `SELECT to_json(n) FROM notifiers n`

// CreateNotifier adds one to a channel. The result holds the only copy of a webhook's secret.
func CreateNotifier(tx *store.Tx, channel schemas.ID, kind schemas.NotifierKind, target *url.URL) schemas.Notifier {
	n := schemas.Notifier{ID: schemas.NewID(), ChannelID: channel, Kind: kind, Host: target.Host, CreatedAt: tx.Now}
	var sealedSecret string
	if kind == schemas.NotifierWebhook {
		n.Secret, sealedSecret = signing.ReplaceWebhookSecret(tx, n.ID, "")
	}
	tx.Exec(`INSERT INTO notifiers (id, channel_id, kind, host, sealed_url, sealed_secret, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		n.ID, channel, kind, n.Host, tx.HoldKeys().Seal(n.ID, []byte(target.String())), sealedSecret, tx.Now)
	return n
}

// FindNotifier returns a notifier, or nil.
func FindNotifier(ctx context.Context, tx *store.Tx, id schemas.ID) (*schemas.Notifier, error) {
	return store.One[*schemas.Notifier](ctx, tx, selectNotifiers+` WHERE id = $1`, id)
}

// ListNotifiers lists those of a channel, or of all channels for the zero ID, oldest first.
func ListNotifiers(ctx context.Context, tx *store.Tx, channel schemas.ID, span store.Span[schemas.ID]) ([]schemas.Notifier, error) {
	var where store.Where
	where.Add(true, `id > `, store.LowerBound(span.After))
	where.Add(!channel.IsZero(), `channel_id = `, channel)
	return store.List[schemas.Notifier](ctx, tx, selectNotifiers, where, `id`, span.Limit)
}

// RotateSecret gives a webhook notifier a new secret, and returns it.
func RotateSecret(ctx context.Context, tx *store.Tx, id schemas.ID) (string, error) {
	tx.Begin()
	current, err := store.One[string](ctx, tx, `SELECT to_json(sealed_secret) FROM notifiers WHERE id = $1 FOR UPDATE`, id)
	if current == "" {
		return "", cmp.Or(err, store.Conflict.Refuse("", "only a notifier of the kind webhook has a secret"))
	}
	secret, sealed := signing.ReplaceWebhookSecret(tx, id, current)
	tx.Exec(`UPDATE notifiers SET sealed_secret = $2 WHERE id = $1`, id, sealed)
	return secret, nil
}

// DeleteNotifier removes a notifier. Its job drops what was still to be sent.
func DeleteNotifier(tx *store.Tx, id schemas.ID) { tx.Exec(`DELETE FROM notifiers WHERE id = $1`, id) }
