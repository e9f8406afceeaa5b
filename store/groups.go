package store

import "example.com/assent/schemas"

// CreateGroup adds an empty group.
func (tx *Tx) CreateGroup(name string) (schemas.Group, error) {
	group := schemas.Group{ID: schemas.NewID(), Name: name, CreatedAt: tx.Now}
	tx.exec(`INSERT INTO groups VALUES ($1, $2, $3)`, group.ID, name, tx.Now)
	return group, tx.settle()
}

// Groups lists groups, oldest first.
func (tx *Tx) Groups(span Span[schemas.ID]) ([]schemas.Group, error) {
	return all[schemas.Group](tx, `SELECT to_json(g) FROM groups g WHERE id > $1 ORDER BY id LIMIT $2`, lowerBound(span.After), span.Limit)
}

// DeleteGroup removes a group with its memberships, and revokes its grants.
func (tx *Tx) DeleteGroup(id schemas.ID) error {
	if err := tx.reportLapsed(id); err != nil {
		return err
	}
	tx.exec(`
		UPDATE grants SET revoked_at = $2, revoked_by = $3, revoke_reason = 'The group was deleted.'
		WHERE subject_id = $1 AND revoked_at IS NULL`, id, tx.Now, tx.ActorID)
	tx.exec(`DELETE FROM groups WHERE id = $1`, id)
	return tx.settle()
}

// PutMember makes a person a member until in.ExpiresAt, and reports whether they were none before.
func (tx *Tx) PutMember(group schemas.ID, in schemas.MembershipCreate) (membership schemas.Membership, added bool, err error) {
	if err := tx.reportLapsed(group); err != nil {
		return membership, false, err
	}
	id := schemas.NewID()
	tx.exec(`
		INSERT INTO memberships AS m VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (group_id, user_id) DO UPDATE SET expires_at = $4 WHERE m.expires_at IS DISTINCT FROM $4`,
		id, group, in.UserID, in.ExpiresAt, tx.Now)
	membership, err = one[schemas.Membership](tx, `SELECT to_json(m) FROM memberships m WHERE group_id = $1 AND user_id = $2`, group, in.UserID)
	if err != nil {
		return membership, false, err
	}
	tx.reschedule(ExpireMembership, membership.ID, in.ExpiresAt)
	return membership, membership.ID == id, tx.settle()
}

// Members lists a group's valid memberships, in the order of the people's IDs.
func (tx *Tx) Members(group schemas.ID, span Span[schemas.ID]) ([]schemas.Membership, error) {
	return all[schemas.Membership](tx, `
		SELECT to_json(m) FROM memberships m
		WHERE group_id = $1 AND user_id > $2 AND (expires_at IS NULL OR expires_at > $3) ORDER BY user_id LIMIT $4`,
		group, lowerBound(span.After), tx.Now, span.Limit)
}

// RemoveMember ends a membership, if there is one.
func (tx *Tx) RemoveMember(group, user schemas.ID) error {
	if err := tx.reportLapsed(group); err != nil {
		return err
	}
	tx.exec(`DELETE FROM memberships WHERE group_id = $1 AND user_id = $2`, group, user)
	return tx.settle()
}

// ExpireMembership reports a membership that has run out, once. It has been void since then anyway.
func (tx *Tx) ExpireMembership(id schemas.ID) error {
	gone, err := one[*schemas.Membership](tx, `DELETE FROM memberships m WHERE id = $1 AND expires_at <= $2 RETURNING to_json(m)`, id, tx.Now)
	if err != nil {
		return err
	}
	if gone == nil {
		expiresAt, err := one[schemas.Time](tx, `SELECT to_json(expires_at) FROM memberships WHERE id = $1 AND expires_at IS NOT NULL`, id)
		tx.reschedule(ExpireMembership, id, expiresAt)
		return err
	}
	tx.reschedule(ExpireMembership, id, schemas.Time{})
	tx.AuditSystem("group.member.expire", schemas.AuditResource{Kind: "group", ID: gone.GroupID},
		schemas.AuditDetails{GroupID: gone.GroupID, UserID: gone.UserID, ExpiresAt: gone.ExpiresAt})
	return tx.settle()
}
