package store

import "example.com/assent/schemas"

const selectGrants = `
	SELECT to_json(g) FROM (
		SELECT *, json_build_object('kind', subject_kind, 'id', subject_id) AS subject,
			json_build_object('kind', target_kind, 'id', target_id) AS target
		FROM grants) g`

// Grant returns a grant, revoked or not, or nil.
func (tx *Tx) Grant(id schemas.ID) (*schemas.Grant, error) {
	return one[*schemas.Grant](tx, selectGrants+` WHERE id = $1`, id)
}

// GrantFilter selects grants.
type GrantFilter struct {
	SubjectID schemas.ID   // any, if zero
	TargetIDs []schemas.ID // any, if nil
	// Ended also selects those that are revoked or have expired.
	Ended bool
}

// Grants lists grants, oldest first.
func (tx *Tx) Grants(filter GrantFilter, span Span[schemas.ID]) ([]schemas.Grant, error) {
	var where conditions
	where.add(true, `id > `, lowerBound(span.After))
	where.add(!filter.SubjectID.IsZero(), `subject_id = `, filter.SubjectID)
	where.add(filter.TargetIDs != nil, `target_id = ANY `, filter.TargetIDs)
	where.add(!filter.Ended, `revoked_at IS NULL AND coalesce(expires_at, 'infinity') > `, tx.Now)
	return list[schemas.Grant](tx, selectGrants, where, `id`, span.Limit)
}

// CreateGrant stores a grant.
func (tx *Tx) CreateGrant(g schemas.Grant) error {
	tx.exec(`
		INSERT INTO grants (id, subject_kind, subject_id, target_kind, target_id, level, capabilities, expires_at, reason, created_by, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, coalesce($7::text[], '{}'), $8, $9, $10, $11)`,
		g.ID, g.Subject.Kind, g.Subject.ID, g.Target.Kind, g.Target.ID, g.Level, g.Capabilities, g.ExpiresAt, g.Reason, g.CreatedBy, g.CreatedAt)
	tx.schedule(ExpireGrant, g.ID, g.ExpiresAt)
	return tx.settle()
}

// RevokeGrant ends a grant, unless it was revoked before.
func (tx *Tx) RevokeGrant(g *schemas.Grant, reason string) error {
	if !g.RevokedAt.IsZero() {
		return nil
	}
	if err := tx.reportLapsed(g.Subject.ID); err != nil {
		return err
	}
	g.RevokedAt, g.RevokedBy, g.RevokeReason = tx.Now, tx.ActorID, reason
	tx.exec(`UPDATE grants SET revoked_at = $2, revoked_by = $3, revoke_reason = $4 WHERE id = $1`, g.ID, g.RevokedAt, g.RevokedBy, reason)
	return tx.settle()
}

// ExpireGrant reports a grant that has run out, once. It has been void since then anyway.
func (tx *Tx) ExpireGrant(id schemas.ID) error {
	grant, err := one[*schemas.Grant](tx, selectGrants+` WHERE id = $1 AND revoked_at IS NULL AND NOT expiry_reported`, id)
	switch {
	case err != nil:
		return err
	case grant != nil && !grant.ExpiresAt.Reached(tx.Now):
		tx.reschedule(ExpireGrant, id, grant.ExpiresAt)
		return nil
	}
	tx.reschedule(ExpireGrant, id, schemas.Time{})
	if grant == nil {
		return nil
	}
	tx.exec(`UPDATE grants SET expiry_reported = true WHERE id = $1`, id)
	tx.AuditSystem("grant.expire", schemas.AuditResource{Kind: "grant", ID: id}, GrantDetails(*grant, ""))
	return tx.settle()
}

// GrantDetails is what the audit says of a grant.
func GrantDetails(g schemas.Grant, reason string) schemas.AuditDetails {
	return schemas.AuditDetails{
		GrantID: g.ID, SubjectID: g.Subject.ID, TargetID: g.Target.ID,
		Level: g.Level, Capabilities: g.Capabilities, ExpiresAt: g.ExpiresAt, Reason: reason,
	}
}
