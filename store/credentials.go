package store

import (
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// A bearer token is a prefix that secret scanners can look for, then the credential's ID and a
// random secret. Only its hash is stored.
const bearerPrefix = "assent_"

// Authenticate returns the credential that bearer proves, even if revoked, or nil if it proves none
// or that one has expired.
func Authenticate(view world.View, bearer string) *world.Credential {
	raw, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(bearer, bearerPrefix))
	if err != nil || len(raw) < len(schemas.ID{}) {
		return nil
	}
	credential := view.Credential(schemas.ID(raw))
	if credential == nil || credential.ExpiresAt.Reached(view.Now) ||
		subtle.ConstantTimeCompare([]byte(Digest(bearer)), []byte(credential.SecretHash)) != 1 {
		return nil
	}
	return credential
}

func (tx *Tx) addCredential(c world.Credential, name string) (id schemas.ID, bearer string) {
	id = schemas.NewID()
	bearer = bearerPrefix + base64.RawURLEncoding.EncodeToString(append(id[:], randomBytes()...))
	tx.exec(`
		INSERT INTO credentials (id, kind, principal_id, secret_hash, name, stepped_up_at, expires_at, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, c.Kind, c.PrincipalID, Digest(bearer), name, c.SteppedUpAt, c.ExpiresAt, tx.Now)
	return id, bearer
}

// OpenSession signs a person in, for auth.session_max_age or until notAfter if that is set and sooner.
func (tx *Tx) OpenSession(user schemas.ID, steppedUpAt, notAfter schemas.Time) schemas.Session {
	expiresAt := tx.Now.Plus(tx.Settings().Auth.SessionMaxAge)
	if notAfter.Reached(expiresAt) {
		expiresAt = notAfter
	}
	_, bearer := tx.addCredential(world.Credential{
		Kind: engine.ViaSession, PrincipalID: user, SteppedUpAt: steppedUpAt, ExpiresAt: expiresAt,
	}, "")
	return schemas.Session{SessionToken: bearer, ExpiresAt: expiresAt, Principal: tx.Principal(user).PrincipalRef}
}

// StepUp records that a session was confirmed now.
func (tx *Tx) StepUp(session schemas.ID) {
	tx.exec(`UPDATE credentials SET stepped_up_at = $2 WHERE id = $1`, session, tx.Now)
}

// CreateToken makes an API token. The result holds its only copy.
func (tx *Tx) CreateToken(principal schemas.ID, in schemas.TokenCreate) schemas.Token {
	id, bearer := tx.addCredential(world.Credential{Kind: engine.ViaToken, PrincipalID: principal, ExpiresAt: in.ExpiresAt}, in.Name)
	return schemas.Token{ID: id, PrincipalID: principal, Name: in.Name, ExpiresAt: in.ExpiresAt, CreatedAt: tx.Now, Token: bearer}
}

// RevokeCredential ends a session or a token.
func (tx *Tx) RevokeCredential(id schemas.ID) {
	tx.exec(`UPDATE credentials SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL`, id, tx.Now)
}

// Tokens lists a principal's API tokens that are not revoked, oldest first.
func (tx *Tx) Tokens(principal schemas.ID, span Span[schemas.ID]) ([]schemas.Token, error) {
	return all[schemas.Token](tx, `
		SELECT to_json(c) FROM credentials c
		WHERE principal_id = $1 AND kind = 'token' AND revoked_at IS NULL AND id > $2 ORDER BY id LIMIT $3`,
		principal, lowerBound(span.After), span.Limit)
}
