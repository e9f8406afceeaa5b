package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/errgroup"

	"example.com/assent/internal/local/wiretap"
)

// recording is what a node sent to PostgreSQL for its clicks, byte for byte. So the
// replay has the same statements, values and round trips, and the benchmark holds no copy of the SQL.
type recording struct {
	mu         sync.Mutex
	statements map[string]string // by name
	clicks     []transaction
	// shared has, by the click that it followed, the work that the node does for many clicks at once:
	// looking for changes of rights, numbering events and chaining the audit.
	shared map[int][]transaction
}

// transaction has the messages of each of its round trips.
type transaction [][]byte

// recordClicks answers the cards in a copy of the instance, through a relay in front of PostgreSQL.
func recordClicks(ctx context.Context, b *bench, in instance, cards []card) (*recording, error) {
	in, err := b.copyOf(ctx, in)
	if err != nil {
		return nil, err
	}
	r := &recording{shared: map[int][]transaction{}}
	tap, err := wiretap.Start(b.url(in.database), r.watch)
	if err != nil {
		return nil, err
	}
	defer tap.Close()
	n, err := b.serve(ctx, in, "ASSENT_DATABASE_URL="+tap.URL)
	if err != nil {
		return nil, err
	}
	_, err = overCards(cards, 16, n.click(cards)).run(ctx)
	n.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statements = tap.Prepared()
	if err == nil && len(r.clicks) != len(cards) {
		err = fmt.Errorf("recorded %d transactions for %d clicks", len(r.clicks), len(cards))
	}
	return r, err
}

// watch gathers the round trips of one connection into transactions.
func (r *recording) watch() func(wiretap.Trip) {
	var current transaction
	var isClick, begun bool
	return func(trip wiretap.Trip) {
		for _, sql := range trip.Statements {
			begun = sql == "BEGIN" || begun && sql != "COMMIT"
			isClick = isClick || strings.Contains(sql, "INSERT INTO interactions")
		}
		if current = append(current, trip.Messages); !begun {
			r.add(current, isClick)
			current, isClick = nil, false
		}
	}
}

// add leaves out what the node sent as it started.
func (r *recording) add(t transaction, isClick bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.clicks) - 1; isClick {
		r.clicks = append(r.clicks, t)
	} else if last >= 0 {
		r.shared[last] = append(r.shared[last], t)
	}
}

// ownTransactions returns the recording without the work that clicks share.
func (r *recording) ownTransactions() *recording {
	return &recording{statements: r.statements, clicks: r.clicks}
}

// replayClicks sends a recording straight to a copy of the instance. As in a node, the shared work has
// connections of its own, and no click is held up for it.
func replayClicks(ctx context.Context, b *bench, in instance, r *recording, cards []card) (result, error) {
	const sharedConnections = 3
	in, err := b.copyOf(ctx, in)
	if err != nil {
		return result{}, err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var sharers errgroup.Group
	due := make(chan []transaction, len(r.shared))
	for range sharedConnections {
		conn, err := r.connect(ctx, b.url(in.database))
		if err != nil {
			close(due)
			return result{}, err
		}
		sharers.Go(func() error {
			for work := range due {
				if err := slices.Concat(work...).send(conn); err != nil {
					return err
				}
			}
			return nil
		})
	}
	achieved, err := overCards(cards, 16, func(ctx context.Context) (func(int) error, error) {
		conn, err := r.connect(ctx, b.url(in.database))
		return func(i int) error {
			err := r.clicks[i].send(conn)
			if work := r.shared[i]; work != nil {
				due <- work
			}
			return err
		}, err
	}).run(ctx)
	close(due)
	return achieved, errors.Join(err, sharers.Wait(), checkClicked(ctx, b, in, cards), b.drop(ctx, in))
}

// connect opens a connection that knows the recorded statements, and lasts until ctx ends.
func (r *recording) connect(ctx context.Context, url string) (*pgconn.PgConn, error) {
	conn, err := pgconn.Connect(ctx, url+"&"+sessionSettings)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Conn().Close() })
	for name, sql := range r.statements {
		if _, err := conn.Prepare(ctx, name, sql, nil); err != nil {
			return nil, err
		}
	}
	return conn, nil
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
