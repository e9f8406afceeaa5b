package signin

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// CreateCallToken makes a call token for a requester, or for an agent that works for nobody. The
// result holds its only copy.
func CreateCallToken(c *directory.Change, holder schemas.ID, scope directory.CallScope, name string, expiresAt schemas.Time) schemas.Token {
	id, bearer := addCredential(c, directory.Credential{Kind: engine.CallToken, PrincipalID: holder, ExpiresAt: expiresAt, CallScope: &scope}, name)
	return schemas.Token{
		ID: id, PrincipalID: holder, Name: name, ExpiresAt: expiresAt, CreatedAt: c.Tx.Now, Token: bearer,
		AgentID: scope.AgentID, ChannelID: scope.ChannelID, RunID: scope.RunID,
	}
}

// IssueRunToken returns the one call token of a run. Asking again replaces its secret, so an agent
// cannot pile tokens up, and cannot bring back one that was revoked.
func IssueRunToken(ctx context.Context, c *directory.Change, starter schemas.ID, scope directory.CallScope) (schemas.Token, error) {
	token, err := store.One[schemas.Token](ctx, c.Tx, selectTokens+` WHERE run_id = $1`, scope.RunID)
	switch {
	case err != nil:
		return token, err
	case token.ID.IsZero():
		return CreateCallToken(c, starter, scope, "Run", schemas.Time{}), nil
	case !token.RevokedAt.IsZero():
		return token, store.Conflict.Refuse("token_revoked", "the run's call token was revoked")
	}
	token.Token = newBearer(token.ID)
	c.Tx.Exec(`UPDATE credentials SET secret_hash = $2 WHERE id = $1`, token.ID, keyring.Digest(token.Token))
	return token, nil
}

// TokenDetails is what the audit says of a new token.
func TokenDetails(t schemas.Token) schemas.AuditDetails {
	return schemas.AuditDetails{
		TokenID: t.ID, SubjectID: t.PrincipalID, ExpiresAt: t.ExpiresAt, AgentID: t.AgentID, ChannelID: t.ChannelID, RunID: t.RunID,
	}
}
