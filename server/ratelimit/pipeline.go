package ratelimit

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// pipelined is a client that sends the scripts of simultaneous requests in one round trip. The
// library's own pipeliner ignores deadlines, and holds commands back for callers that may never come.
type pipelined struct {
	redis.UniversalClient
	sending sync.Mutex

	mu   sync.Mutex
	next *batch
}

type batch struct {
	redis.Pipeliner
	done chan struct{}
}

// EvalSha joins the next batch. The first to join sends it, so the earliest deadline applies.
func (p *pipelined) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	p.mu.Lock()
	first := p.next == nil
	if first {
		p.next = &batch{p.Pipeline(), make(chan struct{})}
	}
	joined, cmd := p.next, p.next.EvalSha(ctx, sha, keys, args...)
	p.mu.Unlock()
	if first {
		p.send(ctx)
	}
	<-joined.done
	return cmd
}

func (p *pipelined) send(ctx context.Context) {
	p.sending.Lock()
	defer p.sending.Unlock()
	p.mu.Lock()
	current := p.next
	p.next = nil
	p.mu.Unlock()
	defer close(current.done)
	_, _ = current.Exec(ctx) // each command has its own error
}
