package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/assent/engine"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/store/backend"
	"example.com/assent/store/calls"
)

// dispatch serves a well-formed request. Only a call of a tool ever reaches the server.
func (x *exchange) dispatch(ctx context.Context, rules *engine.Rules) error {
	var definition jsontext.Value
	if tool := rules.Tool(x.toolName()); tool != nil {
		definition = tool.Definition
	}
	if err := cmp.Or(x.request.CheckHeaders(x.http.Header, definition), x.checkVersion()); err != nil {
		return &refusal{http.StatusBadRequest, err}
	}
	if x.request.Method == wire.CallTool && x.request.ID != nil {
		return x.callTool(ctx, definition)
	}
	tools := []jsontext.Value{}
	err := x.withToken(ctx, func(_ context.Context, u backend.Unit, token calls.Token) error {
		if x.request.Method == wire.ListTools {
			tools = x.offered(u, token)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if x.request.ID == nil {
		return x.notified(ctx)
	}
	return x.describe(tools)
}

func (x *exchange) toolName() string { return x.server.name + "/" + x.request.Params.Name }

func (x *exchange) modern() bool { return x.request.Params.Meta.Version != "" }

func (x *exchange) checkVersion() *wire.Error {
	meta, version := x.request.Params.Meta, x.http.Header.Get(wire.VersionHeader)
	switch {
	case !x.modern() && (version == "" || wire.IsLegacy(version) || x.request.Method == wire.Initialize):
	case version != wire.Modern:
		return &wire.Error{
			Code: mcp.CodeUnsupportedProtocolVersion, Message: "The gateway does not speak that version of the protocol.",
			Data: mcp.UnsupportedProtocolVersionData{Supported: wire.Versions, Requested: version},
		}
	case x.request.ID != nil && (!x.modern() || meta.Capabilities.Kind() != jsontext.KindBeginObject):
		return wire.Errorf(jsonrpc.CodeInvalidParams, "In version %s, _meta needs %s and %s.", version, mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities)
	}
	return nil
}

// offered returns the server's pinned tools, less those that the rules refuse the token in any case.
func (x *exchange) offered(u backend.Unit, token calls.Token) []jsontext.Value {
	tools := []jsontext.Value{}
	for _, tool := range u.Dir.Rules.Tools() {
		if tool.Server == x.server.name && !calls.Refuses(u.Dir, token, tool) {
			tools = append(tools, tool.Definition)
		}
	}
	return tools
}

func (x *exchange) notified(ctx context.Context) error {
	if !strings.HasPrefix(x.request.Method, "notifications/") {
		return refuse(http.StatusBadRequest, jsonrpc.CodeInvalidRequest, "A request needs an id.")
	}
	if x.request.Method == wire.Cancelled {
		if err := x.cancellations.cancel(ctx, x.requestKey(x.request.Params.RequestID)); err != nil {
			return err
		}
	}
	x.reply.w.WriteHeader(http.StatusAccepted)
	return nil
}

// description has the members of the results of initialize, server/discover, ping and tools/list.
type description struct {
	Type         string              `json:"resultType,omitzero"`
	Version      string              `json:"protocolVersion,omitzero"`
	Versions     []string            `json:"supportedVersions,omitzero"`
	Capabilities jsontext.Value      `json:"capabilities,omitzero"`
	Server       *mcp.Implementation `json:"serverInfo,omitzero"`
	Tools        []jsontext.Value    `json:"tools,omitzero"`
	TTL          *int                `json:"ttlMs,omitzero"`
	CacheScope   string              `json:"cacheScope,omitzero"`
	Meta         mcp.Meta            `json:"_meta,omitzero"`
}

var onlyTools = jsontext.Value(`{"tools":{}}`)

// describe answers the requests that the gateway answers in the server's place.
func (x *exchange) describe(tools []jsontext.Value) error {
	var result description
	self := &mcp.Implementation{Name: x.server.name, Title: x.server.name + ", guarded by Assent", Version: x.Version}
	switch method, modern := x.request.Method, x.modern(); {
	case method == wire.ListTools:
		result.Tools = tools
	case method == wire.Discover && modern:
		result.Versions, result.Capabilities = wire.Versions, onlyTools
	case method == wire.Initialize && !modern:
		result.Version, result.Capabilities, result.Server = wire.NewestLegacy, onlyTools, self
		if wanted := x.request.Params.ProtocolVersion; wire.IsLegacy(wanted) {
			result.Version = wanted
		}
		// Nothing is kept under it. It tells apart the request IDs of clients that share a token.
		x.reply.w.Header().Set(wire.SessionHeader, rand.Text())
	case method == wire.Ping && !modern:
	case modern:
		return refuse(http.StatusNotFound, jsonrpc.CodeMethodNotFound, "The gateway offers only tools.")
	default: // to a legacy client, 404 would mean that its session has ended
		return refuse(http.StatusOK, jsonrpc.CodeMethodNotFound, "The gateway offers only tools.")
	}
	if x.modern() { // Rules change at any time, and differ by token.
		result.Type, result.TTL, result.CacheScope, result.Meta = complete, new(0), "private", mcp.Meta{mcp.MetaKeyServerInfo: self}
	}
	x.reply.respond(http.StatusOK, wire.Response{Result: result})
	return nil
}
