package store

import (
	"cmp"
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// AuditSystem records something that the server or its operator did, which no rule decided.
func (tx *Tx) AuditSystem(action string, resource schemas.AuditResource, details schemas.AuditDetails) {
	tx.AuditAllowed(world.Question{Action: action}, engine.Decision{Allowed: true}, resource, details)
}

// AuditAllowed records an allowed use other than the one that [Tx.Authorize] decided.
func (tx *Tx) AuditAllowed(q world.Question, decision engine.Decision, resource schemas.AuditResource, details schemas.AuditDetails) {
	entry := tx.entry(q, decision)
	entry.Resource, entry.Details = resource, details
	tx.audit(entry)
}

func (tx *Tx) audit(e schemas.AuditEntry) {
	details, nonce, after := jsonOf(e.Details), schemas.NewID(), cmp.Or(tx.store.auditHead.Load(), &chainLink{})
	tx.exec(`
		INSERT INTO audit_entries (occurred_at, actor_id, action, resource_kind, resource_id, decision, deny_reason,
			count, policy_ids, policy_digest, correlation_id, details, nonce, after_seq, mac)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, coalesce($9::text[], '{}'), $10, $11, $12, $13, $14, $15)`,
		e.OccurredAt, e.ActorID, e.Action, e.Resource.Kind, e.Resource.ID, e.Decision, e.DenyReason,
		e.Count, e.PolicyIDs, e.PolicyDigest, e.CorrelationID, details, nonce, after.Seq, tx.store.keys.entryMAC(e, string(details), nonce, after.Link))
	tx.hasEntries = true
}

// CatchUpAudit writes the counts of the denial windows that have closed, and chains every entry
// that was committed before the call.
func (s *Store) CatchUpAudit(ctx context.Context) error {
	err := s.transact(ctx, s.upkeep, Origin{}, func(tx *Tx) error {
		tx.begin()
		closed, err := all[denialWindow](tx, `DELETE FROM denial_windows w WHERE closes_at <= $1 RETURNING to_json(w)`, tx.Now)
		tx.auditRepeats(closed)
		return err
	})
	if err != nil {
		return err
	}
	return s.chaining.wait(ctx)
}

// AuditFilter selects audit entries. Zero members select all.
type AuditFilter struct {
	Action     string
	Decision   schemas.AuditDecision
	ActorID    schemas.ID
	ResourceID schemas.ID
	Since      schemas.Time
}

const auditEntryRows = `SELECT *, json_build_object('kind', resource_kind, 'id', resource_id) AS resource FROM audit_entries`

// AuditEntries lists chained entries, newest first.
func (tx *Tx) AuditEntries(filter AuditFilter, span Span[int64]) ([]schemas.AuditEntry, error) {
	var where conditions
	where.add(true, `seq > `, 0)
	where.add(span.After != 0, `seq < `, span.After)
	where.add(filter.Action != "", `action = `, filter.Action)
	where.add(filter.Decision != "", `decision = `, filter.Decision)
	where.add(!filter.ActorID.IsZero(), `actor_id = `, filter.ActorID)
	where.add(!filter.ResourceID.IsZero(), `resource_id = `, filter.ResourceID)
	where.add(!filter.Since.IsZero(), `occurred_at >= `, filter.Since)
	return list[schemas.AuditEntry](tx, `SELECT to_json(e) FROM (`+auditEntryRows+`) e`, where, `seq DESC`, span.Limit)
}
