// Package calls holds tool calls until the rules and the right people allow them. REST, the gateway,
// the hook and the command line all end in [Make].
package calls

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/outbox"
)

// Call is a stored call, with what only the server knows of it.
type Call struct {
	schemas.Call
	Thread *schemas.Thread `json:"thread"`
	// RunOver says that the call's run has ended, or was asked to.
	RunOver bool `json:"run_over"`
	// Rememberable says that a remembered approval alone would let the call through.
	Rememberable bool     `json:"rememberable"`
	Given        []answer `json:"given"`
}

// UnmarshalJSON reads a row, in which absent arguments are null.
func (c *Call) UnmarshalJSON(row []byte) error {
	type plain Call
	err := json.Unmarshal(row, (*plain)(c))
	for _, arguments := range []*jsontext.Value{&c.Arguments, &c.EffectiveArguments} {
		if arguments.Kind() == 'n' {
			*arguments = nil
		}
	}
	return err
}

const selectCalls = `
	SELECT to_json(c) FROM (
		SELECT *, (SELECT t FROM threads t WHERE t.id = thread_id) AS thread,
			EXISTS (SELECT FROM runs r WHERE r.id = run_id AND (r.ended_at IS NOT NULL OR r.cancel_requested_at IS NOT NULL)) AS run_over,
			array(SELECT a FROM call_answers a WHERE a.call_id = calls.id ORDER BY created_at) AS given
		FROM calls) c`

// Find returns a call, or nil.
func Find(ctx context.Context, tx *store.Tx, id schemas.ID) (*Call, error) {
	return store.One[*Call](ctx, tx, selectCalls+` WHERE id = $1`, id)
}

// Lock returns a call in order to change it, or nil. The directory is held until the commit, so that
// what is decided about the call still holds then.
func Lock(ctx context.Context, tx *store.Tx, dir *directory.View, id schemas.ID) (call *Call, err error) {
	directory.Hold(tx)
	// A statement of its own, so that the read sees the answers that committed during the wait.
	tx.Exec(`SELECT FROM calls WHERE id = $1 FOR NO KEY UPDATE`, id)
	store.Each(tx, func(c *Call) { call = c }, selectCalls+` WHERE id = $1`, id)
	err = dir.Sync(ctx, tx)
	return call, err
}

// URL returns the link to a call in the console.
func URL(base string, id schemas.ID) string {
	return strings.TrimRight(base, "/") + "/console/calls/" + id.String()
}

func (c *Call) open() bool { return c.EndedAt.IsZero() }

// StateAt returns the call's state without waiting for a worker to note its expiry.
func (c *Call) StateAt(now schemas.Time) schemas.CallState {
	if c.open() && c.ExpiresAt.Reached(now) {
		return schemas.CallExpired
	}
	return c.State
}

var table = store.NewTable("calls", `id, token_id, requester_id, agent_id, channel_id, thread_id, run_id, tool, description, digest, arguments,
	effective_arguments, note, state, reason, needs, rememberable, unapprovable, outcome, created_at, expires_at, ended_at`)

func insert(tx *store.Tx, c *Call) {
	outcome := zeronull.Text(c.Outcome)
	tx.Insert(table,
		c.ID, c.TokenID, c.RequesterID, c.AgentID, c.ChannelID, c.ThreadID, c.RunID, c.Tool, c.Description, c.Digest, []byte(c.Arguments),
		[]byte(c.EffectiveArguments), c.Note, c.State, c.Reason, store.JSON(c.Needs), c.Rememberable, c.Unapprovable, outcome,
		c.CreatedAt, c.ExpiresAt, c.EndedAt)
}

func update(tx *store.Tx, c *Call) {
	tx.Exec(`
		UPDATE calls SET state = $2, reason = $3, needs = $4, rememberable = $5, unapprovable = $6, outcome = nullif($7, ''),
			expires_at = $8, ended_at = $9
		WHERE id = $1`, c.ID, c.State, c.Reason, store.JSON(c.Needs), c.Rememberable, c.Unapprovable, c.Outcome, c.ExpiresAt, c.EndedAt)
}

// move saves a call that was open in a new state, and tells whoever waits for it.
func move(tx *store.Tx, dir *directory.View, c *Call, state schemas.CallState) {
	c.State = state
	update(tx, c)
	outbox.Reschedule(tx, outbox.ReviewCall, c.ID, c.reviewAt())
	announce(tx, dir, c, schemas.EventType("call."+state))
	store.Notify(tx, Topic(c.ID))
}

// end moves a call to a final state. A person's denial holds for repeats of the call until ExpiresAt.
func end(tx *store.Tx, dir *directory.View, c *Call, state schemas.CallState, reason string) {
	c.Reason, c.Needs, c.Unapprovable, c.ExpiresAt, c.EndedAt = reason, nil, false, schemas.Time{}, tx.Now
	if slices.ContainsFunc(c.Given, func(given answer) bool { return given.Choice == schemas.CallDeny }) {
		c.ExpiresAt = tx.Now.Plus(tx.Settings.Calls.DenialTTL)
	}
	move(tx, dir, c, state)
}

func (c *Call) reviewAt() schemas.Time {
	if c.open() {
		return c.ExpiresAt
	}
	return schemas.Time{}
}

// announce publishes an event, which has no argument, note or comment.
func announce(tx *store.Tx, dir *directory.View, c *Call, kind schemas.EventType) {
	scope := dir.Scope(c.ChannelID)
	scope.ThreadID = c.ThreadID
	e := outbox.NewEvent(tx, scope, kind, schemas.EventResource{Kind: Kind, ID: c.ID}, store.JSON(schemas.CallPayload{
		CallID: c.ID, Tool: c.Tool, Digest: c.Digest, State: c.State, Reason: c.Reason,
		RequesterID: c.RequesterID, AgentID: c.AgentID, RunID: c.RunID,
	}))
	outbox.Publish(tx, e)
}

// Kind is what events and the audit call a call.
const Kind = "call"

// AuditDetails is what the audit says of a call.
func (c *Call) AuditDetails() schemas.AuditDetails {
	return schemas.AuditDetails{
		CallID: c.ID, Tool: c.Tool, CallDigest: c.Digest, UserID: c.RequesterID, AgentID: c.AgentID,
		ChannelID: c.ChannelID, ThreadID: c.ThreadID, RunID: c.RunID, TokenID: c.TokenID,
	}
}

// Withdraw takes back a call that has not been released.
func Withdraw(tx *store.Tx, dir *directory.View, c *Call) error {
	switch c.StateAt(tx.Now) {
	case schemas.CallWithdrawn:
	case schemas.CallWaiting, schemas.CallApproved:
		end(tx, dir, c, schemas.CallWithdrawn, "")
	default:
		return store.BadTransition.Refuse("", "the call has ended")
	}
	return nil
}
