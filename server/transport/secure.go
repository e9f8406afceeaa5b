package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"example.com/assent/internal/settings"
)

// tlsConfig returns nil if there is no certificate.
func tlsConfig(limits settings.HTTP) (*tls.Config, error) {
	if limits.TLSCertFile == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(limits.TLSCertFile, limits.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("http.tls_cert_file and http.tls_key_file: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}, nil
}

// secure makes the TLS handshake, and passes a connection on to the server of the protocol that it chose.
type secure struct {
	listener         net.Listener
	log              *slog.Logger
	toHTTP1, toHTTP2 handOver
	http1, http2     server
}

func newSecure(listener net.Listener, config *tls.Config, handler http.Handler, limits settings.HTTP, log *slog.Logger) secure {
	s := secure{listener: tls.NewListener(listener, config), log: log, toHTTP1: newHandOver(listener), toHTTP2: newHandOver(listener)}
	http2 := newStandard(s.toHTTP2, handler, log)
	http2.server.ReadTimeout, http2.server.WriteTimeout = limits.MaxWait+readTimeout, limits.MaxWait+writeTimeout
	s.http1, s.http2 = newHTTP1(s.toHTTP1, handler, limits, log), http2
	return s
}

func (s secure) serve() error {
	// They end only when they are stopped.
	go func() { _ = s.http1.serve() }()
	go func() { _ = s.http2.serve() }()
	for {
		conn, err := accept(s.listener, s.log)
		if err != nil {
			return err
		}
		go s.route(conn.(*tls.Conn))
	}
}

func (s secure) route(conn *tls.Conn) {
	ctx, cancel := context.WithTimeout(s.toHTTP1.open, headerTimeout)
	defer cancel()
	// net/http also gets the failures, to log them and to tell a client that it spoke plain HTTP.
	if conn.HandshakeContext(ctx) != nil || conn.ConnectionState().NegotiatedProtocol == "h2" {
		s.toHTTP2.pass(conn)
	} else {
		s.toHTTP1.pass(conn)
	}
}

func (s secure) stop(ctx context.Context) {
	_ = s.listener.Close()
	var stopping sync.WaitGroup
	stopping.Go(func() { s.http1.stop(ctx) })
	s.http2.stop(ctx)
	stopping.Wait()
}

// handOver is a listener for connections that another has accepted.
type handOver struct {
	address net.Addr
	conns   chan net.Conn
	open    context.Context
	close   context.CancelFunc
}

func newHandOver(from net.Listener) handOver {
	h := handOver{address: from.Addr(), conns: make(chan net.Conn)}
	h.open, h.close = context.WithCancel(context.Background())
	return h
}

func (h handOver) pass(conn net.Conn) {
	select {
	case h.conns <- conn:
	case <-h.open.Done():
		_ = conn.Close()
	}
}

func (h handOver) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.open.Done():
		return nil, net.ErrClosed
	}
}

func (h handOver) Addr() net.Addr { return h.address }

func (h handOver) Close() error {
	h.close()
	return nil
}
