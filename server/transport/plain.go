package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"

	"github.com/valyala/fasthttp"

	"example.com/assent/schemas/settings"
)

// keptBodyBytes is the largest buffer that a connection keeps for its next request.
const keptBodyBytes = 64 << 10

func init() { fasthttp.SetBodySizePoolLimit(keptBodyBytes, keptBodyBytes) }

// plain speaks HTTP/1 without TLS.
type plain struct {
	listener *listener
	server   *fasthttp.Server
	handler  http.Handler
}

func newPlain(inner net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) *plain {
	p := &plain{listener: newListener(inner, log), handler: handler}
	p.server = &fasthttp.Server{
		Handler:            func(fast *fasthttp.RequestCtx) { p.handle(fast, nil) },
		ErrorHandler:       p.refuse,
		ReadBufferSize:     maxHeaderBytes,
		MaxRequestBodySize: limits.MaxJSONBodyBytes,
		ReadTimeout:        headerTimeout,
		HeaderReceived: func(*fasthttp.RequestHeader) fasthttp.RequestConfig {
			return fasthttp.RequestConfig{ReadTimeout: limits.MaxWait + readTimeout}
		},
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		LazyRequestTime:              true,
		NoDefaultContentType:         true,
		NoDefaultServerHeader:        true,
		// Its messages quote the request.
		Logger: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
	}
	return p
}

func (p *plain) serve() error { return p.server.Serve(p.listener) }

func (p *plain) stop(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	// fasthttp would see only at its next tick that the last connection has ended.
	go func() { _ = p.server.ShutdownWithContext(ctx) }()
	p.listener.end(ctx)
}

// handle passes a request to the handler. If its body was not read, unread says why.
func (p *plain) handle(fast *fasthttp.RequestCtx, unread error) {
	c := fast.Conn().(*conn)
	request, err := c.exchange.begin(fast)
	if err != nil {
		p.refuse(fast, err)
		return
	}
	if unread != nil {
		request.ContentLength, request.Body = -1, failing{unread}
	}
	// Only a GET waits for long, and watching takes a goroutine.
	if fast.IsGet() {
		defer c.watch()()
	}
	p.handler.ServeHTTP(&c.exchange, request)
	c.exchange.WriteHeader(http.StatusOK)
}

// refuse answers what could not be read, and ends the connection.
func (p *plain) refuse(fast *fasthttp.RequestCtx, err error) {
	_, longHeader := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		// The API and the console each say this in their own way.
		p.handle(fast, &http.MaxBytesError{Limit: int64(p.server.MaxRequestBodySize)})
	case longHeader:
		fast.Error(fmt.Sprintf("the URL and the headers may have %d bytes\n", maxHeaderBytes), http.StatusRequestHeaderFieldsTooLarge)
	case errors.Is(err, os.ErrDeadlineExceeded):
		fast.Error("the request did not arrive in time\n", http.StatusRequestTimeout)
	default:
		fast.Error("this is not a whole, well-formed HTTP/1 request\n", http.StatusBadRequest)
	}
	fast.SetConnectionClose()
	fast.Conn().(*conn).unread.Store(true)
}

// failing is a body that cannot be read.
type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
func (failing) Close() error               { return nil }
