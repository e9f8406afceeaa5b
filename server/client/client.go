// Package client calls Assent's API. It has one method for each operation of the OpenAPI document.
// When the server refuses a call, the error is a [*schemas.Problem].
package client

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config codegen/config.yaml ../../schemas/openapi.yaml

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// Client calls one server as one principal. It is safe for concurrent use.
type Client struct {
	// HTTP sends the requests. It sets no timeout, as polls wait: give each call a context that does.
	HTTP *http.Client

	baseURL string
	token   string
	always  []Option
}

// New returns a client for the server at baseURL, such as "https://assent.example.com". The token is
// a session token, an API token, or empty for the public operations.
func New(baseURL, token string) *Client {
	return &Client{
		// The API never redirects, and following one could hand a password or a token to another host.
		HTTP:    &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		baseURL: strings.TrimRight(baseURL, "/"),
		token:   token,
	}
}

// As returns a client that shares c's connections and uses another token.
func (c *Client) As(token string) *Client {
	other := *c
	other.token = token
	return &other
}

// With returns a client that shares c's connections and applies opts to every call.
func (c *Client) With(opts ...Option) *Client {
	other := *c
	other.always = slices.Concat(c.always, opts)
	return &other
}

// do sends body, unless it is nil, and reads the answer into answer, unless that is nil.
func (c *Client) do(ctx context.Context, method, path string, body, answer any, opts []Option) error {
	req, err := c.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	call := call{request: req}
	for _, opt := range slices.Concat(c.always, opts) {
		opt(&call)
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if call.answerHeader != nil {
		*call.answerHeader = resp.Header
	}
	raw, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Errorf("read the answer to %s %s: %w", method, path, err)
	}
	if resp.StatusCode >= http.StatusMultipleChoices {
		return problem(resp.StatusCode, raw)
	}
	switch answer := answer.(type) {
	case nil:
	case *[]byte:
		*answer = raw
	default:
		if err := json.Unmarshal(raw, answer); err != nil {
			return fmt.Errorf("read the answer to %s %s: %w", method, path, err)
		}
	}
	return nil
}

func (c *Client) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var raw []byte
	if body != nil {
		var err error
		if raw, err = json.Marshal(body); err != nil {
			return nil, fmt.Errorf("write the body of %s %s: %w", method, path, err)
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.baseURL+path, bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	return req, nil
}

// problem reads a refusal. One that comes from a proxy has the status, but no code.
func problem(status int, raw []byte) *schemas.Problem {
	var sent schemas.Problem
	if json.Unmarshal(raw, &sent) != nil || sent.Code == "" {
		return &schemas.Problem{Status: status, Title: http.StatusText(status), Detail: "the answer is not one of Assent's"}
	}
	return &sent
}

// fill puts ids in place of the path's parameters, in order.
func fill(path string, ids ...schemas.ID) string {
	for _, id := range ids {
		before, rest, _ := strings.Cut(path, "{")
		_, after, _ := strings.Cut(rest, "}")
		path = before + id.String() + after
	}
	return path
}
