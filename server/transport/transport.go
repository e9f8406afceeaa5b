// Package transport carries requests from a listener to an [http.Handler]. Plain HTTP is spoken by
// fasthttp, which leaves more of a decision's time to the decision. HTTPS is spoken by net/http, which
// brings HTTP/2. One suite holds both to the same behaviour.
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
	// Where these two run while a poll waits, they count on top of the longest one.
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
	if limits.TLSCertFile == "" {
		return run(ctx, newPlain(listener, recovering(handler, log), limits, log), limits.ShutdownGrace)
	}
	srv, err := newStandard(listener, handler, limits, log)
	if err != nil {
		return err
	}
	srv.server.ReadTimeout, srv.server.WriteTimeout = limits.MaxWait+readTimeout, limits.MaxWait+writeTimeout
	return run(ctx, srv, limits.ShutdownGrace)
}

// ServeStreams is Serve for a handler whose answers stream for as long as they take. It always uses
// net/http, and the handler sets its own write deadlines.
func ServeStreams(ctx context.Context, listener net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) error {
	defer listener.Close()
	srv, err := newStandard(listener, handler, limits, log)
	if err != nil {
		return err
	}
	return run(ctx, srv, limits.ShutdownGrace)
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

// standard is net/http, with TLS if there is a certificate.
type standard struct {
	listener net.Listener
	server   *http.Server
}

func newStandard(listener net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) (standard, error) {
	s := standard{listener, &http.Server{
		Handler:           recovering(handler, log),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
	if limits.TLSCertFile != "" {
		certificate, err := tls.LoadX509KeyPair(limits.TLSCertFile, limits.TLSKeyFile)
		if err != nil {
			return s, fmt.Errorf("http.tls_cert_file and http.tls_key_file: %w", err)
		}
		s.server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	return s, nil
}

func (s standard) serve() error {
	if s.server.TLSConfig == nil {
		return s.server.Serve(s.listener)
	}
	return s.server.ServeTLS(s.listener, "", "")
}

func (s standard) stop(ctx context.Context) {
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close() // it could only report on the listener, which is closed
	}
}
