package calls

import (
	"bytes"
	"context"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// Review is the job of an open call. It ends the call if its time or its token is up, and otherwise
// decides it again, so that what people see and callers wait for follows the rules and the directory.
func Review(ctx context.Context, auth *authz.Authorizer, id schemas.ID) error {
	c, err := Lock(ctx, auth.Tx, auth.Dir, id)
	if err != nil {
		return err
	}
	if c == nil || !c.open() {
		outbox.Reschedule(auth.Tx, outbox.ReviewCall, id, schemas.Time{})
		return nil
	}
	outbox.Reschedule(auth.Tx, outbox.ReviewCall, id, c.ExpiresAt)
	e, err := reopen(ctx, auth, c)
	if e == nil || err != nil {
		return err
	}
	return e.review(ctx, c)
}

// reopen gathers today's facts for an open call. It returns nil if it ended the call instead.
func reopen(ctx context.Context, auth *authz.Authorizer, c *Call) (*evaluation, error) {
	if auth.Dir.RulesErr != nil {
		return nil, auth.Dir.RulesErr // a fault of the site must not end a call
	}
	token, live := c.token(auth.Dir)
	if !live && !c.ExpiresAt.Reached(auth.Tx.Now) {
		end(auth.Tx, auth.Dir, c, schemas.CallWithdrawn, reasonTokenEnded)
		return nil, nil
	}
	e := newEvaluation(auth, token, c.Tool, c.Arguments)
	if e.endIfOutdated(c) {
		return nil, nil
	}
	e.queueFacts()
	return e, auth.Tx.Flush(ctx)
}

// endIfOutdated ends an open call whose time is up, or whose tool no longer means what people were shown.
func (e *evaluation) endIfOutdated(c *Call) (ended bool) {
	var reason string
	switch expired := c.ExpiresAt.Reached(e.auth.Tx.Now); {
	case expired && c.State == schemas.CallApproved:
		reason = reasonUnused
	case expired:
		reason = reasonUnanswered
	case e.parsed.Invalid == nil && (e.parsed.Tool.Description != c.Description || !bytes.Equal(e.effectiveArguments(), c.EffectiveArguments)):
		reason = reasonToolChanged
	default:
		return false
	}
	end(e.auth.Tx, e.auth.Dir, c, schemas.CallExpired, reason)
	return true
}

// review moves an open call to the state that today's decision gives it. Only [Make] releases one.
func (e *evaluation) review(ctx context.Context, c *Call) error {
	a := e.standing(c)
	switch decision := e.decide(a.Approvals); {
	case decision.Waiting():
		e.keepWaiting(c, a, decision)
	case !decision.Allowed:
		_, err := e.deny(ctx, c, decision)
		return err
	case c.State == schemas.CallWaiting:
		c.Reason, c.Needs, c.Unapprovable, c.ExpiresAt = "", nil, false, e.approvalExpiry(c)
		move(e.auth.Tx, e.auth.Dir, c, schemas.CallApproved)
	}
	return nil
}

// approvalExpiry returns when an approved call expires, which is calls.approval_ttl from now. If a change of the
// rules or the directory approved it, and no answer, that is never later than its old expiry.
func (e *evaluation) approvalExpiry(c *Call) schemas.Time {
	at := e.expiryIn(e.auth.Tx.Settings.Calls.ApprovalTTL)
	answeredNow := slices.ContainsFunc(c.Given, func(given answer) bool { return given.CreatedAt == e.auth.Tx.Now })
	if !answeredNow && c.ExpiresAt.Reached(at) {
		return c.ExpiresAt
	}
	return at
}

// keepWaiting updates what a call still needs. One that was approved keeps that approval's short
// life, or an agent could stretch it by pushing a total over a threshold.
func (e *evaluation) keepWaiting(c *Call, a approvals, decision engine.Decision) {
	if changed := e.noteWait(c, a, decision); c.State != schemas.CallWaiting {
		move(e.auth.Tx, e.auth.Dir, c, schemas.CallWaiting)
	} else if changed {
		update(e.auth.Tx, c)
	}
}

// reviewSoon has the workers review the open calls that meet a condition. Its parameters start at $3.
func reviewSoon(tx *store.Tx, condition string, args ...any) {
	tx.Exec(`
		UPDATE jobs SET run_at = $2, relay_at = $2
		WHERE kind = $1 AND run_at > $2 AND subject_id IN (SELECT id FROM calls WHERE ended_at IS NULL AND (`+condition+`))`,
		append([]any{outbox.ReviewCall, tx.Now}, args...)...)
}

// FollowDirectory has the open calls that a change may touch reviewed, and forgets the remembered
// approvals of, and for, people who were disabled or got new credentials.
func FollowDirectory(_ context.Context, c *directory.Change, delta directory.Delta) error {
	principals, places, everywhere := delta.Principals(), delta.Places(), delta.Changed[directory.KindRules] != nil
	if len(principals) == 0 && len(places) == 0 && !everywhere {
		return nil
	}
	reviewSoon(c.Tx, `$5 OR unapprovable OR channel_id = ANY ($4) OR requester_id = ANY ($3) OR agent_id = ANY ($3)
		OR id IN (SELECT call_id FROM call_answers WHERE call_id = calls.id AND person_id = ANY ($3))`, principals, places, everywhere)
	c.Tx.Exec(`
		DELETE FROM remembered_approvals r USING principals p
		WHERE p.id = ANY ($1) AND p.id IN (r.approver_id, r.requester_id) AND greatest(p.disabled_at, p.reset_at) >= r.created_at`, delta.Changed[directory.KindPrincipal])
	return nil
}

// Topic is signalled when a call changes its state.
func Topic(id schemas.ID) store.Topic { return store.Topic("call " + id.String()) }

// Await returns a call's state once that is no longer waiting. It holds no connection meanwhile.
func Await(ctx context.Context, db *store.DB, id schemas.ID) (schemas.CallState, error) {
	for {
		news := db.Watch(Topic(id))
		state, expiresAt, err := readState(ctx, db, id)
		if err != nil || state != schemas.CallWaiting {
			db.Signal(Topic(id)) // no other signal may ever come and clear the topic
			return state, err
		}
		select {
		case <-news:
		case <-time.After(expiresAt.Sub(db.Clock())):
		case <-ctx.Done():
			return schemas.CallWaiting, ctx.Err()
		}
	}
}

// readState keeps a whole [Call] off the stack of each caller that waits.
func readState(ctx context.Context, db *store.DB, id schemas.ID) (schemas.CallState, schemas.Time, error) {
	var c Call
	err := db.Transact(ctx, store.Origin{}, func(tx *store.Tx) (err error) {
		c, err = store.One[Call](ctx, tx,
			`SELECT json_build_object('state', state, 'expires_at', expires_at, 'ended_at', ended_at) FROM calls WHERE id = $1`, id)
		return err
	})
	return c.StateAt(db.Now()), c.ExpiresAt, err
}
