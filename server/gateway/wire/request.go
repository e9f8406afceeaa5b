// Package wire reads and writes the messages of the Model Context Protocol without decoding more of
// them than a gateway must know. A request is parsed once, and a result is passed on as bytes.
package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// In a modern version of the protocol each request stands alone. A legacy one begins with initialize.
const (
	Modern       = "2026-07-28"
	NewestLegacy = "2025-11-25"
)

// Versions are those that the gateway speaks, newest first.
var Versions = []string{Modern, NewestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}

// IsLegacy reports whether version is a known one that begins with initialize.
func IsLegacy(version string) bool { return slices.Contains(Versions[1:], version) }

// The methods that concern tools.
const (
	Initialize  = "initialize"
	Initialized = "notifications/initialized"
	Discover    = "server/discover"
	Ping        = "ping"
	ListTools   = "tools/list"
	CallTool    = "tools/call"
	Progress    = "notifications/progress"
	Cancelled   = "notifications/cancelled"
)

// Request is a client's request or notification. What it has no field for goes no further.
type Request struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"` // nil in a notification
	Method  string         `json:"method"`
	Params  Params         `json:"params,omitzero"`
}

// Params has the parameters of all methods that concern tools.
type Params struct {
	Name            string         `json:"name,omitzero"`
	Arguments       jsontext.Value `json:"arguments,omitzero"`
	Cursor          string         `json:"cursor,omitzero"`
	RequestID       jsontext.Value `json:"requestId,omitzero"`
	ProtocolVersion string         `json:"protocolVersion,omitzero"`
	Capabilities    jsontext.Value `json:"capabilities,omitzero"`
	ClientInfo      jsontext.Value `json:"clientInfo,omitzero"`
	Meta            Meta           `json:"_meta,omitzero"`
}

// Meta is the metadata of a request. Only a modern one has more than a progress token.
type Meta struct {
	ProgressToken jsontext.Value `json:"progressToken,omitzero"`
	Version       string         `json:"io.modelcontextprotocol/protocolVersion,omitzero"`
	Capabilities  jsontext.Value `json:"io.modelcontextprotocol/clientCapabilities,omitzero"`
	ClientInfo    jsontext.Value `json:"io.modelcontextprotocol/clientInfo,omitzero"`
}

// Error is the error of a JSON-RPC response.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitzero"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s (code %d)", e.Message, e.Code) }

// Errorf returns an error with a formatted message.
func Errorf(code int, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Parse reads one request. It refuses all that two parsers could read differently, and its errors
// quote no value. With an error, the ID is set only if it could be read.
func (r *Request) Parse(data []byte) *Error {
	if jsontext.Value(data).Kind() == jsontext.KindBeginArray {
		return Errorf(jsonrpc.CodeInvalidRequest, "A batch is not accepted. Send each request by itself.")
	}
	err := json.Unmarshal(data, r)
	if r.ID != nil && !isIdentifier(r.ID) {
		r.ID = nil
		if err == nil {
			return Errorf(jsonrpc.CodeInvalidRequest, "The id must be a string or a number.")
		}
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		code := jsonrpc.CodeInvalidRequest
		if jsontext.Pointer("/params").Contains(wrong.JSONPointer) {
			code = jsonrpc.CodeInvalidParams
		}
		return Errorf(code, "The value at %q has the wrong type.", wrong.JSONPointer)
	}
	syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case syntax != nil && errors.Is(err, jsontext.ErrDuplicateName):
		return Errorf(jsonrpc.CodeInvalidRequest, "The member at %.200q appears twice.", syntax.JSONPointer)
	case syntax != nil:
		return Errorf(jsonrpc.CodeParseError, "The request is not valid JSON in UTF-8, at byte %d.", syntax.ByteOffset)
	case err != nil:
		return Errorf(jsonrpc.CodeParseError, "The request is not valid JSON.")
	case r.JSONRPC != "2.0" || r.Method == "":
		return Errorf(jsonrpc.CodeInvalidRequest, `A request needs "jsonrpc": "2.0" and a method.`)
	case r.Params.Meta.ProgressToken != nil && !isIdentifier(r.Params.Meta.ProgressToken):
		return Errorf(jsonrpc.CodeInvalidParams, "The progressToken must be a string or a number.")
	}
	return nil
}

func isIdentifier(v jsontext.Value) bool {
	return v.Kind() == jsontext.KindString || v.Kind() == jsontext.KindNumber
}

// Response is an answer that the sender makes itself, rather than passes on.
type Response struct {
	JSONRPC string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id,omitzero"`
	Result  any            `json:"result,omitzero"`
	Error   *Error         `json:"error,omitzero"`
}

// Encode returns the response on one line.
func (r Response) Encode() []byte {
	r.JSONRPC = "2.0"
	data, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return Response{ID: r.ID, Error: Errorf(jsonrpc.CodeInternalError, "The answer could not be encoded.")}.Encode()
	}
	return data
}
