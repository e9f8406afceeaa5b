package signin

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// A bearer token is a prefix that secret scanners can look for, then the credential's ID and a
// random secret. Only its hash is stored.
const bearerPrefix = "assent_"

// Authenticate returns the credential that bearer proves, even if revoked, or nil if it proves none
// or that one has expired.
func Authenticate(view directory.View, bearer string) *directory.Credential {
	raw, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(bearer, bearerPrefix))
	if err != nil || len(raw) < len(schemas.ID{}) {
		return nil
	}
	credential := view.Credential(schemas.ID(raw))
	if credential == nil || credential.ExpiresAt.Reached(view.Now) ||
		subtle.ConstantTimeCompare([]byte(keyring.Digest(bearer)), []byte(credential.SecretHash)) != 1 {
		return nil
	}
	return credential
}

func newBearer(id schemas.ID) string {
	return bearerPrefix + base64.RawURLEncoding.EncodeToString(append(id[:], keyring.RandomBytes()...))
}

// addCredential stores a credential under a new ID and secret.
func addCredential(c *directory.Change, cred directory.Credential, name string) (id schemas.ID, bearer string) {
	id = schemas.NewID()
	bearer = newBearer(id)
	c.Tx.Exec(`
		INSERT INTO credentials (id, kind, principal_id, secret_hash, name, stepped_up_at, expires_at, created_at, command_line, call_scope)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10::jsonb, 'null'))`,
		id, cred.Kind, cred.PrincipalID, keyring.Digest(bearer), name, cred.SteppedUpAt, cred.ExpiresAt, c.Tx.Now, cred.CommandLine, store.JSON(cred.CallScope))
	return id, bearer
}

// SessionOptions are what a session may have. Each may be left out.
type SessionOptions struct {
	SteppedUpAt schemas.Time
	// NotAfter ends the session sooner than auth.session_max_age does.
	NotAfter    schemas.Time
	CommandLine bool
}

// OpenSession signs a person in. Past auth.max_sessions, their ended sessions make room, and then their oldest.
func OpenSession(c *directory.Change, user schemas.ID, opts SessionOptions) schemas.Session {
	expiresAt := c.Tx.Now.Plus(c.Tx.Settings.Auth.SessionMaxAge)
	if opts.NotAfter.Reached(expiresAt) {
		expiresAt = opts.NotAfter
	}
	_, bearer := addCredential(c, directory.Credential{
		Kind: engine.ViaSession, PrincipalID: user, SteppedUpAt: opts.SteppedUpAt, ExpiresAt: expiresAt, CommandLine: opts.CommandLine,
	}, "")
	c.Tx.Exec(`
		DELETE FROM credentials WHERE id IN (
			SELECT id FROM credentials WHERE principal_id = $1 AND kind = 'session'
			ORDER BY revoked_at IS NULL AND expires_at > $2 DESC, id DESC OFFSET $3)`, user, c.Tx.Now, c.Tx.Settings.Auth.MaxSessions)
	return schemas.Session{SessionToken: bearer, ExpiresAt: expiresAt, Principal: c.Dir.Principal(user).PrincipalRef}
}

// StepUp records that a session was confirmed now.
func StepUp(c *directory.Change, session schemas.ID) {
	c.Tx.Exec(`UPDATE credentials SET stepped_up_at = $2 WHERE id = $1`, session, c.Tx.Now)
}

// CreateToken makes an API token. The result holds its only copy.
func CreateToken(c *directory.Change, principal schemas.ID, in schemas.TokenCreate) schemas.Token {
	id, bearer := addCredential(c, directory.Credential{Kind: engine.ViaToken, PrincipalID: principal, ExpiresAt: in.ExpiresAt}, in.Name)
	return schemas.Token{ID: id, PrincipalID: principal, Name: in.Name, ExpiresAt: in.ExpiresAt, CreatedAt: c.Tx.Now, Token: bearer}
}

// TokenCount is how many API tokens and call tokens a principal has, apart from those of runs.
type TokenCount struct {
	Live int `json:"live"`
	// Recent were made within a day. Revoking does not lower that, since each leaves entries in the audit.
	Recent int `json:"recent"`
}

// CountTokens counts a principal's tokens.
func CountTokens(ctx context.Context, tx *store.Tx, principal schemas.ID) (TokenCount, error) {
	return store.One[TokenCount](ctx, tx, `
		SELECT json_build_object(
			'live', count(*) FILTER (WHERE revoked_at IS NULL AND coalesce(expires_at, 'infinity') > $2),
			'recent', count(*) FILTER (WHERE created_at > $2::timestamptz - interval '24 hours'))
		FROM credentials WHERE principal_id = $1 AND kind <> 'session' AND run_id IS NULL`, principal, tx.Now)
}

// CheckRoom refuses a further token past limit.
func (n TokenCount) CheckRoom(limit int) error {
	switch {
	case n.Live >= limit:
		return store.Conflict.Refuse("too_many_tokens", fmt.Sprintf("a principal may have %d live tokens: revoke one first", limit))
	case n.Recent >= limit:
		return store.Conflict.Refuse("too_many_tokens", fmt.Sprintf("a principal may get %d new tokens within a day", limit))
	}
	return nil
}

// RevokeCredential ends a session or a token.
func RevokeCredential(c *directory.Change, id schemas.ID) {
	c.Tx.Exec(`UPDATE credentials SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL`, id, c.Tx.Now)
}

const selectTokens = `SELECT (to_jsonb(c) || coalesce(call_scope, '{}'))::json FROM credentials c`

// ListTokens lists a principal's API tokens and call tokens that have not been ended, oldest first.
func ListTokens(ctx context.Context, tx *store.Tx, principal schemas.ID, span store.Span[schemas.ID]) ([]schemas.Token, error) {
	return store.All[schemas.Token](ctx, tx, selectTokens+`
		WHERE principal_id = $1 AND kind <> 'session' AND revoked_at IS NULL AND id > $2
			AND NOT EXISTS (SELECT FROM runs WHERE id = c.run_id AND ended_at IS NOT NULL)
		ORDER BY id LIMIT $3`,
		principal, store.LowerBound(span.After), span.Limit)
}
