package agent

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// ErrCancelled is the cause that ends a handler's context when its run is cancelled, or was ended by
// the server.
var ErrCancelled = errors.New("the run was cancelled")

// Run is one piece of work that a person was allowed to ask for. It is safe for concurrent use.
type Run struct {
	ID, ThreadID schemas.ID
	// Message set the agent to work. It is empty if a click did.
	Message schemas.Message

	loop *loop
	ctx  context.Context
	stop context.CancelCauseFunc
	// turn is held while a question is open, as a run waits for one at a time.
	turn    chan struct{}
	arrived chan struct{}
	// waiting is set from a question until an answer resumes the run.
	waiting atomic.Bool
	// reading is held while follow-ups are fetched, so that each is returned once.
	reading sync.Mutex
	// issuing guards callToken, which is asked for once, since a repeat replaces its secret.
	issuing   sync.Mutex
	callToken string

	mu      sync.Mutex
	token   string
	events  []event
	starter schemas.ID
	// followUps are the messages that came later, by sender, and served those of them that the handler has read.
	followUps map[schemas.ID][]schemas.ID
	served    []schemas.ID
	// unusedClicks have reached the run, but not resumed it.
	unusedClicks map[schemas.ID]bool
}

func newRun(ctx context.Context, l *loop, first event) *Run {
	r := &Run{ID: first.run, ThreadID: first.thread, loop: l, turn: make(chan struct{}, 1), arrived: make(chan struct{}, 1)}
	r.followUps, r.unusedClicks = map[schemas.ID][]schemas.ID{}, map[schemas.ID]bool{}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	return r
}

// Client returns a client whose calls carry the run's invocation token, and so have only the rights
// that the agent shares with the people whom the run serves.
func (r *Run) Client() *client.Client {
	return r.loop.Client.With(client.ActingFor(r.invocationToken()))
}

func (r *Run) invocationToken() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.token
}

// Reply posts Markdown to the run's thread.
func (r *Run) Reply(ctx context.Context, text string) error {
	_, err := r.post(ctx, func() schemas.MessageCreate { return schemas.MessageCreate{ContentMD: text} })
	return err
}

// FollowUps returns the messages that the run's starter has sent since the last call. They count as served
// by this run. Those that the handler never reads are served afterwards, in a new run. So are those of
// other people, since this run's tool calls have the starter's rights and approvals.
func (r *Run) FollowUps(ctx context.Context) (messages []schemas.Message, err error) {
	r.reading.Lock()
	defer r.reading.Unlock()
	r.mu.Lock()
	unread := r.followUps[r.starter][len(r.served):]
	r.mu.Unlock()
	for _, id := range unread {
		var message schemas.Message
		if message, err = r.message(ctx, id); err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.served = append(r.served, unread...)
	return messages, nil
}

// post stores a message once. It composes it anew for as long as no attempt can have stored it, so
// that a card which had to wait still gets its whole time.
func (r *Run) post(ctx context.Context, compose func() schemas.MessageCreate) (schemas.Message, error) {
	var message schemas.MessageCreate
	id, unsent := schemas.NewID(), true
	return fetch(ctx, r.loop, r.Client(), func(ctx context.Context, c *client.Client) (schemas.Message, error) {
		if unsent {
			message = compose()
			message.ClientMsgID = id
		}
		posted, err := c.CreateMessage(ctx, r.ThreadID, message)
		unsent = unsent && hadNoEffect(err)
		return posted, err
	})
}

func (r *Run) message(ctx context.Context, id schemas.ID) (schemas.Message, error) {
	return fetch(ctx, r.loop, r.Client(), func(ctx context.Context, c *client.Client) (schemas.Message, error) { return c.GetMessage(ctx, id) })
}

func (r *Run) stored(ctx context.Context) (schemas.Run, error) {
	return fetch(ctx, r.loop, r.loop.Client, func(ctx context.Context, c *client.Client) (schemas.Run, error) { return c.GetRun(ctx, r.ID) })
}

// receive never blocks, so that a busy handler holds up no other thread.
func (r *Run) receive(e event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.kind == schemas.EventRunCancelRequested {
		r.stop(ErrCancelled)
	}
	if by := e.claims.Subject; e.kind == schemas.EventAgentFollowup && !slices.Contains(r.followUps[by], e.claims.MessageID) {
		r.followUps[by] = append(r.followUps[by], e.claims.MessageID)
	}
	if e.kind == schemas.EventInteractionCreated {
		r.unusedClicks[e.claims.InteractionID] = true
	}
	r.events = append(r.events, e)
	select {
	case r.arrived <- struct{}{}:
	default:
	}
}

func (r *Run) take() (e event, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ok = len(r.events) > 0; ok {
		e, r.events = r.events[0], r.events[1:]
	}
	return e, ok
}

// newestInvocation returns the last of e and the invocations that came after it, whose token
// supersedes the others.
func (r *Run) newestInvocation(e event) event {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = slices.DeleteFunc(r.events, func(later event) bool {
		if later.kind == schemas.EventAgentInvocation {
			e = later
		}
		return later.kind == schemas.EventAgentInvocation
	})
	return e
}

func (r *Run) hasStarted() bool { return r.invocationToken() != "" }

func (r *Run) dropEvents() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = nil
}
