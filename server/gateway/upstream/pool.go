package upstream

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/server/gateway/wire"
)

// ErrBusy is the error when all sessions that a server may have are in use.
var ErrBusy = errors.New("all of its sessions are in use")

// Pool holds the sessions with one server: one for each owner, so that no caller sees another's
// state, or one for all if the server is shared. It opens them when they are needed.
type Pool struct {
	server  *Server
	options Options
	size    int
	idle    time.Duration

	ctx     context.Context // ends all sessions
	stop    context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	slots map[schemas.ID]*slot
}

type slot struct {
	owner schemas.ID
	// session and err are set when ready is closed.
	ready   chan struct{}
	session *session
	err     error

	users    int
	lastUsed time.Time
	// retired is closed when the slot has left the pool and has no users, which ends its session.
	retired chan struct{}
}

// NewPool returns a pool of at most size sessions, each of which ends once it has been idle so long.
func NewPool(server *Server, options Options, size int, idle time.Duration) *Pool {
	ctx, stop := context.WithCancel(context.Background())
	return &Pool{server: server, options: options, size: size, idle: idle, ctx: ctx, stop: stop, slots: map[schemas.ID]*slot{}}
}

// Call calls a tool in the owner's session. The caller closes the response.
func (p *Pool) Call(ctx context.Context, owner schemas.ID, call Call) (response *wire.Message, err error) {
	err = p.use(ctx, owner, func(s *session) (err error) {
		response, err = s.call(ctx, call)
		return err
	})
	return response, err
}

// Prepare opens the owner's session, so that a call need not wait for that.
func (p *Pool) Prepare(ctx context.Context, owner schemas.ID) error {
	return p.use(ctx, owner, func(*session) error { return nil })
}

// Tools returns the server's tools. It takes no owner's session, and leaves no other running.
func (p *Pool) Tools(ctx context.Context) (tools []jsontext.Value, err error) {
	if !p.server.Shared {
		return Tools(ctx, p.server, p.options)
	}
	err = p.use(ctx, schemas.ID{}, func(s *session) (err error) {
		tools, err = s.tools(ctx, p.options.StartTimeout)
		return err
	})
	return tools, err
}

// use runs task again in a new session if the server refused it for having forgotten the old one,
// as the protocol prescribes. Nothing else is ever sent twice.
func (p *Pool) use(ctx context.Context, owner schemas.ID, task func(*session) error) error {
	err := p.useOnce(ctx, owner, task)
	if errors.Is(err, errSessionGone) {
		return p.useOnce(ctx, owner, task)
	}
	return err
}

func (p *Pool) useOnce(ctx context.Context, owner schemas.ID, task func(*session) error) error {
	if p.server.Shared {
		owner = schemas.ID{}
	}
	s, err := p.acquire(owner)
	if err != nil {
		return notSent(err)
	}
	defer p.release(s)
	select {
	case <-s.ready:
	case <-ctx.Done():
		return notSent(context.Cause(ctx))
	}
	if s.err != nil {
		return notSent(s.err)
	}
	return task(s.session)
}

func (p *Pool) acquire(owner schemas.ID) (*slot, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.ctx.Err(); err != nil {
		return nil, err
	}
	s := p.slots[owner]
	if s != nil && s.broken() {
		p.remove(s)
		s = nil
	}
	if s == nil {
		if len(p.slots) >= p.size && !p.evict() {
			return nil, ErrBusy
		}
		s = &slot{owner: owner, ready: make(chan struct{}), retired: make(chan struct{})}
		p.slots[owner] = s
		p.running.Go(func() { p.run(s) })
	}
	s.users++
	return s, nil
}

func (s *slot) broken() bool {
	select {
	case <-s.ready:
		return s.err != nil || s.session.transport.ended()
	default:
		return false
	}
}

func (p *Pool) release(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.lastUsed = time.Now()
	if s.users--; p.slots[s.owner] != s && s.users == 0 {
		close(s.retired)
	} else if s.broken() {
		p.remove(s)
	}
}

// evict removes the session that has been unused the longest, if any is unused.
func (p *Pool) evict() bool {
	var oldest *slot
	for _, s := range p.slots {
		if s.users == 0 && (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) {
			oldest = s
		}
	}
	if oldest != nil {
		p.remove(oldest)
	}
	return oldest != nil
}

func (p *Pool) remove(s *slot) {
	if p.slots[s.owner] != s {
		return
	}
	if delete(p.slots, s.owner); s.users == 0 {
		close(s.retired)
	}
}

// run is the life of a slot's session.
func (p *Pool) run(s *slot) {
	ctx, cancel := context.WithCancel(p.ctx)
	defer cancel()
	go func() {
		defer cancel()
		p.awaitRetirement(ctx, s)
	}()
	s.session, s.err = open(ctx, p.server, p.options)
	close(s.ready)
	if <-ctx.Done(); s.err == nil {
		s.session.transport.close()
	}
}

func (p *Pool) awaitRetirement(ctx context.Context, s *slot) {
	for wait := p.idle; ; {
		select {
		case <-ctx.Done():
			return
		case <-s.retired:
			return
		case <-time.After(wait):
		}
		p.mu.Lock()
		if wait = p.idle - time.Since(s.lastUsed); s.users > 0 {
			wait = p.idle
		} else if wait <= 0 {
			p.remove(s)
		}
		p.mu.Unlock()
	}
}

// Len returns the number of sessions.
func (p *Pool) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.slots)
}

// Close ends all sessions, and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.running.Wait()
}
