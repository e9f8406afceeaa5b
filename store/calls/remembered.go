package calls

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// remembered is a remembered approval with what is needed to decide it again.
type remembered struct {
	schemas.RememberedApproval
	StepUpMillis *int64 `json:"step_up_millis"`
}

// SubjectOf returns a remembered approval as the subject of a question.
func SubjectOf(r schemas.RememberedApproval) Subject {
	return Subject{Tool: r.Tool, RequesterID: r.RequesterID, AgentID: r.AgentID, ChannelID: r.ChannelID}
}

const selectRemembered = `SELECT to_json(r) FROM remembered_approvals r`

func (e *evaluation) queueRemembered() {
	scope := e.token.CallScope
	store.Each(e.auth.Tx, func(r remembered) { e.remembered = append(e.remembered, r) }, selectRemembered+`
		WHERE channel_id = $1 AND agent_id = $2 AND tool = $3 AND requester_id IS NOT DISTINCT FROM $4
			AND coalesce(token_id, $5) = $5 AND coalesce(expires_at, 'infinity') > $6`,
		scope.ChannelID, scope.AgentID, e.parsed.Tool.Name, e.token.requester(), e.token.ID, e.auth.Tx.Now)
}

// remember has an answer cover the tool's later calls, and the others that wait now.
func (e *evaluation) remember(c *Call, given answer) {
	tx := e.auth.Tx
	var token schemas.ID
	var expiresAt schemas.Time
	if given.Choice == schemas.CallSession {
		token, expiresAt = c.TokenID, e.expiryIn(tx.Settings.Calls.SessionMaxAge)
	}
	tx.Exec(`INSERT INTO remembered_approvals VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		schemas.NewID(), c.ID, given.Choice, c.Tool, c.RequesterID, c.AgentID, c.ChannelID, token, given.PersonID, given.StepUpMillis, expiresAt, tx.Now)
	e.remembered = append(e.remembered, remembered{schemas.RememberedApproval{ApproverID: given.PersonID, Choice: given.Choice}, given.StepUpMillis})
	reviewSoon(tx, `channel_id = $3 AND agent_id = $4 AND tool = $5`, c.ChannelID, c.AgentID, c.Tool)
}

// FindRemembered returns a remembered approval, or nil.
func FindRemembered(ctx context.Context, tx *store.Tx, id schemas.ID) (*schemas.RememberedApproval, error) {
	return store.One[*schemas.RememberedApproval](ctx, tx, selectRemembered+` WHERE id = $1`, id)
}

// ListRemembered lists the remembered approvals that have not expired and that reader might see, oldest first.
func ListRemembered(ctx context.Context, tx *store.Tx, dir *directory.View, reader directory.Caller, span store.Span[schemas.ID]) ([]schemas.RememberedApproval, error) {
	var where store.Where
	where.Add(true, `id > `, store.LowerBound(span.After))
	where.Add(true, `coalesce(expires_at, 'infinity') > `, tx.Now)
	narrow(&where, dir, reader)
	return store.List[schemas.RememberedApproval](ctx, tx, selectRemembered, where, `id`, span.Limit)
}

// Forget ends a remembered approval.
func Forget(tx *store.Tx, id schemas.ID) {
	tx.Exec(`DELETE FROM remembered_approvals WHERE id = $1`, id)
}
