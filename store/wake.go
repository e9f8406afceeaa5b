package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/assent/schemas"
)

// Topic is something that a process can be woken for, whichever node committed it.
type Topic string

const (
	// Feed is the topic of newly numbered events.
	Feed Topic = "feed"
	// Webhooks is the topic of the deliveries to all agents that have a webhook.
	Webhooks Topic = "webhooks"
)

// Inbox returns the topic of an agent's deliveries.
func Inbox(agent schemas.ID) Topic { return Topic(agent.String()) }

// topics holds, for each topic that someone waits on, a channel that the next signal closes.
type topics struct {
	mu      sync.Mutex
	waiting map[Topic]chan struct{}
}

// Watch returns a channel that is closed when the topic next has news, or may have had some. Call
// it before looking, so that nothing falls between the look and the wait.
func (s *Store) Watch(topic Topic) <-chan struct{} {
	t := &s.topics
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

func (t *topics) signal(topic Topic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if news := t.waiting[topic]; news != nil {
		close(news)
		delete(t.waiting, topic)
	}
}

func (t *topics) signalAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, news := range t.waiting {
		close(news)
	}
	clear(t.waiting)
}

// listen passes PostgreSQL's notifications on to the topics, and reconnects until ctx ends.
func (s *Store) listen(ctx context.Context) {
	const reconnectDelay = 250 * time.Millisecond
	for {
		if err := s.relayNotifications(ctx); !isCancellation(err) {
			s.Log.DebugContext(ctx, "notifications interrupted", "error", classify(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectDelay):
		}
	}
}

func (s *Store) relayNotifications(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.stopListening.Store(&stop)
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `LISTEN assent`); err != nil {
		return err
	}
	s.topics.signalAll() // for whatever was sent while nobody listened
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			s.reconnect() // the pools' connections have most likely died with this one
			return err
		}
		s.topics.signal(Topic(notification.Payload))
		if id, err := schemas.ParseID(notification.Payload); err == nil {
			if agent := s.world.Load().Principal(id); agent == nil || agent.WebhookURL != "" {
				s.topics.signal(Webhooks)
			}
		}
	}
}
