// Package transport carries requests from a listener to an [http.Handler]. HTTP/1 is spoken by
// fasthttp, which leaves more of a decision's time to the decision, and HTTP/2 by net/http. One suite holds both to the same behaviour.
package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"example.com/assent/internal/settings"
)

const (
	maxHeaderBytes = 32 << 10
	headerTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	// For a long poll, these two are added to its longest wait.
	readTimeout  = 30 * time.Second
	writeTimeout = time.Minute
)

// server is what Serve needs of either library.
type server interface {
	// serve returns once the listener is closed.
	serve() error
	// stop takes no new request, waits for those under way, and cuts them off when ctx ends.
	stop(ctx context.Context)
}

// Serve answers on listener until ctx ends, and then gives the requests under way the grace period.
// A handler must bound the body that it reads, and must not keep a request after it has returned.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) error {
	defer listener.Close()
	config, err := tlsConfig(limits)
	switch {
	case err != nil:
		return err
	case config == nil:
		return run(ctx, newHTTP1(listener, handler, limits, log), limits.ShutdownGrace)
	}
	return run(ctx, newSecure(listener, config, handler, limits, log), limits.ShutdownGrace)
}

// ServeStreams is Serve for a handler whose answers stream for as long as they take. It always uses
// net/http, and the handler sets its own write deadlines.
func ServeStreams(ctx context.Context, listener net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) error {
	defer listener.Close()
	config, err := tlsConfig(limits)
	if err != nil {
		return err
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	return run(ctx, newStandard(listener, handler, log), limits.ShutdownGrace)
}

func run(ctx context.Context, srv server, gracePeriod time.Duration) (err error) {
	failed := make(chan error, 1)
	go func() { failed <- srv.serve() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), gracePeriod)
	defer cancel()
	srv.stop(grace)
	return err
}

// recovering keeps the value of a panic, which could hold a user's text, out of the log, and aborts the answer.
func recovering(handler http.Handler, log *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if recovered := recover(); recovered != nil {
				log.Error("internal error", "error", fmt.Sprintf("panic of type %T\n%s", recovered, debug.Stack()))
				panic(http.ErrAbortHandler)
			}
		}()
		handler.ServeHTTP(w, r)
	})
}

// standard is net/http.
type standard struct {
	listener net.Listener
	server   *http.Server
}

func newStandard(listener net.Listener, handler http.Handler, log *slog.Logger) standard {
	return standard{listener, &http.Server{
		Handler:           recovering(handler, log),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
}

func (s standard) serve() error { return s.server.Serve(s.listener) }

func (s standard) stop(ctx context.Context) {
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close() // it could only report on the listener, which is closed
	}
}
