// Package provisioning holds the people and groups that a company's identity provider manages, as
// its app has described them.
package provisioning

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// User is a person whom an app has provisioned.
type User struct {
	ID        schemas.ID   `json:"id"`
	Profile   Profile      `json:"profile"`
	CreatedAt schemas.Time `json:"created_at"`
}

// Profile is what is kept of a SCIM user, with SCIM's names. Providers compare it with what they
// sent, so it stays as it came.
type Profile struct {
	UserName    string  `json:"userName"`
	ExternalID  string  `json:"externalId,omitempty"`
	DisplayName string  `json:"displayName,omitempty"`
	Name        Name    `json:"name,omitzero"`
	Emails      []Email `json:"emails,omitempty"`
	// Active is what the app last said. An owner may have disabled the person all the same.
	Active bool `json:"active"`
}

// Name is a person's name in parts.
type Name struct {
	Formatted  string `json:"formatted,omitempty"`
	GivenName  string `json:"givenName,omitempty"`
	FamilyName string `json:"familyName,omitempty"`
}

// Email is one of a person's addresses.
type Email struct {
	Value   string `json:"value"`
	Type    string `json:"type,omitempty"`
	Primary bool   `json:"primary,omitzero"`
}

// ShownName returns the best name that the profile has.
func (p Profile) ShownName() string {
	trim := strings.TrimSpace
	return cmp.Or(trim(p.DisplayName), trim(p.Name.GivenName+" "+p.Name.FamilyName), trim(p.Name.Formatted), p.UserName)
}

// Address returns the primary e-mail address, or else the first.
func (p Profile) Address() (address string) {
	for _, email := range p.Emails {
		if email.Value != "" && (email.Primary || address == "") {
			address = email.Value
		}
	}
	return address
}

// Filter selects among the users or groups of an app. Its other members select all when zero.
type Filter struct {
	App, ID     schemas.ID
	ExternalID  string
	DisplayName string
	UserName    string     // of a user
	Member      schemas.ID // of a group
}

// Page is a part of a list, by position.
type Page struct{ Offset, Limit int }

// ListUsers returns a page of users, oldest first, and how many there are in all.
func ListUsers(ctx context.Context, tx *store.Tx, f Filter, page Page) ([]User, int, error) {
	return list[User](ctx, tx, `
		SELECT p.id, p.created_at, u.profile || jsonb_build_object('externalId', p.external_id) AS profile
		FROM provisioned_users u JOIN principals p ON p.id = u.user_id
		WHERE u.app_id = $3 AND ($4::uuid IS NULL OR p.id = $4) AND ($5 = '' OR p.external_id = $5)
			AND ($6 = '' OR lower(p.display_name) = lower($6)) AND ($7 = '' OR lower(u.profile ->> 'userName') = lower($7))`,
		page, f.App, f.ID, f.ExternalID, f.DisplayName, f.UserName)
}

// list runs a query whose parameters start at $3.
func list[T any](ctx context.Context, tx *store.Tx, query string, page Page, args ...any) ([]T, int, error) {
	store.PlanWithValues(tx) // which drops the filters that are not used
	found, err := store.One[struct {
		Total int `json:"total"`
		Items []T `json:"items"`
	}](ctx, tx, `
		WITH matches AS NOT MATERIALIZED (`+query+`)
		SELECT json_build_object('total', (SELECT count(*) FROM matches),
			'items', (SELECT json_agg(m ORDER BY id) FROM (SELECT * FROM matches ORDER BY id OFFSET $1 LIMIT $2) m))`,
		append([]any{page.Offset, page.Limit}, args...)...)
	return found.Items, found.Total, err
}

// CreateUser adds a person whom app manages. They have no profile before [SaveProfile].
func CreateUser(ctx context.Context, c *directory.Change, app schemas.ID, p Profile) (schemas.ID, error) {
	handle, err := freeHandle(ctx, c.Tx, p.UserName)
	if err != nil {
		return schemas.ID{}, err
	}
	id := directory.CreateUser(c, schemas.UserCreate{Handle: handle, DisplayName: p.ShownName(), ExternalID: p.ExternalID})
	c.Tx.Exec(`UPDATE principals SET managed_by = $2 WHERE id = $1`, id, app)
	return id, c.Apply(ctx)
}

var notInHandle = regexp.MustCompile(`[^a-z0-9._-]+`)

// freeHandle makes a handle of the part of a user name before the @, with a random end if that is taken.
func freeHandle(ctx context.Context, tx *store.Tx, userName string) (string, error) {
	const maxStem, randomPart = 55, 28
	local, _, _ := strings.Cut(strings.ToLower(userName), "@")
	stem := cmp.Or(strings.Trim(notInHandle.ReplaceAllString(local, "-"), "._-"), "user")
	stem = stem[:min(len(stem), maxStem)]
	taken, err := store.One[bool](ctx, tx, `SELECT to_json(true) FROM principals WHERE lower(handle) = $1`, stem)
	if taken {
		stem += "-" + schemas.NewID().String()[randomPart:]
	}
	return stem, err
}

// SaveProfile keeps a profile, and gives the person its name and address. Their handle stays, as rules may name it.
func SaveProfile(c *directory.Change, app, user schemas.ID, p Profile) {
	p.ExternalID = "" // the person's own is the only copy
	c.Tx.Exec(`
		INSERT INTO provisioned_users VALUES ($1, $2, $3)
		ON CONFLICT (user_id) DO UPDATE SET profile = $3`, user, app, store.JSON(p))
	directory.SetProfile(c, user, p.ShownName(), p.Address())
}

// Link gives a person another company identity, or none, and ends all that the old one may have made.
func Link(c *directory.Change, user schemas.ID, externalID string) {
	directory.RevokeIssued(c, user)
	c.Tx.Exec(`UPDATE principals SET external_id = nullif($2, ''), linked_by = NULL WHERE id = $1`, user, externalID)
}

// Forget drops a person's profile, company identity and provisioned groups. The person stays, as
// messages and the audit name them.
func Forget(c *directory.Change, user schemas.ID) {
	Link(c, user, "")
	c.Tx.Exec(`
		DELETE FROM memberships m USING groups g, provisioned_users u
		WHERE m.user_id = $1 AND u.user_id = $1 AND g.id = m.group_id AND g.managed_by = u.app_id`, user)
	c.Tx.Exec(`DELETE FROM provisioned_users WHERE user_id = $1`, user)
	c.Tx.Exec(`UPDATE principals SET email = NULL WHERE id = $1`, user)
}
