package client

import (
	"net/http"
	"strconv"
)

// Option adjusts one call.
type Option func(*call)

type call struct {
	request      *http.Request
	answerHeader *http.Header
}

// Query sets a query parameter, such as a filter, "limit" or "wait".
func Query(name, value string) Option {
	return func(c *call) {
		query := c.request.URL.Query()
		query.Set(name, value)
		c.request.URL.RawQuery = query.Encode()
	}
}

// Header sets a request header.
func Header(name, value string) Option {
	return func(c *call) { c.request.Header.Set(name, value) }
}

// IfMatch makes a change fail with version_conflict unless the object still has this version.
func IfMatch(version int64) Option {
	return Header("If-Match", `"`+strconv.FormatInt(version, 10)+`"`)
}

// IdempotencyKey makes a call safe to repeat: with the same key it takes effect once.
func IdempotencyKey(key string) Option { return Header("Idempotency-Key", key) }

// ActingFor limits an agent's call to the rights of the people whom the token's run serves.
func ActingFor(invocationToken string) Option { return Header("Invocation-Token", invocationToken) }

// ReadHeader stores the answer's header in into, also when the call is refused. That is where
// Retry-After, Idempotent-Replay and Correlation-Id are.
func ReadHeader(into *http.Header) Option {
	return func(c *call) { c.answerHeader = into }
}
