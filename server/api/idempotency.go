package api

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store/backend"
	"example.com/assent/store/idempotency"
)

const maxIdempotencyKeyBytes = 255

// idempotencyKey is a request's Idempotency-Key and its body, as hashes.
type idempotencyKey struct{ key, request string }

// readIdempotencyKey returns nil for a request without a key.
func readIdempotencyKey(r *Request, body jsontext.Value) (*idempotencyKey, error) {
	key := r.Gin.GetHeader("Idempotency-Key")
	if key == "" || !r.Op.Idempotent {
		return nil, nil
	}
	if len(key) > maxIdempotencyKeyBytes {
		return nil, schemas.Invalid("#header/Idempotency-Key", schemas.FindingTooLong, "may have 255 bytes")
	}
	// The order of members and white space do not make another request. An empty body stays as it is.
	_ = body.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return &idempotencyKey{
		key:     keyring.Digest(r.Caller.ID.String() + " " + r.Op.Method + " " + r.Gin.Request.URL.EscapedPath() + " " + key),
		request: keyring.Digest(string(body)),
	}, nil
}

// KeyReused is the answer to a key or client ID that came with another request before.
func KeyReused() error { return schemas.NewProblem(schemas.CodeIdempotencyKeyReuse, "") }

// findAnswer returns the answer that the key got before, if the caller may still read what it is about.
func (key *idempotencyKey) findAnswer(ctx context.Context, r *Request) (*answer, error) {
	if key == nil {
		return nil, nil
	}
	record, err := idempotency.Lock(ctx, r.Tx, r.Dir, key.key)
	if record == nil {
		return nil, err
	}
	earlier := answer{Replayed: true}
	if err := json.Unmarshal(record.Answer, &earlier); err != nil {
		return nil, err
	}
	if record.RequestHash != key.request {
		return nil, KeyReused()
	}
	if earlier.Status < http.StatusBadRequest {
		r.Authz.Resource = earlier.Resource
		if err := r.mayRead(ctx, earlier.Resource); err != nil {
			return nil, err
		}
	}
	return &earlier, nil
}

// saveAnswer keeps a successful answer, without the secrets that are shown only once.
func (key *idempotencyKey) saveAnswer(r *Request, value any) error {
	if key == nil {
		return nil
	}
	var quotes schemas.ID
	switch v := value.(type) {
	case schemas.InvocationToken:
		return nil
	case *schemas.Message:
		quotes = v.ID
	case *schemas.Component:
		quotes = v.MessageID
	case *schemas.Interaction:
		quotes = v.MessageID
	}
	kept, err := r.encode(withoutSecrets(value))
	if err != nil {
		return err
	}
	return idempotency.Save(r.Tx, key.key, key.request, kept, quotes)
}

func withoutSecrets(value any) any {
	switch v := value.(type) {
	case schemas.User:
		v.EnrollmentCode = ""
		return v
	case schemas.Notifier:
		v.Secret = ""
		return v
	case schemas.Token:
		v.Token = ""
		return v
	case batchResults:
		kept := batchResults{Results: make([]any, len(v.Results))}
		for i, result := range v.Results {
			kept.Results[i] = withoutSecrets(result)
		}
		return kept
	}
	return value
}

// saveFailure keeps a refusal, unless a repeat could fare better or it quotes an object.
func (key *idempotencyKey) saveFailure(ctx context.Context, r *Request, failure answer) (answer, error) {
	switch status := failure.Status; {
	case status == http.StatusUnauthorized, status == http.StatusTooManyRequests, status == http.StatusPreconditionFailed,
		status >= http.StatusInternalServerError:
		return failure, nil
	}
	return failure, r.separately(ctx, func(u backend.Unit) error {
		if earlier, err := idempotency.Lock(ctx, u.Tx, u.Dir, key.key); earlier != nil || err != nil {
			return err
		}
		return idempotency.Save(u.Tx, key.key, key.request, failure, schemas.ID{})
	})
}
