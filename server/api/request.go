package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// Request is one request on its way through the chain.
type Request struct {
	Store    *backend.Store
	Settings *settings.Settings
	Gin      *gin.Context
	Op       *schemas.Operation
	Caller   directory.Caller

	// These belong to the transaction in which the handler runs. Change is nil without [Request.LockDirectory].
	Tx     *store.Tx
	Dir    *directory.View
	Authz  *authz.Authorizer
	Change *directory.Change

	// A handler may set these.
	Status   int
	Replayed bool
	Poll     Poll

	chain    *Chain
	protocol *Protocol
	began    time.Time
	origin   store.Origin
	// filtered says that the answer is a list whose every row the rules have passed.
	filtered bool
	// batched says that the handler runs for one of many changes.
	batched bool
	// prefetched spares a search or a batch a read for every question.
	prefetched map[threads.Kind]map[schemas.ID]*threads.Resource
}

// LockDirectory begins a change of the directory.
func (r *Request) LockDirectory(ctx context.Context) (err error) {
	r.Change, err = directory.Lock(ctx, r.Tx, r.Dir)
	return err
}

// Draining reports whether the node is shutting down.
func (r *Request) Draining() bool { return r.chain.serving.Err() != nil }

// ID returns the ID in the path. What is not an ID names nothing, like any unknown one.
func (r *Request) ID() schemas.ID { return IDOrNowhere(r.Gin.Param("id")) }

// IDOrNowhere parses an ID. For invalid text it returns [directory.Nowhere].
func IDOrNowhere(text string) schemas.ID {
	if id, err := schemas.ParseID(text); err == nil && !id.IsZero() {
		return id
	}
	return directory.Nowhere
}

// CheckReason checks the reason that a person gave, and notes it for the audit.
func (r *Request) CheckReason(reason string) error {
	r.Authz.Details().Reason = reason
	return schemas.CheckReason(reason, r.Settings.Audit.ReasonMaxChars)
}

// CheckExpiry refuses an expiry that has passed. The zero time is no expiry.
func (r *Request) CheckExpiry(expiresAt schemas.Time) error {
	if expiresAt.Reached(r.Tx.Now) {
		return schemas.Invalid("/expires_at", schemas.FindingInvalid, "must lie in the future")
	}
	return nil
}

// BaseURL returns where clients reach this instance, without a slash at the end.
func (r *Request) BaseURL() string {
	scheme := "http://"
	if r.Gin.Request.TLS != nil {
		scheme = "https://"
	}
	return strings.TrimRight(cmp.Or(r.Settings.PublicURL, scheme+r.Gin.Request.Host), "/")
}
