package api

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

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

// Document is an answer that is not JSON.
type Document struct {
	ContentType string
	Body        []byte
}

func (r *Request) encode(value any) (a answer, err error) {
	a = answer{Status: r.Status, Resource: r.Authz.Resource, Replayed: r.Replayed, Version: versionOf(value)}
	switch value := value.(type) {
	case Nothing:
	case Document:
		a.ContentType, a.Body = value.ContentType, value.Body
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

// IfMatch refuses a change that the caller meant for another version than current's.
func (r *Request) IfMatch(current any) error {
	tags := r.Gin.GetHeader("If-Match")
	if tags == "" || tags == "*" {
		return nil
	}
	for tag := range strings.SplitSeq(tags, ",") {
		// A proxy that compresses makes W/"1" or "1-gzip" of "1", and the version is still the same.
		version, _, _ := strings.Cut(strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`), "-")
		if version == strconv.FormatInt(versionOf(current), 10) {
			return nil
		}
	}
	return VersionConflict(current)
}

// VersionConflict is the answer to a change that was meant for another version than current.
func VersionConflict(current any) *schemas.Problem {
	problem := schemas.NewProblem(schemas.CodeVersionConflict, "")
	problem.Current = store.JSON(current)
	return problem
}

var (
	noStore = []string{"no-store"}
	noSniff = []string{"nosniff"}
)

func (r *Request) send(ctx context.Context, a answer) {
	header := r.Gin.Writer.Header()
	header["Correlation-Id"] = []string{r.origin.CorrelationID}
	header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
	if id := r.Gin.Request.Header["X-Request-Id"]; id != nil {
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
	r.Gin.Status(a.Status)
	_, _ = r.Gin.Writer.Write(a.Body) // a caller who has left cannot be told
	r.log(ctx, a.Status)
	r.measure(a.Status)
}

// log names the operation and not the URL, which holds what the caller typed.
func (r *Request) log(ctx context.Context, status int) {
	level := slog.LevelInfo
	// Probes, decisions, calls, polls and heartbeats come too often for a line each.
	routine := r.Op.RateClass == "" || r.Poll.Wait > 0 || r.Op.Action == "agent.heartbeat" || r.Op.Action == "call.create"
	if routine && status < http.StatusBadRequest {
		level = slog.LevelDebug
	}
	log := r.Store.Log
	if level == slog.LevelInfo && (status >= http.StatusBadRequest || r.Caller.ID.IsZero()) {
		log = r.Store.LimitedLog // no rate limit bounds these
	}
	if log.Enabled(ctx, level) {
		attrs := []slog.Attr{
			slog.String("operation", r.Op.ID), slog.Int("status", status),
			slog.Float64("ms", float64(time.Since(r.began).Microseconds())/1000), slog.String("correlation_id", r.origin.CorrelationID),
		}
		if !r.Caller.ID.IsZero() {
			attrs = append(attrs, slog.String("principal_id", r.Caller.ID.String()))
		}
		log.LogAttrs(ctx, level, "request", attrs...)
	}
}
