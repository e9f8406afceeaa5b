package directory

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/outbox"
)

// CreateGroup adds an empty group.
func CreateGroup(c *Change, name string) schemas.Group {
	group := schemas.Group{ID: schemas.NewID(), Name: name, CreatedAt: c.Tx.Now}
	c.Tx.Exec(`INSERT INTO groups VALUES ($1, $2, $3)`, group.ID, name, c.Tx.Now)
	return group
}

// ListGroups lists groups, oldest first.
func ListGroups(ctx context.Context, tx *store.Tx, span store.Span[schemas.ID]) ([]schemas.Group, error) {
	return store.All[schemas.Group](ctx, tx, `SELECT to_json(g) FROM groups g WHERE id > $1 ORDER BY id LIMIT $2`, store.LowerBound(span.After), span.Limit)
}

// DeleteGroup removes a group with its memberships, and revokes its grants.
func DeleteGroup(ctx context.Context, c *Change, id schemas.ID) error {
	if err := reportLapsed(ctx, c, id); err != nil {
		return err
	}
	c.Tx.Exec(`
		UPDATE grants SET revoked_at = $2, revoked_by = $3, revoke_reason = 'The group was deleted.'
		WHERE subject_id = $1 AND revoked_at IS NULL`, id, c.Tx.Now, c.Tx.Actor.ID)
	c.Tx.Exec(`DELETE FROM groups WHERE id = $1`, id)
	return nil
}

// PutMember makes a person a member until in.ExpiresAt, and reports whether they were none before.
func PutMember(ctx context.Context, c *Change, group schemas.ID, in schemas.MembershipCreate) (membership schemas.Membership, added bool, err error) {
	if err := reportLapsed(ctx, c, group); err != nil {
		return membership, false, err
	}
	id := schemas.NewID()
	c.Tx.Exec(`
		INSERT INTO memberships AS m VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (group_id, user_id) DO UPDATE SET expires_at = $4 WHERE m.expires_at IS DISTINCT FROM $4`,
		id, group, in.UserID, in.ExpiresAt, c.Tx.Now)
	membership, err = store.One[schemas.Membership](ctx, c.Tx, `SELECT to_json(m) FROM memberships m WHERE group_id = $1 AND user_id = $2`, group, in.UserID)
	if err != nil {
		return membership, false, err
	}
	outbox.Reschedule(c.Tx, outbox.ExpireMembership, membership.ID, in.ExpiresAt)
	return membership, membership.ID == id, nil
}

// ChangeMembers adds people to a group for good, and removes others, in a few statements however many they are.
func ChangeMembers(ctx context.Context, c *Change, group schemas.ID, add, remove []schemas.ID) error {
	if err := reportLapsed(ctx, c, group); err != nil {
		return err
	}
	ids := make([]schemas.ID, len(add))
	for i := range ids {
		ids[i] = schemas.NewID()
	}
	c.Tx.Exec(`DELETE FROM memberships WHERE group_id = $1 AND user_id = ANY ($2)`, group, remove)
	c.Tx.Exec(`
		INSERT INTO memberships (id, user_id, group_id, created_at) SELECT *, $3, $4 FROM unnest($1::uuid[], $2::uuid[])
		ON CONFLICT (group_id, user_id) DO UPDATE SET expires_at = NULL`, ids, add, group, c.Tx.Now)
	return nil
}

// ListMembers lists a group's valid memberships, in the order of the people's IDs.
func ListMembers(ctx context.Context, tx *store.Tx, group schemas.ID, span store.Span[schemas.ID]) ([]schemas.Membership, error) {
	return store.All[schemas.Membership](ctx, tx, `
		SELECT to_json(m) FROM memberships m
		WHERE group_id = $1 AND user_id > $2 AND (expires_at IS NULL OR expires_at > $3) ORDER BY user_id LIMIT $4`,
		group, store.LowerBound(span.After), tx.Now, span.Limit)
}

// ExpireMembership reports a membership that has run out, once. It has been void since then anyway.
func ExpireMembership(ctx context.Context, c *Change, id schemas.ID) error {
	gone, err := store.One[*schemas.Membership](ctx, c.Tx, `DELETE FROM memberships m WHERE id = $1 AND expires_at <= $2 RETURNING to_json(m)`, id, c.Tx.Now)
	if err != nil {
		return err
	}
	if gone == nil {
		expiresAt, err := store.One[schemas.Time](ctx, c.Tx, `SELECT to_json(expires_at) FROM memberships WHERE id = $1 AND expires_at IS NOT NULL`, id)
		outbox.Reschedule(c.Tx, outbox.ExpireMembership, id, expiresAt)
		return err
	}
	outbox.Reschedule(c.Tx, outbox.ExpireMembership, id, schemas.Time{})
	c.Audit("group.member.expire", schemas.AuditResource{Kind: "group", ID: gone.GroupID},
		schemas.AuditDetails{GroupID: gone.GroupID, UserID: gone.UserID, ExpiresAt: gone.ExpiresAt})
	return nil
}

// reportLapsed does the late jobs of a subject's grants and, for a group, its memberships. A change
// that removes one of them calls it first, or its expiry would never be reported.
func reportLapsed(ctx context.Context, c *Change, subject schemas.ID) error {
	jobs, err := store.All[outbox.Job](ctx, c.Tx, `
		SELECT to_json(j) FROM jobs j WHERE run_at <= $2 AND (kind, subject_id) IN (
			SELECT $3::text, id FROM grants WHERE subject_id = $1 UNION ALL SELECT $4::text, id FROM memberships WHERE group_id = $1)`,
		subject, c.Tx.Now, outbox.ExpireGrant, outbox.ExpireMembership)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		expire := ExpireGrant
		if job.Kind == outbox.ExpireMembership {
			expire = ExpireMembership
		}
		// Each is applied by itself, since one change can tell a person of only one cause.
		if err := expire(ctx, c, job.SubjectID); err != nil {
			return err
		}
		if err := c.Apply(ctx); err != nil {
			return err
		}
	}
	return nil
}
