package agent

import (
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// clockLeeway is how far this machine's clock may be ahead of the server's.
const clockLeeway = 10 * time.Second

// event is an inbox item about a run. If a person caused it, its token has been verified.
type event struct {
	kind        schemas.EventType
	run, thread schemas.ID
	// card is the one that was clicked, or that can no longer be answered.
	card   schemas.ID
	token  string
	claims schemas.InvocationClaims
}

// verifier reads an agent's inbox items. It is not safe for concurrent use.
type verifier struct {
	audience  schemas.ID
	fetchKeys func(context.Context) (schemas.JWKS, error)
	keys      []schemas.JWK
}

// read returns the zero event for an item that is not about a run.
func (v *verifier) read(ctx context.Context, item schemas.Event) (event, error) {
	e := event{kind: item.Type, thread: item.Scope.ThreadID, token: item.InvocationToken}
	switch item.Type {
	case schemas.EventRunCancelRequested, schemas.EventRunInputClosed:
		var notice schemas.RunNoticePayload
		err := json.Unmarshal(item.Payload, &notice)
		e.run, e.card = notice.RunID, notice.MessageID
		return e, err
	case schemas.EventAgentInvocation, schemas.EventAgentFollowup, schemas.EventInteractionCreated:
	default:
		return event{}, nil
	}
	claims, err := v.verify(ctx, e.token)
	if err != nil {
		return event{}, err
	}
	e.claims, e.run, e.thread = *claims, claims.RunID, claims.ThreadID
	if item.Type == schemas.EventInteractionCreated {
		var click schemas.InteractionPayload
		if json.Unmarshal(item.Payload, &click) != nil || click.Interaction.ID != claims.InteractionID {
			return event{}, errors.New("the token is not for this click")
		}
		e.card = click.Interaction.MessageID
	}
	return e, nil
}

func (v *verifier) verify(ctx context.Context, token string) (*schemas.InvocationClaims, error) {
	claims, err := schemas.ParseInvocationToken(token, func(keyID string) (ed25519.PublicKey, error) { return v.key(ctx, keyID) })
	switch {
	case err != nil:
		return nil, err
	case claims.Audience != v.audience:
		return nil, errors.New("the token is for another agent")
	case time.Since(time.Unix(claims.ExpiresAt, 0)) > clockLeeway:
		return nil, errors.New("the token has expired, or this machine's clock is ahead")
	}
	return claims, nil
}

// key fetches the keys again when it meets a new one, as after a rotation.
func (v *verifier) key(ctx context.Context, id string) (ed25519.PublicKey, error) {
	wanted := func(key schemas.JWK) bool { return key.Kid == id }
	if !slices.ContainsFunc(v.keys, wanted) {
		set, err := v.fetchKeys(ctx)
		if err != nil {
			return nil, err
		}
		v.keys = set.Keys
	}
	i := slices.IndexFunc(v.keys, wanted)
	if i < 0 {
		return nil, errors.New("the server does not publish the token's key")
	}
	return base64.RawURLEncoding.DecodeString(v.keys[i].X)
}
