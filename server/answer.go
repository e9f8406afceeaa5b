package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

const mimeJSON = "application/json"

// answer is what goes back to the caller, in the form in which an Idempotency-Key keeps it.
type answer struct {
	Status      int    `json:"status"`
	ContentType string `json:"content_type"`
	Body        []byte `json:"body"`
	Version     int64  `json:"version"`
	// Resource is what a repeat must still be allowed to read.
	Resource schemas.AuditResource `json:"resource"`
	Replayed bool                  `json:"-"`
}

// document is an answer that is not JSON.
type document struct {
	contentType string
	body        []byte
}

func (c *call) encode(value any) (a answer, err error) {
	a = answer{Status: c.status, Resource: c.Resource, Replayed: c.replayed, Version: versionOf(value)}
	switch value := value.(type) {
	case nothing:
	case document:
		a.ContentType, a.Body = value.contentType, value.body
	default:
		a.ContentType = mimeJSON
		a.Body, err = json.Marshal(value)
	}
	return a, err
}

// versionOf returns the version that an object's ETag names, or zero.
func versionOf(value any) int64 {
	switch v := value.(type) {
	case schemas.User:
		return v.Version
	case schemas.Agent:
		return v.Version
	case schemas.App:
		return v.Version
	case schemas.Space:
		return v.Version
	case schemas.Channel:
		return v.Version
	case schemas.ChannelBehavior:
		return v.SettingsVersion
	case schemas.AgentChannelConfig:
		return v.SettingsVersion
	case *schemas.ProjectBinding:
		return v.Version
	case *schemas.Message:
		return v.Version
	case *schemas.Component:
		return v.Version
	case *schemas.Run:
		return v.Version
	}
	return 0
}

// ifMatch refuses a change that the caller meant for another version than current's.
func (c *call) ifMatch(current any) error {
	tags := c.gin.GetHeader("If-Match")
	if tags == "" || tags == "*" {
		return nil
	}
	for tag := range strings.SplitSeq(tags, ",") {
		if strings.Trim(tag, ` "`) == strconv.FormatInt(versionOf(current), 10) {
			return nil
		}
	}
	return versionConflict(current)
}

func versionConflict(current any) error {
	problem := schemas.NewProblem(schemas.CodeVersionConflict, "")
	var err error
	if problem.Current, err = json.Marshal(current); err != nil {
		return err
	}
	return problem
}

func notFound() error { return schemas.NewProblem(schemas.CodeNotFound, "") }

// problem is the one place where errors become answers. What it does not know, it logs and hides.
func (c *call) problem(err error) answer {
	problem, known := errors.AsType[*schemas.Problem](err)
	denial, denied := errors.AsType[*store.DeniedError](err)
	switch log := c.server.store.Log; {
	case known:
	case denied:
		problem = problemOf(denial.Decision)
	case errors.Is(err, context.Canceled):
		problem = schemas.NewProblem(schemas.CodeUnavailable, "")
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		log.WarnContext(c.ctx, "unavailable", "operation", c.op.ID, "correlation_id", c.origin.CorrelationID, "error", err)
		problem = schemas.NewProblem(schemas.CodeUnavailable, "")
	default:
		log.ErrorContext(c.ctx, "internal error", "operation", c.op.ID, "correlation_id", c.origin.CorrelationID, "error", err)
		problem = schemas.NewProblem(schemas.CodeInternal, "")
	}
	problem.CorrelationID = c.origin.CorrelationID
	body, _ := json.Marshal(problem) // its only free-form member was marshalled before
	return answer{Status: problem.Status, ContentType: "application/problem+json", Body: body}
}

// problemOf answers a denial as its rule's @outcome says.
func problemOf(decision engine.Decision) *schemas.Problem {
	code := schemas.ProblemCode(decision.Outcome)
	if own := schemas.ProblemCode(decision.Reason); decision.Outcome == engine.Conflict && own.Valid() {
		code = own
	}
	problem := schemas.NewProblem(code, "")
	// These two must not tell their causes apart.
	if decision.Outcome != engine.NotFound && decision.Outcome != engine.Unauthenticated {
		problem.Reason = decision.Reason
	}
	return problem
}

var (
	noStore = []string{"no-store"}
	noSniff = []string{"nosniff"}
)

func (c *call) send(a answer) {
	header := c.gin.Writer.Header()
	header["Correlation-Id"] = []string{c.origin.CorrelationID}
	header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
	if id := c.gin.Request.Header["X-Request-Id"]; id != nil {
		header["X-Request-Id"] = id
	}
	if a.Version != 0 {
		header.Set("ETag", `"`+strconv.FormatInt(a.Version, 10)+`"`)
	}
	if a.Replayed {
		header.Set("Idempotent-Replay", "true")
	}
	switch a.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	if a.ContentType != "" {
		header["Content-Type"] = []string{a.ContentType}
		header["Content-Length"] = []string{strconv.Itoa(len(a.Body))}
	}
	c.gin.Status(a.Status)
	_, _ = c.gin.Writer.Write(a.Body) // a caller who has left cannot be told
	c.log(a.Status)
	c.measure(a.Status)
}

// log names the operation and not the URL, which holds what the caller typed.
func (c *call) log(status int) {
	level := slog.LevelInfo
	// Probes, decisions, polls and heartbeats come too often for a line each.
	if routine := c.op.RateClass == "" || c.poll.wait > 0 || c.op.Action == "agent.heartbeat"; routine && status < http.StatusBadRequest {
		level = slog.LevelDebug
	}
	if log := c.server.store.Log; log.Enabled(c.ctx, level) {
		attrs := []slog.Attr{
			slog.String("operation", c.op.ID), slog.Int("status", status),
			slog.Float64("ms", float64(time.Since(c.began).Microseconds())/1000), slog.String("correlation_id", c.origin.CorrelationID),
		}
		if !c.caller.ID.IsZero() {
			attrs = append(attrs, slog.String("principal_id", c.caller.ID.String()))
		}
		log.LogAttrs(c.ctx, level, "request", attrs...)
	}
}
