package threads

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/signing"
)

// CheckWebhookURL says why nothing may be sent to a URL, without repeating it.
func CheckWebhookURL(text string, allowedHosts []string) error {
	target, err := url.Parse(text)
	if err != nil || target.Hostname() == "" || target.User != nil {
		return errors.New("must be an absolute URL without user information")
	}
	if !slices.ContainsFunc(allowedHosts, func(allowed string) bool {
		return strings.EqualFold(allowed, target.Hostname()) || strings.EqualFold(allowed, target.Host)
	}) {
		return errors.New("its host is not in webhook.allowed_hosts")
	}
	if !settings.IsPrivateTransport(target) {
		return errors.New("must use https, unless its host is loopback")
	}
	return nil
}

// SetWebhook has an agent's deliveries go to url, and returns the new secret that signs them.
func SetWebhook(c *directory.Change, agent schemas.ID, url string) (secret string) {
	secret, sealed := signing.ReplaceWebhookSecret(c.Tx, agent, c.Dir.Principal(agent).WebhookSecret)
	updateWebhook(c, agent, url, sealed)
	return secret
}

// DeleteWebhook has an agent poll for its deliveries again.
func DeleteWebhook(c *directory.Change, agent schemas.ID) { updateWebhook(c, agent, "", "") }

func updateWebhook(c *directory.Change, agent schemas.ID, url, sealedSecret string) {
	c.Tx.Exec(`UPDATE principals SET webhook_url = nullif($2, ''), webhook_secret = nullif($3, '') WHERE id = $1`, agent, url, sealedSecret)
	// Failures at the old address do not count against the new one.
	c.Tx.Exec(`UPDATE deliveries SET failures = 0, due_at = $2 WHERE agent_id = $1 AND due_at IS NOT NULL AND failures > 0`, agent, c.Tx.Now)
	store.Notify(c.Tx, InboxTopic(agent))
}

// Webhook returns where an agent's deliveries go and the secrets that sign them. The URL is empty
// if the agent polls or is disabled.
func Webhook(ctx context.Context, tx *store.Tx, dir *directory.View, id schemas.ID) (url string, secrets []string, err error) {
	agent := dir.Principal(id)
	if agent == nil || agent.WebhookURL == "" || agent.Status != schemas.StatusActive {
		return "", nil, nil
	}
	secrets, err = signing.WebhookSecrets(ctx, tx, id, agent.WebhookSecret)
	return agent.WebhookURL, secrets, err
}

// DropGoneWebhook removes an agent's webhook, whose receiver has answered 410, unless it has another by now.
func DropGoneWebhook(ctx context.Context, tx *store.Tx, dir *directory.View, agent schemas.ID, url string) error {
	c, err := directory.Lock(ctx, tx, dir)
	if err == nil && dir.Principal(agent).WebhookURL == url {
		DeleteWebhook(c, agent)
		c.Audit("agent.update", schemas.AuditResource{Kind: "agent", ID: agent}, schemas.AuditDetails{Op: "webhook_gone"})
	}
	return err
}

// WebhooksTopic is signalled when an agent that may have a webhook has new deliveries.
const WebhooksTopic store.Topic = "webhooks"

// WatchWebhooks has the signals for such agents' inboxes repeated on [WebhooksTopic].
func WatchWebhooks(db *store.DB, dir *directory.Directory) {
	db.Subscribe(func(topic store.Topic) {
		if id, err := schemas.ParseID(string(topic)); err == nil {
			if agent := dir.Latest(db.Now()).Principal(id); agent == nil || agent.WebhookURL != "" {
				db.Signal(WebhooksTopic)
			}
		}
	})
}
