package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client/internal/retry"
)

// CallTrace is told what [Client.Call] is waiting for. Any member may be nil.
type CallTrace struct {
	// Waiting is called once for each request for approval. Show its URL to someone.
	Waiting func(schemas.CallDecision)
	// Retrying is called while the server is away or busy.
	Retrying func(error)
}

// NotAllowedError is a call that was denied, or that expired or was withdrawn while it waited.
type NotAllowedError struct{ schemas.CallDecision }

// Error implements error.
func (e *NotAllowedError) Error() string {
	text := string(e.State)
	if e.Reason != "" {
		text += " (" + e.Reason + ")"
	}
	if cause := strings.TrimSpace(e.Pointer + " " + e.Detail + e.Comment); cause != "" {
		text += ": " + cause
	}
	return text
}

// Call makes a tool call with the client's call token, and waits for any approval that it needs.
// The error is nil only if the call is allowed: then run the tool, once. A refusal by the rules or by
// a person is a [*NotAllowedError].
//
// Until ctx ends, Call waits out rate limits and outages. It cannot lead to acting twice: if the answer
// "allowed" is lost, its approval is spent and people are asked again. A call that still waits when ctx
// ends stays open, and the same call again joins it.
func (c *Client) Call(ctx context.Context, call schemas.CallCreate, trace CallTrace) (schemas.CallDecision, error) {
	var announced schemas.ID
	for {
		var decision schemas.CallDecision
		err := retry.Do(ctx, trace.retrying, func(ctx context.Context, header *http.Header) (err error) {
			decision, err = c.CreateCall(ctx, call, ReadHeader(header))
			return err
		})
		switch {
		case err != nil:
			return schemas.CallDecision{}, err
		case decision.State == schemas.CallAllowed:
			return decision, nil
		case decision.State != schemas.CallWaiting:
			return decision, &NotAllowedError{decision}
		case decision.ID != announced && trace.Waiting != nil:
			announced = decision.ID
			trace.Waiting(decision)
		}
		stored, err := c.awaitCall(ctx, decision.ID, trace)
		if err != nil {
			return decision, fmt.Errorf("waiting for approval at %s: %w", decision.URL, err)
		}
		// Only a repeat gets the approval. A stored call that reads "allowed" went to another caller.
		if stored.State != schemas.CallApproved && stored.State != schemas.CallAllowed {
			decision = refusal(stored)
			return decision, &NotAllowedError{decision}
		}
	}
}

func (c *Client) awaitCall(ctx context.Context, id schemas.ID, trace CallTrace) (call schemas.Call, err error) {
	for call.State = schemas.CallWaiting; call.State == schemas.CallWaiting && err == nil; {
		err = retry.Do(ctx, trace.retrying, func(ctx context.Context, header *http.Header) (err error) {
			call, err = c.GetCall(ctx, id, Query("wait", retry.PollSeconds), ReadHeader(header))
			return err
		})
	}
	return call, err
}

func refusal(call schemas.Call) schemas.CallDecision {
	decision := schemas.CallDecision{ID: call.ID, State: call.State, Reason: call.Reason, Digest: call.Digest, URL: call.URL}
	for _, answer := range call.Answers {
		if answer.Choice == schemas.CallDeny {
			decision.Comment = answer.Comment
		}
	}
	return decision
}

func (t CallTrace) retrying(err error) {
	if t.Retrying != nil {
		t.Retrying(err)
	}
}
