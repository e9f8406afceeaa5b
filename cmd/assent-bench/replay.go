package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// recording is what a node sent to PostgreSQL in the transactions of its clicks, byte for byte. So the
// replay has the same statements, values and round trips, and the benchmark holds no copy of the SQL.
type recording struct {
	mu sync.Mutex
	// pgx names a statement by its text, so one name means the same on every connection.
	statements map[string]string
	clicks     []transaction
}

// transaction has the messages of each of its round trips.
type transaction [][]byte

// recordClicks answers the cards in a copy of the instance, through a relay in front of PostgreSQL.
func (b *bench) recordClicks(ctx context.Context, in instance, cards []card) (*recording, error) {
	in, err := b.copyOf(ctx, in)
	if err != nil {
		return nil, err
	}
	database, err := url.Parse(b.url(in.database))
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	r := &recording{statements: map[string]string{}}
	go func(postgres string) {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.relay(conn, postgres)
		}
	}(database.Host)

	database.Host = listener.Addr().String()
	n, err := b.serve(ctx, in, "ASSENT_DATABASE_URL="+database.String())
	if err != nil {
		return nil, err
	}
	_, err = overCards(cards, 16, n.click(cards)).run(ctx)
	n.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && len(r.clicks) != len(cards) {
		err = fmt.Errorf("recorded %d transactions for %d clicks", len(r.clicks), len(cards))
	}
	return r, err
}

// relay ends at the first error, which the node then reports.
func (r *recording) relay(node net.Conn, address string) {
	defer node.Close()
	postgres, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer postgres.Close()
	go func() { _, _ = io.Copy(node, postgres) }()
	sent := bufio.NewReader(io.TeeReader(node, postgres))

	var current transaction
	var trip []byte
	var isClick, commits bool
	// The first message has no type before its length.
	for typeSize := 0; ; typeSize = 1 {
		start, err := sent.Peek(typeSize + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeSize+int(binary.BigEndian.Uint32(start[typeSize:])))
		if _, err := io.ReadFull(sent, message); err != nil {
			return
		}
		fields := bytes.SplitN(message[typeSize+4:], []byte{0}, 3)
		r.mu.Lock()
		switch kind := message[0]; {
		case kind == 'P': // Parse: name, text
			r.statements[string(fields[0])] = string(fields[1])
		case kind == 'B': // Bind: portal, name
			sql := r.statements[string(fields[1])]
			if sql == "BEGIN" {
				current, isClick = nil, false
			}
			trip, isClick, commits = append(trip, message...), isClick || strings.Contains(sql, "INSERT INTO interactions"), sql == "COMMIT"
		case kind == 'S' && trip != nil: // Sync
			if current, trip = append(current, append(trip, message...)), nil; isClick && commits {
				r.clicks = append(r.clicks, current)
			}
		case trip != nil:
			trip = append(trip, message...)
		}
		r.mu.Unlock()
	}
}

// replay sends the recorded clicks straight to a copy of the instance.
func (b *bench) replay(ctx context.Context, in instance, r *recording, cards []card) (result, error) {
	in, err := b.copyOf(ctx, in)
	if err != nil {
		return result{}, err
	}
	achieved, err := overCards(cards, 16, func(ctx context.Context) (func(int) error, error) {
		conn, err := pgconn.Connect(ctx, b.url(in.database)+"&"+sessionSettings)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { conn.Conn().Close() })
		for name, sql := range r.statements {
			if _, err := conn.Prepare(ctx, name, sql, nil); err != nil {
				return nil, err
			}
		}
		return func(i int) error { return r.clicks[i].send(conn) }, nil
	}).run(ctx)
	return achieved, errors.Join(err, b.checkClicked(ctx, in, cards))
}

// sessionSettings are those of the store's connections that bear on speed.
const sessionSettings = "jit=off&timezone=UTC"

func (t transaction) send(conn *pgconn.PgConn) error {
	for _, trip := range t {
		if _, err := conn.Conn().Write(trip); err != nil {
			return err
		}
		for ready := false; !ready; {
			answer, err := conn.Frontend().Receive()
			if refusal, refused := answer.(*pgproto3.ErrorResponse); refused {
				err = pgconn.ErrorResponseToPgError(refusal)
			}
			if err != nil {
				return err
			}
			_, ready = answer.(*pgproto3.ReadyForQuery)
		}
	}
	return nil
}
