package directory

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// PrincipalObject is a principal as the API shows it.
type PrincipalObject interface {
	schemas.User | schemas.Agent | schemas.App
}

const selectPrincipals = `SELECT to_json(p) FROM (SELECT *, owner_since IS NOT NULL AS owner FROM principals) p`

// ReadPrincipal returns an existing principal.
func ReadPrincipal[T PrincipalObject](ctx context.Context, tx *store.Tx, id schemas.ID) (T, error) {
	return store.One[T](ctx, tx, selectPrincipals+` WHERE id = $1`, id)
}

// PrincipalFilter selects principals of one kind. Its other members select all when zero.
type PrincipalFilter struct {
	Kind       schemas.PrincipalKind
	Handle     string
	ExternalID string
}

// ListPrincipals lists principals, oldest first.
func ListPrincipals[T PrincipalObject](ctx context.Context, tx *store.Tx, filter PrincipalFilter, span store.Span[schemas.ID]) ([]T, error) {
	var where store.Where
	where.Add(true, `kind = `, filter.Kind)
	where.Add(true, `id > `, store.LowerBound(span.After))
	where.Add(filter.Handle != "", `lower(handle) = lower`, filter.Handle)
	where.Add(filter.ExternalID != "", `external_id = `, filter.ExternalID)
	return store.List[T](ctx, tx, selectPrincipals, where, `id`, span.Limit)
}

// FindUser returns the ID of the person with that handle or external ID, or the zero ID.
func FindUser(ctx context.Context, tx *store.Tx, filter PrincipalFilter) (schemas.ID, error) {
	if filter.Handle == "" && filter.ExternalID == "" {
		return schemas.ID{}, nil
	}
	filter.Kind = schemas.PrincipalUser
	users, err := ListPrincipals[schemas.User](ctx, tx, filter, store.Span[schemas.ID]{Limit: 1})
	if len(users) == 0 {
		return schemas.ID{}, err
	}
	return users[0].ID, nil
}

// CreateUser adds a person, who cannot sign in before enrolling.
func CreateUser(c *Change, in schemas.UserCreate) schemas.ID {
	id := schemas.NewID()
	c.Tx.Exec(`
		INSERT INTO principals (id, kind, handle, display_name, email, external_id, created_at)
		VALUES ($1, 'user', $2, $3, nullif($4, ''), nullif($5, ''), $6)`, id, in.Handle, in.DisplayName, in.Email, in.ExternalID, c.Tx.Now)
	return id
}

// SetProfile replaces a person's name and e-mail address, which may be empty.
func SetProfile(c *Change, user schemas.ID, displayName, email string) {
	c.Tx.Exec(`UPDATE principals SET display_name = $2, email = nullif($3, '') WHERE id = $1`, user, displayName, email)
}

// CreateApp adds an app.
func CreateApp(c *Change, in schemas.AppCreate) schemas.ID {
	id := schemas.NewID()
	c.Tx.Exec(`
		INSERT INTO principals (id, kind, handle, display_name, scopes, created_at)
		VALUES ($1, 'app', $2, $3, coalesce($4::text[], '{}'), $5)`, id, in.Handle, in.DisplayName, in.Scopes, c.Tx.Now)
	return id
}

// SaveAgent adds an agent, or replaces what an owner configures of it.
func SaveAgent(c *Change, a schemas.Agent) {
	c.Tx.Exec(`
		INSERT INTO principals (id, kind, handle, display_name, billing_mode, credential_holder_id, tool_class, labels, operator_config, created_at)
		VALUES ($1, 'agent', $2, $3, $4, $5, $6, coalesce($7::text[], '{}'), $8, $9)
		ON CONFLICT (id) DO UPDATE SET handle = $2, display_name = $3, billing_mode = $4, credential_holder_id = $5,
			tool_class = $6, labels = excluded.labels, operator_config = $8`,
		a.ID, a.Handle, a.DisplayName, a.BillingMode, a.CredentialHolderID, a.ToolClass, a.Labels, store.JSON(a.OperatorConfig), c.Tx.Now)
}

// SetReportedToolClass records what an agent says of its own tools.
func SetReportedToolClass(c *Change, agent schemas.ID, class schemas.ToolClass) {
	c.Tx.Exec(`UPDATE principals SET reported_tool_class = $2 WHERE id = $1`, agent, class)
	c.Audit("agent.heartbeat", schemas.AuditResource{Kind: "agent", ID: agent}, schemas.AuditDetails{ToolClass: class})
}

// SetStatus disables or enables a principal. A person who is disabled loses their sessions, tokens
// and codes for good. An agent keeps its tokens, which owners issue, list and revoke one by one.
func SetStatus(c *Change, id schemas.ID, status schemas.PrincipalStatus) {
	var disabledAt schemas.Time
	if status == schemas.StatusDisabled && c.Dir.Is(id, schemas.PrincipalUser) {
		disabledAt = c.Tx.Now
	}
	c.Tx.Exec(`UPDATE principals SET status = $2, disabled_at = coalesce($3, disabled_at) WHERE id = $1 AND status <> $2`, id, status, disabledAt)
	if !disabledAt.IsZero() {
		RevokeIssued(c, id)
	}
}

// SetOwner makes a person an owner, or no longer one.
func SetOwner(c *Change, user schemas.ID, owner bool) {
	c.Tx.Exec(`UPDATE principals SET owner_since = CASE WHEN $2 THEN coalesce(owner_since, $3) END WHERE id = $1`, user, owner, c.Tx.Now)
}

// SetLabels replaces the labels of a person, a space or a channel.
func SetLabels(c *Change, id schemas.ID, labels []string) {
	const assignment = `labels = coalesce($2::text[], '{}')`
	c.Tx.Exec(`UPDATE principals SET `+assignment+` WHERE id = $1`, id, labels)
	updatePlace(c, id, assignment, labels)
}

// RevokeIssued ends a person's sessions, tokens and enrollment codes, and what they have vouched for.
func RevokeIssued(c *Change, user schemas.ID) {
	c.Tx.Exec(`DELETE FROM enrollment_codes WHERE user_id = $1`, user)
	c.Tx.Exec(`UPDATE credentials SET revoked_at = $2 WHERE principal_id = $1 AND revoked_at IS NULL`, user, c.Tx.Now)
	RevokeVouched(c, user)
}

// RevokedSince returns the time of the person's last disabling or [RevokeVouched], or zero if that was before t.
func (p *Principal) RevokedSince(t schemas.Time) schemas.Time {
	last := p.ResetAt
	if p.DisabledAt.After(last.Time) {
		last = p.DisabledAt
	}
	if last.Before(t.Time) {
		return schemas.Time{}
	}
	return last
}

// RevokeVouched ends what a thief of a person's account could have left behind: the codes and the unused
// identity links that the person gave out, and their approvals.
func RevokeVouched(c *Change, user schemas.ID) {
	c.Tx.Exec(`DELETE FROM enrollment_codes WHERE issuer_id = $1`, user)
	c.Tx.Exec(`UPDATE principals SET link_withdrawn = true WHERE linked_by = $1`, user)
	c.Tx.Exec(`UPDATE principals SET reset_at = $2 WHERE id = $1 AND status = 'active'`, user, c.Tx.Now)
}
