// Package bridge lets a client that speaks only stdio use a server behind the gateway.
package bridge

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/assent/server/gateway/wire"
)

// maxLineBytes only keeps a runaway client from filling the memory. The gateway has the real limit.
const maxLineBytes = 64 << 20

var errInputEnded = errors.New("standard input ended, which cancels the call; it may have run before that")

// bridge posts each request by itself. The gateway keeps no session, and takes a closed connection
// for a cancellation, so no notification needs to be passed on.
type bridge struct {
	url, token string

	writing sync.Mutex
	out     *bufio.Writer

	mu      sync.Mutex
	cancels map[string]context.CancelFunc // by request ID
	tools   map[string]jsontext.Value     // as last listed, for the arguments that go into headers
}

// Run carries messages between a client's in and out and the server at url. When in ends, it cancels
// the calls under way, since a held one would otherwise run for a client that has gone.
func Run(ctx context.Context, url, token string, in io.Reader, out io.Writer) error {
	b := &bridge{url: url, token: token, out: bufio.NewWriter(out), cancels: map[string]context.CancelFunc{}, tools: map[string]jsontext.Value{}}
	done := make(chan error, 1)
	go func() { done <- b.serve(ctx, in) }() // nothing interrupts a read of standard input
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (b *bridge) serve(ctx context.Context, in io.Reader) error {
	var requests sync.WaitGroup
	defer requests.Wait()
	calls, hangUp := context.WithCancelCause(ctx)
	defer hangUp(errInputEnded)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		line := bytes.Clone(bytes.TrimSpace(lines.Bytes()))
		if len(line) == 0 {
			continue
		}
		var request wire.Request
		switch err := request.Parse(line); {
		case err != nil:
			b.fail(request.ID, err)
		case request.Method == wire.Cancelled:
			b.cancel(request.Params.RequestID)
		case request.ID != nil:
			ctx := ctx
			if request.Method == wire.CallTool {
				ctx = calls
			}
			ctx = b.begin(ctx, request.ID)
			requests.Go(func() {
				defer b.cancel(request.ID)
				switch err := b.post(ctx, &request, line); {
				case err == nil:
				case ctx.Err() == nil:
					b.fail(request.ID, err)
				case errors.Is(context.Cause(ctx), errInputEnded):
					b.fail(request.ID, errInputEnded)
				}
			})
		}
	}
	return lines.Err()
}

func (b *bridge) begin(ctx context.Context, id jsontext.Value) context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	ctx, b.cancels[string(id)] = context.WithCancel(ctx)
	return ctx
}

func (b *bridge) cancel(id jsontext.Value) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if cancel := b.cancels[string(id)]; cancel != nil {
		cancel()
		delete(b.cancels, string(id))
	}
}

// post returns an error unless it has passed a response on.
func (b *bridge) post(ctx context.Context, request *wire.Request, body []byte) error {
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, b.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	post.Header = http.Header{"Authorization": {"Bearer " + b.token}, "Content-Type": {wire.JSON}, "Accept": {wire.Accept}}
	b.mu.Lock()
	request.Mirror(post.Header, b.tools[request.Params.Name])
	b.mu.Unlock()
	response, err := http.DefaultTransport.RoundTrip(post)
	if err != nil {
		return lost(err)
	}
	defer response.Body.Close()
	for m, err := range wire.Body(response, math.MaxInt64) {
		if err != nil {
			return lost(err)
		}
		if answered, err := b.pass(request, m); answered {
			return err
		}
	}
	if response.StatusCode == http.StatusOK && (wire.HasType(response.Header, wire.JSON) || wire.HasType(response.Header, wire.EventStream)) {
		return lost(io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("%s answered HTTP %d, and not as Assent's gateway does, which has an address of its own: check ASSENT_GATEWAY_URL", b.url, response.StatusCode)
}

func lost(err error) error {
	if wire.NotConnected(err) {
		return fmt.Errorf("no connection to Assent's gateway, so nothing has run: %w", err)
	}
	return fmt.Errorf("no answer from Assent's gateway, so a call may or may not have run: %w", err)
}

func (b *bridge) pass(request *wire.Request, m *wire.Message) (answered bool, err error) {
	defer m.Close()
	if m.Method == "" && m.ID == nil { // The gateway refused the request before reading it.
		return true, errors.Join(m.Decode(new(any)), errors.New("the gateway's answer has no id"))
	}
	if m.Method == "" && request.Method == wire.ListTools {
		b.remember(m)
	}
	b.write(m)
	return m.Method == "", nil
}

func (b *bridge) remember(list *wire.Message) {
	var result struct {
		Tools []jsontext.Value `json:"tools"`
	}
	_ = list.Decode(&result) // an error lists no tools
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, definition := range result.Tools {
		b.tools[wire.ToolName(definition)] = definition
	}
}

func (b *bridge) fail(id jsontext.Value, err error) {
	refusal, ok := errors.AsType[*wire.Error](err)
	if !ok {
		refusal = wire.Errorf(jsonrpc.CodeInternalError, "%v", err)
	}
	b.write(bytes.NewReader(wire.Response{ID: id, Error: refusal}.Encode()))
}

// write drops its errors: a client that no longer reads also closes the input, which ends the bridge.
func (b *bridge) write(message io.WriterTo) {
	b.writing.Lock()
	defer b.writing.Unlock()
	_, _ = message.WriteTo(b.out)
	_, _ = b.out.WriteByte('\n'), b.out.Flush()
}
