package schemas

import (
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// InvocationTokenType is the typ header of an invocation token.
const InvocationTokenType = "agent-invocation+jwt"

// InvocationClaims is what an invocation token says: that Subject, a person, was allowed at IssuedAt
// to set Audience, an agent, to work.
type InvocationClaims struct {
	Issuer    string `json:"iss"`
	Audience  ID     `json:"aud"`
	Subject   ID     `json:"sub"`
	ID        ID     `json:"jti"`
	IssuedAt  int64  `json:"iat"`
	ExpiresAt int64  `json:"exp"`

	RunID         ID          `json:"run_id"`
	TriggerKind   TriggerKind `json:"trigger_kind"`
	MessageID     ID          `json:"message_id,omitzero"`
	InteractionID ID          `json:"interaction_id,omitzero"`
	// Choice is what the click counts as; see [Component.Choice].
	Choice string `json:"choice,omitzero"`

	ThreadID          ID          `json:"thread_id"`
	ChannelID         ID          `json:"channel_id"`
	SpaceID           ID          `json:"space_id,omitzero"`
	Level             Level       `json:"level"`
	BillingMode       BillingMode `json:"billing_mode"`
	ToolClass         ToolClass   `json:"tool_class"`
	PermissionVersion int64       `json:"permission_version"`
}

// ParseInvocationToken checks a token's form and signature. Its audience and expiry are left to the caller.
func ParseInvocationToken(token string, publicKey func(keyID string) (ed25519.PublicKey, error)) (*InvocationClaims, error) {
	var claims InvocationClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		if t.Header["typ"] != InvocationTokenType {
			return nil, errors.New("not an invocation token")
		}
		keyID, _ := t.Header["kid"].(string)
		return publicKey(keyID)
	}, jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithStrictDecoding(), jwt.WithoutClaimsValidation())
	if err != nil {
		return nil, err
	}
	return &claims, nil
}

// GetExpirationTime implements [jwt.Claims].
func (c InvocationClaims) GetExpirationTime() (*jwt.NumericDate, error) {
	return jwt.NewNumericDate(time.Unix(c.ExpiresAt, 0)), nil
}

// GetIssuedAt implements [jwt.Claims].
func (c InvocationClaims) GetIssuedAt() (*jwt.NumericDate, error) {
	return jwt.NewNumericDate(time.Unix(c.IssuedAt, 0)), nil
}

// GetNotBefore implements [jwt.Claims].
func (c InvocationClaims) GetNotBefore() (*jwt.NumericDate, error) { return nil, nil }

// GetIssuer implements [jwt.Claims].
func (c InvocationClaims) GetIssuer() (string, error) { return c.Issuer, nil }

// GetSubject implements [jwt.Claims].
func (c InvocationClaims) GetSubject() (string, error) { return c.Subject.String(), nil }

// GetAudience implements [jwt.Claims].
func (c InvocationClaims) GetAudience() (jwt.ClaimStrings, error) {
	return jwt.ClaimStrings{c.Audience.String()}, nil
}
