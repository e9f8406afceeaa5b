package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// Topic is something that a process can be woken for, whichever node committed it.
type Topic string

// Disconnected is signalled when the connection to the database is lost.
const Disconnected Topic = "disconnected"

// topics holds, for each topic that someone waits on, a channel that the next signal closes.
type topics struct {
	mu          sync.Mutex
	waiting     map[Topic]chan struct{}
	subscribers []func(Topic)
}

// Watch returns a channel that is closed when the topic next has news, or may have had some. Call
// it before looking, so that nothing falls between the look and the wait.
func (db *DB) Watch(topic Topic) <-chan struct{} {
	t := &db.topics
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting == nil {
		t.waiting = map[Topic]chan struct{}{}
	}
	if t.waiting[topic] == nil {
		t.waiting[topic] = make(chan struct{})
	}
	return t.waiting[topic]
}

// Subscribe has notice called with every signal. It must not block.
func (db *DB) Subscribe(notice func(Topic)) {
	db.topics.mu.Lock()
	defer db.topics.mu.Unlock()
	db.topics.subscribers = append(db.topics.subscribers, notice)
}

// Signal tells this process of news on a topic.
func (db *DB) Signal(topic Topic) {
	t := &db.topics
	t.mu.Lock()
	if news := t.waiting[topic]; news != nil {
		close(news)
		delete(t.waiting, topic)
	}
	subscribers := t.subscribers
	t.mu.Unlock()
	for _, notice := range subscribers {
		notice(topic)
	}
}

// Notify has every process get a signal on topic when the transaction commits.
func Notify(tx *Tx, topic Topic) { tx.Exec(`SELECT pg_notify('assent', $1)`, topic) }

func (t *topics) signalAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, news := range t.waiting {
		close(news)
	}
	clear(t.waiting)
}

// listen passes PostgreSQL's notifications on to the topics, and reconnects until ctx ends.
func (db *DB) listen(ctx context.Context) {
	const reconnectDelay = 250 * time.Millisecond
	for {
		if err := db.relayNotifications(ctx); !errors.Is(err, context.Canceled) {
			db.Log.DebugContext(ctx, "notifications interrupted", "error", classify(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectDelay):
		}
	}
}

func (db *DB) relayNotifications(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	db.stopListening.Store(&stop)
	conn, err := pgx.ConnectConfig(ctx, db.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `LISTEN assent`); err != nil {
		return err
	}
	db.topics.signalAll() // for whatever was sent while nobody listened
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			db.Reconnect() // the pools' connections have most likely died with this one
			return err
		}
		db.Signal(Topic(notification.Payload))
	}
}
