package directory

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/outbox"
)

const selectGrants = `
	SELECT to_json(g) FROM (
		SELECT *, json_build_object('kind', subject_kind, 'id', subject_id) AS subject,
			json_build_object('kind', target_kind, 'id', target_id) AS target
		FROM grants) g`

// FindGrant returns a grant, revoked or not, or nil.
func FindGrant(ctx context.Context, tx *store.Tx, id schemas.ID) (*schemas.Grant, error) {
	return store.One[*schemas.Grant](ctx, tx, selectGrants+` WHERE id = $1`, id)
}

// GrantFilter selects grants.
type GrantFilter struct {
	SubjectID  schemas.ID   // any, if zero
	TargetIDs  []schemas.ID // any, if nil
	OnInstance bool
	// Ended also selects those that are revoked or have expired.
	Ended bool
}

// ListGrants lists grants, oldest first.
func ListGrants(ctx context.Context, tx *store.Tx, filter GrantFilter, span store.Span[schemas.ID]) ([]schemas.Grant, error) {
	var where store.Where
	where.Add(true, `id > `, store.LowerBound(span.After))
	where.Add(!filter.SubjectID.IsZero(), `subject_id = `, filter.SubjectID)
	where.Add(filter.TargetIDs != nil, `target_id = ANY `, filter.TargetIDs)
	where.Add(filter.OnInstance, `target_kind = `, schemas.TargetInstance)
	where.Add(!filter.Ended, `revoked_at IS NULL AND coalesce(expires_at, 'infinity') > `, tx.Now)
	return store.List[schemas.Grant](ctx, tx, selectGrants, where, `id`, span.Limit)
}

// CreateGrant stores a grant.
func CreateGrant(c *Change, g schemas.Grant) {
	c.Tx.Exec(`
		INSERT INTO grants (id, subject_kind, subject_id, target_kind, target_id, level, capabilities, expires_at, reason, created_by, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, coalesce($7::text[], '{}'), $8, $9, $10, $11)`,
		g.ID, g.Subject.Kind, g.Subject.ID, g.Target.Kind, g.Target.ID, g.Level, g.Capabilities, g.ExpiresAt, g.Reason, g.CreatedBy, g.CreatedAt)
	outbox.Schedule(c.Tx, outbox.ExpireGrant, g.ID, g.ExpiresAt)
}

// RevokeGrant ends a grant, unless it was revoked before.
func RevokeGrant(ctx context.Context, c *Change, g *schemas.Grant, reason string) error {
	if !g.RevokedAt.IsZero() {
		return nil
	}
	if err := reportLapsed(ctx, c, g.Subject.ID); err != nil {
		return err
	}
	g.RevokedAt, g.RevokedBy, g.RevokeReason = c.Tx.Now, c.Tx.Actor.ID, reason
	c.Tx.Exec(`UPDATE grants SET revoked_at = $2, revoked_by = $3, revoke_reason = $4 WHERE id = $1`, g.ID, g.RevokedAt, g.RevokedBy, reason)
	return nil
}

// ExpireGrant reports a grant that has run out, once. It has been void since then anyway.
func ExpireGrant(ctx context.Context, c *Change, id schemas.ID) error {
	grant, err := store.One[*schemas.Grant](ctx, c.Tx, selectGrants+` WHERE id = $1 AND revoked_at IS NULL AND NOT expiry_reported`, id)
	switch {
	case err != nil:
		return err
	case grant != nil && !grant.ExpiresAt.Reached(c.Tx.Now):
		outbox.Reschedule(c.Tx, outbox.ExpireGrant, id, grant.ExpiresAt)
		return nil
	}
	outbox.Reschedule(c.Tx, outbox.ExpireGrant, id, schemas.Time{})
	if grant == nil {
		return nil
	}
	c.Tx.Exec(`UPDATE grants SET expiry_reported = true WHERE id = $1`, id)
	c.Audit("grant.expire", schemas.AuditResource{Kind: "grant", ID: id}, GrantDetails(*grant, ""))
	return nil
}

// GrantDetails is what the audit says of a grant.
func GrantDetails(g schemas.Grant, reason string) schemas.AuditDetails {
	return schemas.AuditDetails{
		GrantID: g.ID, SubjectID: g.Subject.ID, TargetID: g.Target.ID,
		Level: g.Level, Capabilities: g.Capabilities, ExpiresAt: g.ExpiresAt, Reason: reason,
	}
}

// GrantQuestion asks about a grant, which may be nil.
func GrantQuestion(grant *schemas.Grant) Question {
	if grant == nil {
		return Question{Place: Nowhere}
	}
	return Question{Place: grant.Target.ID, About: grant.Subject.ID, Grant: GrantOf(*grant)}
}
