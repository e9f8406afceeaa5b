package provisioning

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Group is a group that an app has provisioned.
type Group struct {
	ID         schemas.ID   `json:"id"`
	Name       string       `json:"name"`
	ExternalID string       `json:"external_id"`
	CreatedAt  schemas.Time `json:"created_at"`
}

// ListGroups returns a page of groups, oldest first, and how many there are in all.
func ListGroups(ctx context.Context, tx *store.Tx, f Filter, page Page) ([]Group, int, error) {
	return list[Group](ctx, tx, `
		SELECT * FROM groups g
		WHERE managed_by = $3 AND ($4::uuid IS NULL OR id = $4) AND ($5 = '' OR external_id = $5) AND ($6 = '' OR lower(name) = lower($6))
			AND ($7::uuid IS NULL OR EXISTS (
				SELECT FROM memberships WHERE group_id = g.id AND user_id = $7 AND (expires_at IS NULL OR expires_at > $8)))`,
		page, f.App, f.ID, f.ExternalID, f.DisplayName, f.Member, tx.Now)
}

// CreateGroup adds an empty group that app manages.
func CreateGroup(ctx context.Context, c *directory.Change, app schemas.ID, name, externalID string) (schemas.ID, error) {
	id := directory.CreateGroup(c, name).ID
	c.Tx.Exec(`UPDATE groups SET managed_by = $2, external_id = nullif($3, '') WHERE id = $1`, id, app, externalID)
	return id, c.Apply(ctx)
}

// SaveGroup gives a group another name or external ID.
func SaveGroup(c *directory.Change, group Group) {
	// Rules read a group's name, so a new one is checked and announced like new memberships.
	if c.Dir.Group(group.ID).Name != group.Name {
		c.Tx.Exec(`UPDATE memberships SET group_id = group_id WHERE group_id = $1`, group.ID)
	}
	c.Tx.Exec(`UPDATE groups SET name = $2, external_id = nullif($3, '') WHERE id = $1`, group.ID, group.Name, group.ExternalID)
}

// Members returns those members of a group whom its app has provisioned. Others are not the app's to see or remove.
func Members(ctx context.Context, tx *store.Tx, group schemas.ID) ([]schemas.ID, error) {
	return store.All[schemas.ID](ctx, tx, `
		SELECT to_json(m.user_id) FROM memberships m JOIN groups g ON g.id = m.group_id
		JOIN provisioned_users u ON u.user_id = m.user_id AND u.app_id = g.managed_by
		WHERE g.id = $1 AND (m.expires_at IS NULL OR m.expires_at > $2) ORDER BY m.user_id`, group, tx.Now)
}

// Provisioned returns those of some people of whom app has a profile.
func Provisioned(ctx context.Context, tx *store.Tx, app schemas.ID, people []schemas.ID) ([]schemas.ID, error) {
	return store.All[schemas.ID](ctx, tx, `SELECT to_json(user_id) FROM provisioned_users WHERE app_id = $1 AND user_id = ANY ($2)`, app, people)
}
