package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/internal/batch"
	"example.com/assent/server/gateway/wire"
	"example.com/assent/store"
)

const cancelTopic = "cancel "

var errCancelled = errors.New("the client cancelled the call")

// requestKey names a request of this client, and of no other.
func (x *exchange) requestKey(id jsontext.Value) string {
	key := append(make([]byte, 0, 128), x.caller.CredentialID[:]...)
	key = append(append(key, x.server.name...), '\n')
	key = append(append(key, x.http.Header.Get(wire.SessionHeader)...), '\n')
	sum := sha256.Sum256(append(key, id...))
	return hex.EncodeToString(sum[:])
}

// cancellations lets a notification end a call. A legacy client cancels so, and keeps the call's
// connection open. The notification may reach any node, so PostgreSQL carries it to the others.
type cancellations struct {
	// announce uses one connection, however many cancellations an agent sends.
	announce *batch.Queue[string]

	mu    sync.Mutex
	calls map[string][]*context.CancelCauseFunc
}

func newCancellations(db *store.DB) *cancellations {
	c := &cancellations{calls: map[string][]*context.CancelCauseFunc{}}
	c.announce = batch.NewQueue(func(ctx context.Context, keys []string) error {
		return db.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
			for _, key := range keys {
				store.Notify(tx, store.Topic(cancelTopic+key))
			}
			return nil
		})
	}, nil)
	db.Go(c.announce.Serve)
	db.Subscribe(func(topic store.Topic) {
		if key, found := strings.CutPrefix(string(topic), cancelTopic); found {
			c.cancelHere(key)
		}
	})
	return c
}

// register returns a context that a cancellation of key ends.
func (c *cancellations) register(ctx context.Context, key string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[key] = append(c.calls[key], &cancel)
	return ctx, func() {
		cancel(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.calls[key] = slices.DeleteFunc(c.calls[key], func(f *context.CancelCauseFunc) bool { return f == &cancel }); len(c.calls[key]) == 0 {
			delete(c.calls, key)
		}
	}
}

func (c *cancellations) cancel(ctx context.Context, key string) error {
	if c.cancelHere(key) {
		return nil
	}
	return c.announce.Wait(ctx, key)
}

func (c *cancellations) cancelHere(key string) (found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.calls[key] {
		(*cancel)(errCancelled)
	}
	return len(c.calls[key]) > 0
}
