package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"

	"example.com/assent/server/gateway/wire"
)

const (
	cancelChannel  = "assent:gateway:cancel"
	publishTimeout = time.Second
)

var errCancelled = errors.New("the client cancelled the call")

// requestKey names a request of this client, and of no other.
func (x *exchange) requestKey(id jsontext.Value) string {
	key := append(make([]byte, 0, 128), x.caller.CredentialID[:]...)
	key = append(append(key, x.server.name...), '\n')
	key = append(append(key, x.http.Header.Get(wire.SessionHeader)...), '\n')
	sum := sha256.Sum256(append(key, id...))
	return string(sum[:])
}

// cancellations lets a notification end a call. A legacy client cancels so, and keeps the call's
// connection open. The notification may reach any node, so Redis carries it to the others.
type cancellations struct {
	redis *redis.Client

	mu    sync.Mutex
	calls map[string][]*context.CancelCauseFunc
}

func newCancellations(rdb *redis.Client) *cancellations {
	return &cancellations{redis: rdb, calls: map[string][]*context.CancelCauseFunc{}}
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishTimeout)
	defer cancel()
	return c.redis.Publish(ctx, cancelChannel, key).Err()
}

func (c *cancellations) cancelHere(key string) (found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cancel := range c.calls[key] {
		(*cancel)(errCancelled)
	}
	return len(c.calls[key]) > 0
}

// listen takes the other nodes' cancellations until ctx ends. The library subscribes again after a loss.
func (c *cancellations) listen(ctx context.Context) {
	subscription := c.redis.Subscribe(ctx, cancelChannel)
	defer subscription.Close()
	for messages := subscription.Channel(); ; {
		select {
		case message := <-messages:
			c.cancelHere(message.Payload)
		case <-ctx.Done():
			return
		}
	}
}
