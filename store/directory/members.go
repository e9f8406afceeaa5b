package directory

import (
	"context"

	"example.com/assent/schemas"
)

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

// ManagerOf returns the app that manages a person or a group, or the zero ID.
func (snap *Snapshot) ManagerOf(id schemas.ID) schemas.ID {
	switch s := snap.subjects.get(id); {
	case s.principal != nil:
		return s.principal.ManagedBy
	case s.group != nil:
		return s.group.ManagedBy
	}
	return schemas.ID{}
}
