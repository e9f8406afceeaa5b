package gateway

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store/calls"
)

// Thousands of held calls lie on these functions' stacks, so large values are kept off them.

// progressInterval is how often a client hears of a held call.
const progressInterval = 5 * time.Second

// decideAndHold decides a call, and again whenever its state changes within gateway.hold. It returns
// only decisions made for this very request: a stored call may have been allowed for a twin.
func (x *exchange) decideAndHold(ctx context.Context) (*calls.Result, error) {
	until := time.Now().Add(x.settings.Hold)
	for serverReady := false; ; {
		// A server that cannot start must not use up the approval.
		result, err := x.decide(ctx, !serverReady)
		state := result.State
		switch {
		case err != nil:
			return result, err
		case state == schemas.CallWaiting && !result.Unapprovable && time.Now().Before(until):
			state = x.hold(ctx, result, until)
		case state != schemas.CallApproved:
			return result, nil
		}
		switch {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case state == schemas.CallWaiting:
			return result, nil
		case state == schemas.CallExpired, state == schemas.CallWithdrawn:
			return result, &notRunError{endDenied, textEnded(state)}
		case state == schemas.CallApproved:
			if err := x.server.pool.Prepare(ctx, x.caller.CredentialID); err != nil {
				x.Store.Log.WarnContext(ctx, "a server did not start", "server", x.server.name, "error", err)
				return result, &notRunError{endNotSent, textApproved}
			}
			serverReady = true
		}
		// An answer allows nothing by itself. The call is decided afresh, by the rights of this moment.
		if _, err := x.authenticate(ctx); err != nil {
			return result, err
		}
	}
}

// hold returns the state of a waiting call once that has changed, or the time is up, or the node stops.
func (x *exchange) hold(ctx context.Context, waiting *calls.Result, until time.Time) schemas.CallState {
	x.countHeld(1)
	defer x.countHeld(-1)
	ctx, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	defer context.AfterFunc(x.stopping, cancel)()
	if x.wantsProgress() {
		defer x.tellWaiting(waiting, until)()
	}
	state, err := calls.Await(ctx, x.Store.DB, waiting.ID)
	if err != nil {
		return schemas.CallWaiting // for all that is known; calling again finds out
	}
	return state
}

type heldCount struct {
	sync.Mutex
	calls int
	many  bool
}

func (g *gateway) countHeld(change int) {
	const few, many = 250, 500 // two marks, so that a count which hovers is no news
	heldCalls.Add(float64(change))
	held := &g.held
	held.Lock()
	defer held.Unlock()
	if held.calls += change; g.HoldsMany != nil && (held.many && held.calls <= few || !held.many && held.calls >= many) {
		held.many = !held.many
		g.HoldsMany(held.many)
	}
}

// tellWaiting counts the seconds up to zero, until stop. Progress must rise, and the server's own may
// start at zero. A timer spares each held call the stack of another goroutine.
func (x *exchange) tellWaiting(waiting *calls.Result, until time.Time) (stop func()) {
	message := textHeld(waiting.CallDecision, x.link(waiting))
	var (
		mu    sync.Mutex
		timer *time.Timer // nil once stopped
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(0, func() {
		mu.Lock()
		defer mu.Unlock()
		if left := time.Until(until); timer != nil && left > 0 {
			x.reply.progress(struct {
				Token    jsontext.Value `json:"progressToken"`
				Progress float64        `json:"progress"`
				Message  string         `json:"message"`
			}{x.request.Params.Meta.ProgressToken, -left.Seconds(), message})
			timer.Reset(progressInterval)
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}
