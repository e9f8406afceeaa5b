package transport

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/valyala/fasthttp"

	"example.com/assent/internal/settings"
)

// A connection would keep the buffer of its largest answer. fasthttp has only this process-wide limit on that.
func init() { fasthttp.SetBodySizePoolLimit(-1, 64<<10) }

// http1 speaks HTTP/1.
type http1 struct {
	listener *listener
	server   *fasthttp.Server
}

func newHTTP1(inner net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) http1 {
	handler = recovering(handler, log)
	return http1{newListener(inner, log), &fasthttp.Server{
		Handler:      func(fast *fasthttp.RequestCtx) { handle(fast, handler) },
		ErrorHandler: refuse,

		// fasthttp sets aside memory for as much of a body as it reads ahead, before that has arrived. So it
		// reads one byte, and the handler the rest, up to a limit of its own.
		StreamRequestBody:            true,
		MaxRequestBodySize:           1,
		DisablePreParseMultipartForm: true,
		ReadBufferSize:               maxHeaderBytes,

		ReadTimeout: headerTimeout,
		HeaderReceived: func(*fasthttp.RequestHeader) fasthttp.RequestConfig {
			return fasthttp.RequestConfig{ReadTimeout: limits.MaxWait + readTimeout}
		},
		IdleTimeout:     idleTimeout,
		CloseOnShutdown: true,

		LazyRequestTime:       true,
		NoDefaultContentType:  true,
		NoDefaultServerHeader: true,
		// Its messages quote the request.
		Logger: slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
	}}
}

func (h http1) serve() error { return h.server.Serve(h.listener) }

func (h http1) stop(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	// fasthttp would see only at its next tick that the last connection has ended.
	go func() { _ = h.server.ShutdownWithContext(ctx) }()
	h.listener.end(ctx)
}

func handle(fast *fasthttp.RequestCtx, handler http.Handler) {
	c := fast.Conn().(*conn)
	defer c.exchange.end()
	request, err := c.exchange.begin(fast)
	if err != nil {
		refuse(fast, err)
		return
	}
	// Only a poll waits for long, and watching takes a goroutine.
	if (request.Method == http.MethodGet || request.Method == http.MethodHead) && request.Body == http.NoBody {
		defer c.watch()()
	}
	defer func() {
		if recover() != nil { // the handler aborts
			c.drop()
		}
	}()
	handler.ServeHTTP(&c.exchange, request)
	c.exchange.WriteHeader(http.StatusOK)
	if c.exchange.body.stream != nil {
		closeAfter(fast)
	}
	// This call has fasthttp send the answer now, and not hold it back for a pipelined poll.
	_ = fast.SetWriteDeadline(time.Time{})
}

// refuse answers what is no request.
func refuse(fast *fasthttp.RequestCtx, err error) {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// Send nothing, or a client that connected early would take it for the answer to its first request.
		fast.Conn().(*conn).drop()
		return
	}
	if _, tooLong := errors.AsType[*fasthttp.ErrSmallBuffer](err); tooLong {
		fast.Error(fmt.Sprintf("the URL and the headers may have %d bytes\n", maxHeaderBytes), http.StatusRequestHeaderFieldsTooLarge)
	} else {
		fast.Error("this is not a whole, well-formed HTTP/1 request\n", http.StatusBadRequest)
	}
	closeAfter(fast)
}

// closeAfter ends the connection of a request that was not read to its end, once that is answered.
func closeAfter(fast *fasthttp.RequestCtx) {
	fast.SetConnectionClose()
	fast.Conn().(*conn).stillSending.Store(true)
}
