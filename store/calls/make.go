package calls

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// The reasons that no rule gives.
const (
	ReasonDeniedByPerson = "denied_by_person"
	reasonTooManyWaiting = "too_many_waiting"
	reasonTooMuchStored  = "too_much_stored"
	reasonTokenEnded     = "token_ended"
	reasonToolChanged    = "tool_changed"
	reasonUnanswered     = "unanswered"
	reasonUnused         = "approval_unused"
)

// Input is a call as its caller makes it.
type Input struct {
	Tool      string
	Arguments []byte
	Note      string
	// Forwarded says that the caller sends an allowed call on itself. The outcome is then stored as
	// unknown until [Report], so that it is right even if the process dies.
	Forwarded bool
	// KeepApproval leaves an approved call as it is, for a caller that is not yet ready to run it.
	KeepApproval bool
	// Admit may refuse a call before it uses the database, as a rate limit does.
	Admit func() error
	Quota *Quota
}

// Result is what came of a call.
type Result struct {
	schemas.CallDecision
	// Arguments is the canonical form of what the rules saw. It is what a gateway sends on.
	Arguments jsontext.Value

	released  *Call
	approvers []schemas.ID
}

// Make decides a call. The same call again joins the one that waits, and once that is approved is
// allowed once. The result holds only if the transaction commits.
func Make(ctx context.Context, auth *authz.Authorizer, token Token, in Input) (Result, error) {
	e := newEvaluation(auth, token, in.Tool, in.Arguments)
	var unattended engine.Decision
	if len(e.parsed.Totals) == 0 {
		if unattended = e.decide(engine.Approvals{}); unattended.Allowed && !unattended.Audit {
			e.enforce(engine.Approvals{}, unattended)
			return e.result(schemas.CallAllowed), nil
		}
	}
	if err := in.Admit(); err != nil {
		return Result{}, err
	}
	if unattended.Allowed {
		e.enforce(engine.Approvals{}, unattended)
		return e.release(ctx, e.newCall(in.Note), approvals{}, unattended, in)
	}
	for {
		rules := auth.Dir.Rules.Digest()
		earlier, err := e.lock(ctx)
		if err != nil {
			return Result{}, err
		}
		if auth.Dir.Rules.Digest() == rules {
			return e.conclude(ctx, earlier, in)
		}
		// The rules changed during the wait for the locks. They cannot change again now, so one retry is enough.
		e = newEvaluation(auth, token, in.Tool, in.Arguments)
	}
}

// lock has repeats of the call, and calls that share a total with it, take turns. It returns the same
// call if that is still open, or if a person's denial of it still holds.
func (e *evaluation) lock(ctx context.Context) (earlier *Call, err error) {
	tx := e.auth.Tx
	const same = ` WHERE token_id = $1 AND digest = $2`
	directory.Hold(tx)
	lockKey(tx, "call "+e.token.ID.String()+e.parsed.Digest)
	tx.Exec(`SELECT FROM calls`+same+` AND ended_at IS NULL FOR NO KEY UPDATE`, e.token.ID, e.parsed.Digest)
	store.Each(tx, func(c *Call) { earlier = c },
		selectCalls+same+` AND (ended_at IS NULL OR state = 'denied' AND expires_at > $3)`, e.token.ID, e.parsed.Digest, tx.Now)
	e.lockTotals()
	e.queueFacts()
	// Sync notices a token that was revoked during the wait, but not the end of its run.
	run := e.token.CallScope.RunID
	live := run.IsZero()
	if !live {
		store.Each(tx, func(*schemas.Thread) { live = true }, selectThreadOfLiveRun, run)
	}
	if err = e.auth.Dir.Sync(ctx, tx); err == nil && !live {
		err = denyEndedToken(e.auth, e.token.PrincipalID)
	}
	return earlier, err
}

func lockKey(tx *store.Tx, key string) {
	tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, key)
}

func (e *evaluation) conclude(ctx context.Context, c *Call, in Input) (Result, error) {
	if c != nil && c.State == schemas.CallDenied {
		return e.deny(ctx, c, engine.Decision{Reason: ReasonDeniedByPerson})
	}
	if c == nil || e.endIfOutdated(c) {
		c = e.newCall(in.Note)
	}
	if in.KeepApproval && c.State == schemas.CallApproved {
		result := e.result(schemas.CallApproved)
		result.ID = c.ID
		return result, nil
	}
	a := e.standing(c)
	decision := e.decide(a.Approvals)
	e.enforce(a.Approvals, decision)
	switch {
	case decision.Allowed:
		return e.release(ctx, c, a, decision, in)
	case !decision.Waiting():
		return e.deny(ctx, c, decision)
	case c.ID.IsZero():
		return e.hold(ctx, c, a, decision, in.Quota)
	}
	e.keepWaiting(c, a, decision)
	return e.waiting(c), nil
}

func (e *evaluation) result(state schemas.CallState) Result {
	return Result{CallDecision: schemas.CallDecision{State: state, Digest: e.parsed.Digest}, Arguments: e.parsed.Arguments}
}

// release allows a call, and first stores it if it waited, counts toward a total or is to be audited.
func (e *evaluation) release(ctx context.Context, c *Call, a approvals, decision engine.Decision, in Input) (Result, error) {
	tx, dir, result := e.auth.Tx, e.auth.Dir, e.result(schemas.CallAllowed)
	if c.ID.IsZero() && !e.countsTowardTotals() && !decision.Audit {
		return result, nil
	}
	if c.ID.IsZero() && !e.hasRoom(c, in.Quota) {
		return e.deny(ctx, c, engine.Decision{Reason: reasonTooMuchStored})
	}
	e.addToTotals()
	if in.Forwarded {
		c.Outcome = schemas.CallUnknown
	}
	if c.ID.IsZero() {
		c.ID, c.State, c.EndedAt = schemas.NewID(), schemas.CallAllowed, tx.Now
		insert(tx, c)
		announce(tx, dir, c, schemas.EventCallAllowed)
	} else {
		end(tx, dir, c, schemas.CallAllowed, "")
	}
	result.ID, result.released, result.approvers = c.ID, c, schemas.SortIDs(slices.Concat(a.people, a.rememberedBy))
	details := c.AuditDetails()
	details.ApproverIDs = result.approvers
	e.auth.AuditAllowed(e.auditQuestion(), decision, schemas.AuditResource{Kind: Kind, ID: c.ID}, details)
	return result, nil
}

func (e *evaluation) deny(ctx context.Context, c *Call, decision engine.Decision) (Result, error) {
	if !c.ID.IsZero() && c.open() {
		end(e.auth.Tx, e.auth.Dir, c, schemas.CallDenied, decision.Reason)
	}
	result := e.result(schemas.CallDenied)
	result.ID, result.Reason, result.Detail = c.ID, decision.Reason, e.auth.Dir.Rules.Doc(decision)
	if invalid := e.parsed.Invalid; invalid != nil {
		result.Pointer, result.Detail = invalid.Pointer, invalid.Detail
	}
	for _, given := range c.Given {
		if given.Choice == schemas.CallDeny {
			result.Comment = given.Comment
		}
	}
	return result, e.auditDenial(ctx, c, decision)
}

// hold stores a new call that must wait, unless its token has too many of those.
func (e *evaluation) hold(ctx context.Context, c *Call, a approvals, decision engine.Decision, quota *Quota) (Result, error) {
	tx := e.auth.Tx
	e.noteWait(c, a, decision)
	lockKey(tx, "waiting calls "+c.TokenID.String())
	waiting, err := store.One[int](ctx, tx,
		`SELECT to_json(count(*)) FROM calls WHERE token_id = $1 AND ended_at IS NULL AND state = 'waiting' AND expires_at > $2`, c.TokenID, tx.Now)
	if err != nil {
		return Result{}, err
	}
	if waiting >= tx.Settings.Calls.MaxWaiting {
		return e.deny(ctx, c, engine.Decision{Reason: reasonTooManyWaiting})
	}
	if !e.hasRoom(c, quota) {
		return e.deny(ctx, c, engine.Decision{Reason: reasonTooMuchStored})
	}
	c.ID, c.State, c.ExpiresAt = schemas.NewID(), schemas.CallWaiting, e.expiryIn(tx.Settings.Calls.MaxWait)
	insert(tx, c)
	outbox.Schedule(tx, outbox.ReviewCall, c.ID, c.ExpiresAt)
	announce(tx, e.auth.Dir, c, schemas.EventCallWaiting)
	return e.waiting(c), nil
}

// expiryIn shows people no more time than the call's token has.
func (e *evaluation) expiryIn(d time.Duration) schemas.Time {
	at := e.auth.Tx.Now.Plus(d)
	if e.token.ExpiresAt.Reached(at) {
		return e.token.ExpiresAt
	}
	return at
}

func (e *evaluation) waiting(c *Call) Result {
	result := e.result(schemas.CallWaiting)
	result.ID, result.Reason, result.Needs, result.Unapprovable, result.ExpiresAt = c.ID, c.Reason, c.Needs, c.Unapprovable, c.ExpiresAt
	return result
}
