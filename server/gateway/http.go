package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/assent/engine"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/server/upload"
	"example.com/assent/store/directory"
)

// exchange is one request with its answer.
type exchange struct {
	*gateway
	http    *http.Request
	reply   reply
	server  *server
	body    upload.Body
	request wire.Request
	caller  directory.Caller
	actor   schemas.PrincipalRef

	// enteredAs is the credential under which it counts as in flight. caller is empty again once that has ended.
	enteredAs   schemas.ID
	rateCounted bool
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		g.health.ServeHTTP(w, r)
		return
	}
	x := &exchange{gateway: g, http: r, reply: reply{w: w}}
	defer x.leave()
	rules, err := x.receive(r.Context())
	if rules != nil {
		err = x.dispatch(r.Context(), rules)
	}
	if err != nil {
		x.refuse(r.Context(), err)
	}
}

// receive reads a request and finds out whose it is. It returns the rules in force, if there is more to do.
func (x *exchange) receive(ctx context.Context) (_ *engine.Rules, err error) {
	name, found := strings.CutPrefix(x.http.URL.Path, "/mcp/")
	switch {
	case !found:
		return nil, refuse(http.StatusNotFound, jsonrpc.CodeInvalidRequest, "This is Assent's gateway. Each server is at /mcp/NAME.")
	case !x.admitOrigin():
		return nil, refuse(http.StatusForbidden, jsonrpc.CodeInvalidRequest, "The Origin is not one of gateway.allowed_origins.")
	case x.http.Method == http.MethodOptions:
		x.reply.w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
		x.reply.w.WriteHeader(http.StatusNoContent)
		return nil, nil
	case x.http.Method != http.MethodPost:
		x.reply.w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, jsonrpc.CodeInvalidRequest, "The gateway speaks Streamable HTTP, and takes only POST.")
	}

	if x.body, err = x.readBody(ctx); err != nil {
		return nil, err
	}
	malformed := x.request.Parse(x.body.Bytes)
	x.reply.id = x.request.ID
	// After the body, or a sender could hold that back until their rights are gone.
	view, err := x.authenticate(ctx)
	if err != nil {
		return nil, err
	}
	switch x.server = x.servers[strings.TrimSuffix(name, "/")]; {
	case x.server == nil:
		return nil, refuse(http.StatusNotFound, jsonrpc.CodeInvalidRequest, "The gateway has no server named %.100q. Each is at /mcp/NAME.", name)
	case !wire.HasType(x.http.Header, wire.JSON):
		return nil, refuse(http.StatusUnsupportedMediaType, jsonrpc.CodeInvalidRequest, "The Content-Type must be application/json.")
	case malformed != nil:
		return nil, &refusal{http.StatusBadRequest, malformed}
	case x.request.ID != nil: // A cancellation must get through when every place is taken.
		if err := x.enter(); err != nil {
			return nil, err
		}
	}
	return view.Rules, nil
}

// enter takes one of the places for requests under way. Only a known sender gets one, or anyone
// could take them all with bodies that never end.
func (x *exchange) enter() error {
	if !x.enteredAs.IsZero() {
		return nil
	}
	err := x.inFlight.enter(x.caller.CredentialID)
	if err == nil {
		x.enteredAs = x.caller.CredentialID
	}
	return err
}

func (x *exchange) leave() {
	x.body.Release()
	if !x.enteredAs.IsZero() {
		x.inFlight.leave(x.enteredAs)
	}
}

// admitOrigin keeps web pages out, unless they are listed. A page that has pointed its own name at the
// gateway has the gateway's Host, so that counts only on loopback.
func (x *exchange) admitOrigin() bool {
	origins := x.http.Header["Origin"]
	if origins == nil {
		return true
	}
	own := url.URL{Scheme: "http", Host: x.http.Host}
	if len(origins) > 1 || !slices.Contains(x.settings.AllowedOrigins, origins[0]) && (origins[0] != own.String() || !settings.IsPrivateTransport(&own)) {
		return false
	}
	x.reply.w.Header().Set("Access-Control-Allow-Origin", origins[0])
	x.reply.w.Header().Set("Access-Control-Expose-Headers", "*")
	return true
}

func (x *exchange) readBody(ctx context.Context) (upload.Body, error) {
	body, err := x.uploads.Read(x.http, func() (schemas.ID, error) {
		if _, err := x.authenticate(ctx); err != nil {
			return schemas.ID{}, err
		}
		return x.caller.ID, x.enter()
	})
	switch {
	case errors.Is(err, upload.ErrTooLarge):
		err = refuse(http.StatusRequestEntityTooLarge, jsonrpc.CodeInvalidRequest, "The request is larger than %d bytes.", x.Store.Settings.HTTP.MaxJSONBodyBytes)
	case errors.Is(err, upload.ErrIncomplete):
		err = refuse(http.StatusBadRequest, jsonrpc.CodeParseError, "The request's body did not arrive whole.")
	case errors.Is(err, upload.ErrBusy):
		err = refuse(http.StatusServiceUnavailable, codeRefused, "Too many large requests are under way. Nothing has run; try again shortly.")
	}
	return body, err
}
