package transport

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"
)

const acceptPause = 100 * time.Millisecond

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

// Accept ends with the error that fasthttp takes for an orderly end.
func (l *listener) Accept() (net.Conn, error) {
	l.accepting.Lock()
	defer l.accepting.Unlock()
	inner, err := accept(l.Listener, l.log)
	if err != nil {
		return nil, io.EOF
	}
	return l.adopt(inner), nil
}

// accept fails only once the listener is closed, and not when a flood of connections has used up the
// file descriptors.
func accept(listener net.Listener, log *slog.Logger) (net.Conn, error) {
	for {
		conn, err := listener.Accept()
		if err == nil || errors.Is(err, net.ErrClosed) {
			return conn, err
		}
		log.Warn("a connection could not be accepted", "error", err)
		time.Sleep(acceptPause)
	}
}

func (l *listener) adopt(inner net.Conn) *conn {
	ctx, cancel := context.WithCancel(l.ctx)
	c := &conn{Conn: inner, exchange: newExchange(ctx, inner), cancel: cancel}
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
