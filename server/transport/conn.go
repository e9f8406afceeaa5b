package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	acceptPause = 100 * time.Millisecond
	// linger is how long a client whose request was refused may go on sending it.
	linger = time.Second
)

// listener keeps track of its connections, so that it can end them.
type listener struct {
	net.Listener
	log     *slog.Logger
	ctx     context.Context // of all connections
	dropAll context.CancelFunc

	open sync.WaitGroup
	// accepting keeps a last connection from being counted after the wait for them has begun.
	accepting sync.Mutex
}

func newListener(inner net.Listener, log *slog.Logger) *listener {
	l := &listener{Listener: inner, log: log}
	l.ctx, l.dropAll = context.WithCancel(context.Background())
	return l
}

// Accept fails only once the listener is closed. fasthttp would stop serving when a flood of
// connections has used up the file descriptors.
func (l *listener) Accept() (net.Conn, error) {
	l.accepting.Lock()
	defer l.accepting.Unlock()
	for {
		inner, err := l.Listener.Accept()
		switch {
		case err == nil:
			return l.adopt(inner), nil
		case errors.Is(err, net.ErrClosed):
			return nil, io.EOF
		}
		l.log.Warn("a connection could not be accepted", "error", err)
		time.Sleep(acceptPause)
	}
}

func (l *listener) adopt(inner net.Conn) *conn {
	ctx, cancel := context.WithCancel(l.ctx)
	c := &conn{Conn: inner, exchange: newExchange(ctx, inner.RemoteAddr().String()), cancel: cancel}
	l.open.Add(1)
	stopWaiting := context.AfterFunc(l.ctx, c.drop)
	c.closed = sync.OnceFunc(func() {
		stopWaiting()
		cancel()
		l.open.Done()
	})
	return c
}

// end closes the listener and waits for its connections, which are dropped when ctx ends.
func (l *listener) end(ctx context.Context) {
	_ = l.Close()
	l.accepting.Lock()
	defer l.accepting.Unlock()
	defer context.AfterFunc(ctx, l.dropAll)()
	l.open.Wait()
}

// conn is a client's connection.
type conn struct {
	net.Conn
	exchange     exchange
	cancel       context.CancelFunc // ends the context of its requests
	closed       func()             // tells the listener
	early        bytes.Buffer       // what arrived during a watch
	stillSending atomic.Bool
}

// drop ends the connection without an answer. fasthttp still calls Close, when it notices.
func (c *conn) drop() { _ = c.Conn.Close() }

// watch notices the client hanging up, so that a long poll does not take an approval for an agent that
// is gone. That is seen only by reading, so nothing else may read until stop is called.
func (c *conn) watch() (stop func()) {
	var reading sync.WaitGroup
	reading.Go(func() {
		_, err := io.CopyN(&c.early, c.Conn, int64(maxHeaderBytes-c.early.Len()))
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			c.cancel()
		}
	})
	return func() {
		_ = c.SetReadDeadline(time.Unix(1, 0)) // fasthttp sets another for each request
		reading.Wait()
	}
}

func (c *conn) Read(p []byte) (int, error) {
	if c.early.Len() > 0 {
		return c.early.Read(p)
	}
	return c.Conn.Read(p)
}

// Close lets a client that is still sending finish, as it would otherwise get a reset in place of the answer.
func (c *conn) Close() error {
	defer c.closed()
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && c.stillSending.Swap(false) {
		if half.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(linger)) == nil {
			_, _ = io.Copy(io.Discard, c.Conn)
		}
	}
	return c.Conn.Close()
}
