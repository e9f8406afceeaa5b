package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// transport sends a request again after a step-up or a rate limit, so that no command has to.
type transport struct {
	session *Session
	next    http.RoundTripper
}

// answerTimeout is longer than the longest poll.
const answerTimeout = 2 * time.Minute

func newTransport(s *Session) transport {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.ResponseHeaderTimeout = answerTimeout
	return transport{s, next}
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// Sign-in is left alone: to wait there would only let a code go stale.
	if strings.Contains(req.URL.Path, "/api/v1/auth/") {
		return t.next.RoundTrip(req)
	}
	const maxWait = time.Minute
	for steppedUp, waited := false, time.Duration(0); ; {
		resp, err := t.next.RoundTrip(t.authorize(req))
		if err != nil || resp.StatusCode < http.StatusBadRequest {
			return resp, err
		}
		code, err := problemCode(resp)
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		wait := time.Duration(max(seconds, 1)) * time.Second
		switch {
		case err != nil:
		case code == schemas.CodeUnauthenticated && t.session.steppedUp != "":
			t.session.steppedUp = "" // it has had its time
		case code == schemas.CodeStepUpRequired && !steppedUp:
			steppedUp, err = true, t.session.stepUp(req.Context())
		case code == schemas.CodeRateLimited && waited+wait <= maxWait:
			waited, err = waited+wait, sleep(req.Context(), wait)
		default:
			return resp, nil
		}
		if req = req.Clone(req.Context()); err == nil && req.GetBody != nil {
			req.Body, err = req.GetBody()
		}
		if err != nil {
			return nil, retryError{err}
		}
	}
}

// authorize has a request use the step-up, if there is one. A redirect to another host has no credential to replace.
func (t transport) authorize(req *http.Request) *http.Request {
	if t.session.steppedUp != "" && req.Header.Get("Authorization") != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+t.session.steppedUp)
	}
	return req
}

// problemCode reads the code of a refusal, and leaves its body to be read again.
func problemCode(resp *http.Response) (schemas.ProblemCode, error) {
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(body))
	var problem schemas.Problem
	_ = json.Unmarshal(body, &problem) // a proxy's answer has no code
	return problem.Code, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (s *Session) stepUp(ctx context.Context) error {
	err := s.withCode(ctx, func(code string) error {
		given, err := s.api.StepUp(ctx, schemas.StepUpRequest{TOTPCode: code})
		s.steppedUp = given.SessionToken
		return err
	})
	return ifUnauthenticated(err, "the code is wrong, or was used already; each works once")
}

// withCode asks for a one-time code and uses it. Someone at a terminal gets three tries.
func (s *Session) withCode(ctx context.Context, use func(code string) error) error {
	_, interactive := terminalOf(s.In)
	for tries := 1; ; tries++ {
		code, err := s.askCode(ctx)
		if err == nil {
			err = use(code)
		}
		if !interactive || tries == 3 || !refusesCode(err) {
			return err
		}
		s.say("That code is wrong, or was used already. Wait for the next one.")
	}
}

func refusesCode(err error) bool {
	problem, ok := errors.AsType[*schemas.Problem](err)
	return ok && (problem.Code == schemas.CodeUnauthenticated || len(problem.Errors) > 0 && problem.Errors[0].Pointer == "/totp_code")
}

// ifUnauthenticated replaces a 401 with words that say what was wrong.
func ifUnauthenticated(err error, words string) error {
	if schemas.IsProblem(err, schemas.CodeUnauthenticated) {
		return errors.New(words)
	}
	return err
}

// retryError is a failure between two tries, which has nothing to do with the request's URL.
type retryError struct{ error }

// Explain returns a command's error as a person should read it.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if request, ok := errors.AsType[*url.Error](err); ok {
		if own, ok := errors.AsType[retryError](request); ok {
			text = strings.Replace(text, request.Error(), own.Error(), 1)
		}
	}
	if schemas.IsProblem(err, schemas.CodeUnauthenticated) {
		text += "\nThe session or token has ended, or is not this server's. `assent login` opens a new session."
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return explainedError{strings.Join(lines, "\n"), err}
}

type explainedError struct {
	text  string
	cause error
}

func (e explainedError) Error() string { return e.text }
func (e explainedError) Unwrap() error { return e.cause }
