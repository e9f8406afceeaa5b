package gateway

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/assent/engine"
	"example.com/assent/internal/batch"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/store"
	"example.com/assent/store/authz"
)

// codeRefused is the JSON-RPC code where the HTTP status says it all. The protocol has none for that.
const codeRefused = -31000

// refusal is a JSON-RPC error with its HTTP status.
type refusal struct {
	status int
	body   *wire.Error
}

func (r *refusal) Error() string { return r.body.Error() }

func refuse(status, code int, format string, args ...any) *refusal {
	return &refusal{status, wire.Errorf(code, format, args...)}
}

// refuse is the one place where errors become answers. What it does not know, it logs and hides.
// No error gets here once a call has been sent.
func (x *exchange) refuse(ctx context.Context, err error) {
	answer, known := errors.AsType[*refusal](err)
	denial, denied := errors.AsType[*authz.DeniedError](err)
	switch {
	case known:
	case denied && denial.Outcome == engine.Unauthenticated:
		x.reply.w.Header().Set("WWW-Authenticate", `Bearer realm="assent"`)
		answer = refuse(http.StatusUnauthorized, codeRefused, "The gateway needs a live call token, as Authorization: Bearer TOKEN. This request has none, or one that is mistyped, expired or revoked.")
	case denied:
		answer = refuse(http.StatusForbidden, codeRefused, "The gateway takes only call tokens, and the rules refuse this credential (%s).", denial.Reason)
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, batch.ErrStopped), errors.Is(err, context.DeadlineExceeded):
		x.Store.LimitedLog.WarnContext(ctx, "unavailable", "operation", "gateway", "error", err)
		fallthrough
	case errors.Is(err, context.Canceled):
		answer = refuse(http.StatusServiceUnavailable, codeRefused, "Assent cannot decide at the moment. Nothing has run; try again shortly.")
	default:
		x.Store.Log.ErrorContext(ctx, "internal error", "operation", "gateway", "error", err)
		answer = refuse(http.StatusInternalServerError, jsonrpc.CodeInternalError, "Assent failed. Nothing has run.")
	}
	if answer.status == http.StatusServiceUnavailable || answer.status == http.StatusTooManyRequests {
		x.reply.w.Header().Set("Retry-After", "1")
	}
	refusedRequests.WithLabelValues(strconv.Itoa(answer.status)).Inc()
	x.reply.respond(answer.status, wire.Response{Error: answer.body})
}
