package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a client whose request was refused may go on sending it.
const linger = time.Second

// conn is a client's connection.
type conn struct {
	net.Conn
	exchange     exchange
	cancel       context.CancelFunc // ends the context of its requests
	closed       func()             // tells the listener
	early        bytes.Buffer       // what arrived during a watch
	stillSending atomic.Bool

	// readBy reaches the socket only when a read needs it.
	readBy           time.Time
	reading, writing deadline
}

// deadline is one that the socket has. It follows only to the second, because fasthttp moves deadlines
// several times for each request, and each move of a real one takes a timer's locks.
type deadline struct{ at time.Time }

func (d *deadline) move(to time.Time, set func(time.Time) error) {
	if to.Sub(d.at).Abs() >= time.Second {
		d.at = to
		_ = set(to) // it fails on a closed connection, as the read or write then will
	}
}

func (c *conn) SetReadDeadline(t time.Time) error {
	c.readBy = t
	return nil
}

// SetWriteDeadline leaves that to Write, since fasthttp would send 100 Continue without one.
func (*conn) SetWriteDeadline(time.Time) error { return nil }

func (c *conn) Read(p []byte) (int, error) {
	if c.early.Len() > 0 {
		return c.early.Read(p)
	}
	c.reading.move(c.readBy, c.Conn.SetReadDeadline)
	return c.Conn.Read(p)
}

func (c *conn) Write(p []byte) (int, error) {
	c.writing.move(time.Now().Add(writeTimeout), c.Conn.SetWriteDeadline)
	return c.Conn.Write(p)
}

// drop ends the connection without an answer. fasthttp still calls Close, when it notices.
func (c *conn) drop() { _ = c.Conn.Close() }

// watch notices the client hanging up, so that a long poll does not take an approval for an agent that
// is gone. That is seen only by reading, so nothing else may read until stop is called.
func (c *conn) watch() (stop func()) {
	c.reading.move(c.readBy, c.Conn.SetReadDeadline)
	var watching sync.WaitGroup
	watching.Go(func() {
		_, err := io.CopyN(&c.early, c.Conn, int64(maxHeaderBytes-c.early.Len()))
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			c.cancel()
		}
	})
	return func() {
		c.reading.move(time.Unix(1, 0), c.Conn.SetReadDeadline)
		watching.Wait()
	}
}

// Close lets a client that is still sending finish, as it would otherwise get a reset in place of the answer.
func (c *conn) Close() error {
	defer c.closed()
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && c.stillSending.Swap(false) {
		if half.CloseWrite() == nil && c.Conn.SetReadDeadline(time.Now().Add(linger)) == nil {
			_, _ = io.Copy(io.Discard, c.Conn)
		}
	}
	return c.Conn.Close()
}
