package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// caller opens a connection that lasts until ctx ends, and returns the function that makes request
// number i on it and checks the answer.
type caller func(ctx context.Context) (func(i int) error, error)

// unconnected returns a caller for requests that need no connection of their own.
func unconnected(request func(i int) error) caller {
	return func(context.Context) (func(int) error, error) { return request, nil }
}

// load keeps some connections busy: each sends its next request when the last is answered.
type load struct {
	connections int
	open        caller
	// It ends after a duration or a number of requests, whichever is set.
	duration time.Duration
	requests int
	// first is the number of its first request.
	first int
	// warmUp is how many of the requests come before the clock starts.
	warmUp int
}

// result is what a load achieved.
type result struct {
	latencies []time.Duration
	rate      float64       // requests a second
	cpu       time.Duration // of the server, for each request
}

func (l load) run(ctx context.Context) (result, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	calls := make([]func(int) error, l.connections)
	for i := range calls {
		var err error
		if calls[i], err = l.open(ctx); err != nil {
			return result{}, err
		}
	}
	if l.warmUp > 0 {
		if _, err := (load{requests: l.warmUp}).drive(ctx, calls); err != nil {
			return result{}, err
		}
		l.first, l.requests = l.warmUp, l.requests-l.warmUp
	}
	return l.drive(ctx, calls)
}

func (l load) drive(ctx context.Context, calls []func(int) error) (result, error) {
	group, ctx := errgroup.WithContext(ctx)
	var sent atomic.Int64
	latencies, began := make([][]time.Duration, len(calls)), time.Now()
	duration, requests := cmp.Or(l.duration, math.MaxInt64), cmp.Or(l.requests, math.MaxInt)
	for c, call := range calls {
		group.Go(func() error {
			for before := time.Since(began); before < duration && ctx.Err() == nil; {
				i := int(sent.Add(1)) - 1
				if i >= requests {
					break
				}
				if err := call(l.first + i); err != nil {
					return err
				}
				after := time.Since(began)
				latencies[c], before = append(latencies[c], after-before), after
			}
			return ctx.Err()
		})
	}
	err := group.Wait()
	elapsed := time.Since(began)
	all := slices.Concat(latencies...)
	return result{latencies: all, rate: float64(len(all)) / elapsed.Seconds()}, err
}

func percentile(times []time.Duration, p int) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)*p/100]
}

func (r result) p99() time.Duration { return percentile(r.latencies, 99) }

// median returns the result with the median rate, or the zero result of none.
func median(results []result) result {
	if len(results) == 0 {
		return result{}
	}
	return slices.SortedFunc(slices.Values(results), func(a, b result) int { return cmp.Compare(a.rate, b.rate) })[len(results)/2]
}

// connection speaks just enough HTTP/1.1. The generator shares the cores with the server, and
// net/http's client would cost more than the requests do.
type connection struct {
	net.Conn
	reader  *bufio.Reader
	request []byte
	answer  bytes.Buffer
}

func dial(ctx context.Context, server *process) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", server.address)
	if err != nil {
		return nil, err
	}
	if server.tls != nil {
		conn = tls.Client(conn, server.tls)
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	return &connection{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

// head returns the start of a request, up to the value of Content-Length.
func head(method, path, bearer string) string {
	if bearer != "" {
		bearer = "Authorization: Bearer " + bearer + "\r\n"
	}
	return method + " " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + bearer + "Content-Length: "
}

// send returns the body of a successful answer, which is valid until the next call.
func (c *connection) send(head string, body []byte) ([]byte, error) {
	c.request = strconv.AppendInt(append(c.request[:0], head...), int64(len(body)), 10)
	c.request = append(append(c.request, "\r\n\r\n"...), body...)
	if _, err := c.Write(c.request); err != nil {
		return nil, err
	}
	line, err := c.reader.ReadSlice('\n')
	succeeded, length := bytes.HasPrefix(line, []byte("HTTP/1.1 20")), -1
	for ; err == nil && len(line) > len("\r\n"); line, err = c.reader.ReadSlice('\n') {
		if value, found := bytes.CutPrefix(line, []byte("Content-Length:")); found {
			length, _ = strconv.Atoi(string(bytes.TrimSpace(value)))
		}
	}
	if c.answer.Reset(); err == nil && length >= 0 {
		_, err = io.CopyN(&c.answer, c.reader, int64(length))
	} else if err == nil {
		if _, err = c.answer.ReadFrom(httputil.NewChunkedReader(c.reader)); err == nil {
			_, err = c.reader.Discard(len("\r\n"))
		}
	}
	if err == nil && !succeeded {
		err = fmt.Errorf("refused: %s", &c.answer)
	}
	return c.answer.Bytes(), err
}

// posting returns a caller that posts the body which write appends, and has check see the answer.
func posting(server *process, head func(i int) string, write func(body []byte, i int) []byte, check func(answer []byte, i int) error) caller {
	return func(ctx context.Context) (func(int) error, error) {
		conn, err := dial(ctx, server)
		var body []byte
		return func(i int) error {
			body = write(body[:0], i)
			answer, err := conn.send(head(i), body)
			if err != nil {
				return err
			}
			return check(answer, i)
		}, err
	}
}

func always(head string) func(int) string { return func(int) string { return head } }

func appendAll(body []byte, parts ...string) []byte {
	for _, part := range parts {
		body = append(body, part...)
	}
	return body
}

// checkVerdicts holds the booleans that follow member in an answer against pairs.
func checkVerdicts(answer []byte, member string, pairs []pair) error {
	for _, p := range pairs {
		_, rest, found := bytes.Cut(answer, []byte(member))
		if !found {
			return fmt.Errorf("a verdict is missing from %s", answer)
		}
		if err := p.check(bytes.HasPrefix(rest, []byte("true"))); err != nil {
			return err
		}
		answer = rest
	}
	return nil
}
