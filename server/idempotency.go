package server

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

const maxIdempotencyKeyBytes = 255

// idempotencyKey is a request's Idempotency-Key and its body, as hashes.
type idempotencyKey struct{ key, request string }

func (c *call) idempotencyKey(body jsontext.Value) (*idempotencyKey, error) {
	key := c.gin.GetHeader("Idempotency-Key")
	if key == "" || !c.op.Idempotent {
		return nil, nil
	}
	if len(key) > maxIdempotencyKeyBytes {
		return nil, schemas.Invalid("#header/Idempotency-Key", schemas.FindingTooLong, "may have 255 bytes")
	}
	// The order of members and white space do not make another request. An empty body stays as it is.
	_ = body.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return &idempotencyKey{
		key:     store.Digest(c.caller.ID.String() + " " + c.op.Method + " " + c.gin.Request.URL.EscapedPath() + " " + key),
		request: store.Digest(string(body)),
	}, nil
}

func keyReused() error { return schemas.NewProblem(schemas.CodeIdempotencyKeyReuse, "") }

// recall returns the answer that the key got before, if the caller may still read what it is about.
func (c *call) recall(key *idempotencyKey) (*answer, error) {
	if key == nil {
		return nil, nil
	}
	remembered, err := c.Recall(key.key)
	if remembered == nil {
		return nil, err
	}
	earlier := answer{Replayed: true}
	if err := json.Unmarshal(remembered.Answer, &earlier); err != nil {
		return nil, err
	}
	if remembered.RequestHash != key.request {
		return nil, keyReused()
	}
	if earlier.Status < http.StatusBadRequest {
		c.Resource = earlier.Resource
		if err := c.mayRead(earlier.Resource); err != nil {
			return nil, err
		}
	}
	return &earlier, nil
}

// remember keeps a successful answer, without the secrets that are shown only once.
func (c *call) remember(key *idempotencyKey, value any) error {
	if key == nil {
		return nil
	}
	var quotes schemas.ID
	switch v := value.(type) {
	case schemas.InvocationToken:
		return nil
	case schemas.User:
		v.EnrollmentCode = ""
		value = v
	case schemas.Token:
		v.Token = ""
		value = v
	case *schemas.Message:
		quotes = v.ID
	case *schemas.Component:
		quotes = v.MessageID
	case *schemas.Interaction:
		quotes = v.MessageID
	}
	kept, err := c.encode(value)
	if err != nil {
		return err
	}
	return c.Remember(key.key, key.request, kept, quotes)
}

// rememberFailure keeps a refusal, unless a repeat could fare better or it quotes an object.
func (c *call) rememberFailure(key *idempotencyKey, failure answer) (answer, error) {
	switch status := failure.Status; {
	case status == http.StatusUnauthorized, status == http.StatusTooManyRequests, status == http.StatusPreconditionFailed,
		status >= http.StatusInternalServerError:
		return failure, nil
	}
	return failure, c.aside(func(tx *store.Tx) error {
		if earlier, err := tx.Recall(key.key); earlier != nil || err != nil {
			return err
		}
		return tx.Remember(key.key, key.request, failure, schemas.ID{})
	})
}
