package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/assent/server/gateway/wire"
)

// Options are the same for all sessions.
type Options struct {
	Version        string // Assent's, which servers are told
	StartTimeout   time.Duration
	MaxResultBytes int64
	// Stderr takes what programs write to standard error. If nil, that is dropped.
	Stderr io.Writer
}

// ErrNotSent marks the error of a request that the server has certainly not acted on. After any
// other error, it may have.
var ErrNotSent = errors.New("the server did not take the request")

func notSent(err error) error { return fmt.Errorf("%w: %w", ErrNotSent, err) }

// exchange is a request with what belongs to it.
type exchange struct {
	wire.Request
	tool     jsontext.Value
	progress func(params jsontext.Value)
}

// transport carries messages to a server and back.
type transport interface {
	// roundTrip sends a request and returns its response. If ctx ends first, it tells the server so.
	roundTrip(ctx context.Context, e *exchange) (*wire.Message, error)
	// send sends a message that gets no response.
	send(ctx context.Context, message []byte) error
	// negotiated is told the legacy version that initialize agreed on.
	negotiated(version string)
	ended() bool
	// close ends the session, and returns when its process is gone.
	close()
}

// session is a process of a server, or a session with one over HTTP. It is safe for concurrent use.
type session struct {
	transport transport
	meta      wire.Meta // empty in a legacy session
	lastID    atomic.Int64
}

// open starts a session, in whichever version of the protocol the server speaks.
func open(ctx context.Context, server *Server, options Options) (_ *session, err error) {
	s := &session{}
	if server.URL != "" {
		s.transport, err = newEndpoint(server, options)
	} else {
		s.transport, err = startProcess(server, options)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := within(ctx, options.StartTimeout)
	defer cancel()
	if err := s.negotiate(ctx, options.Version); err != nil {
		s.transport.close()
		return nil, err
	}
	return s, nil
}

func within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
}

var noCapabilities = jsontext.Value("{}")

// negotiate prefers a legacy version, because its results suit clients of every version, and because
// some legacy servers never answer, or exit, when server/discover comes first.
func (s *session) negotiate(ctx context.Context, version string) error {
	info, err := json.Marshal(mcp.Implementation{Name: "assent", Version: version})
	if err != nil {
		return err
	}
	var agreed struct {
		Version   string   `json:"protocolVersion"`
		Supported []string `json:"supportedVersions"`
	}
	legacyErr := s.ask(ctx, wire.Initialize, wire.Params{ProtocolVersion: wire.NewestLegacy, Capabilities: noCapabilities, ClientInfo: info}, &agreed)
	if legacyErr == nil && wire.IsLegacy(agreed.Version) {
		s.transport.negotiated(agreed.Version)
		// A modern server may answer initialize, and refuse only what follows.
		if legacyErr = s.transport.send(ctx, notification(wire.Initialized, wire.Params{})); legacyErr == nil {
			return nil
		}
	}
	s.meta = wire.Meta{Version: wire.Modern, Capabilities: noCapabilities, ClientInfo: info}
	if s.ask(ctx, wire.Discover, wire.Params{}, &agreed) == nil && slices.Contains(agreed.Supported, wire.Modern) {
		return nil
	}
	if legacyErr != nil {
		return legacyErr
	}
	return fmt.Errorf("it speaks version %.20q of the protocol, and Assent %s", agreed.Version, wire.Versions)
}

func (s *session) newExchange(method string, params wire.Params) *exchange {
	params.Meta = s.meta
	return &exchange{Request: wire.Request{JSONRPC: "2.0", ID: strconv.AppendInt(nil, s.lastID.Add(1), 10), Method: method, Params: params}}
}

func (s *session) ask(ctx context.Context, method string, params wire.Params, result any) error {
	response, err := s.transport.roundTrip(ctx, s.newExchange(method, params))
	if err != nil {
		return err
	}
	defer response.Close()
	return response.Decode(result)
}

// Tools returns the definitions of a server's tools as it gives them, in a session that lasts no longer.
func Tools(ctx context.Context, server *Server, options Options) ([]jsontext.Value, error) {
	s, err := open(ctx, server, options)
	if err != nil {
		return nil, err
	}
	defer s.transport.close()
	return s.tools(ctx, options.StartTimeout)
}

func (s *session) tools(ctx context.Context, timeout time.Duration) ([]jsontext.Value, error) {
	ctx, cancel := within(ctx, timeout)
	defer cancel()
	tools, seen := []jsontext.Value{}, map[string]bool{}
	for cursor := ""; !seen[cursor]; {
		seen[cursor] = true
		var page struct {
			Tools []jsontext.Value `json:"tools"`
			Next  string           `json:"nextCursor"`
		}
		if err := s.ask(ctx, wire.ListTools, wire.Params{Cursor: cursor}, &page); err != nil {
			return nil, fmt.Errorf("%s: %w", wire.ListTools, err)
		}
		tools, cursor = append(tools, page.Tools...), page.Next
	}
	return tools, nil
}

// Call is a call of a tool. Nothing else of the client's request reaches the server, since the rules
// have seen nothing else.
type Call struct {
	Name       string
	Definition jsontext.Value
	Arguments  jsontext.Value
	// Progress, if set, gets the parameters of each progress notification, on the caller's goroutine.
	Progress func(params jsontext.Value)
}

func (s *session) call(ctx context.Context, call Call) (*wire.Message, error) {
	e := s.newExchange(wire.CallTool, wire.Params{Name: call.Name, Arguments: call.Arguments})
	if e.tool, e.progress = call.Definition, call.Progress; e.progress != nil {
		e.Params.Meta.ProgressToken = e.ID
	}
	return s.transport.roundTrip(ctx, e)
}

// farewellTimeout bounds the messages that nobody waits for.
const farewellTimeout = 2 * time.Second

// sendLater sends a message without holding up the caller. If it is lost, nothing more can be done.
func sendLater(t transport, message []byte) {
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), farewellTimeout)
		defer cancel()
		_ = t.send(ctx, message)
	}()
}

func notification(method string, params wire.Params) []byte {
	message, _ := json.Marshal(wire.Request{JSONRPC: "2.0", Method: method, Params: params}) // all of it is our own
	return message
}

func (e *exchange) encode() ([]byte, error) {
	return json.Marshal(&e.Request, jsontext.PreserveRawStrings(true))
}

// cancel tells the server that nobody waits for a call any more.
func (e *exchange) cancel(t transport) {
	if e.Method == wire.CallTool {
		sendLater(t, notification(wire.Cancelled, wire.Params{RequestID: e.ID}))
	}
}

// decline answers a server's own request. None is passed on, since no rule has seen it.
func decline(t transport, request *wire.Message) {
	response := wire.Response{ID: request.ID, Result: struct{}{}}
	if request.Method != wire.Ping {
		response.Result, response.Error = nil, wire.Errorf(jsonrpc.CodeMethodNotFound, "The gateway passes no request on to the client.")
	}
	sendLater(t, response.Encode())
}
