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
	srv, err := newServer(listener, recovering(handler, log), limits, log)
	if err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.serve() }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.ShutdownGrace)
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

func newServer(listener net.Listener, handler http.Handler, limits settings.HTTP, log *slog.Logger) (server, error) {
	if limits.TLSCertFile == "" {
		return newPlain(listener, handler, limits, log), nil
	}
	certificate, err := tls.LoadX509KeyPair(limits.TLSCertFile, limits.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("http.tls_cert_file and http.tls_key_file: %w", err)
	}
	return secure{listener, &http.Server{
		Handler:           handler,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       limits.MaxWait + readTimeout,
		WriteTimeout:      limits.MaxWait + writeTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}, nil
}

// secure speaks HTTPS.
type secure struct {
	listener net.Listener
	server   *http.Server
}

func (s secure) serve() error { return s.server.ServeTLS(s.listener, "", "") }

func (s secure) stop(ctx context.Context) {
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close() // it could only report on the listener, which is closed
	}
}
