package store

import (
	"example.com/assent/schemas"
)

// Object is a principal as the API shows it.
type Object interface {
	schemas.User | schemas.Agent | schemas.App
}

const selectPrincipals = `SELECT to_json(p) FROM (SELECT *, owner_since IS NOT NULL AS owner FROM principals) p`

// ReadPrincipal returns an existing principal.
func ReadPrincipal[T Object](tx *Tx, id schemas.ID) (T, error) {
	return one[T](tx, selectPrincipals+` WHERE id = $1`, id)
}

// PrincipalFilter selects principals of one kind. Its other members select all when zero.
type PrincipalFilter struct {
	Kind       schemas.PrincipalKind
	Handle     string
	ExternalID string
}

// ListPrincipals lists principals, oldest first.
func ListPrincipals[T Object](tx *Tx, filter PrincipalFilter, span Span[schemas.ID]) ([]T, error) {
	var where conditions
	where.add(true, `kind = `, filter.Kind)
	where.add(true, `id > `, lowerBound(span.After))
	where.add(filter.Handle != "", `lower(handle) = lower`, filter.Handle)
	where.add(filter.ExternalID != "", `external_id = `, filter.ExternalID)
	return list[T](tx, selectPrincipals, where, `id`, span.Limit)
}

// FindUser returns the ID of the person with that handle or external ID, or the zero ID.
func (tx *Tx) FindUser(filter PrincipalFilter) (schemas.ID, error) {
	if filter.Handle == "" && filter.ExternalID == "" {
		return schemas.ID{}, nil
	}
	filter.Kind = schemas.PrincipalUser
	users, err := ListPrincipals[schemas.User](tx, filter, Span[schemas.ID]{Limit: 1})
	if len(users) == 0 {
		return schemas.ID{}, err
	}
	return users[0].ID, nil
}

// CreateUser adds a person, who cannot sign in before enrolling.
func (tx *Tx) CreateUser(in schemas.UserCreate) (schemas.ID, error) {
	id := schemas.NewID()
	tx.exec(`
		INSERT INTO principals (id, kind, handle, display_name, external_id, created_at)
		VALUES ($1, 'user', $2, $3, nullif($4, ''), $5)`, id, in.Handle, in.DisplayName, in.ExternalID, tx.Now)
	return id, tx.settle()
}

// CreateApp adds an app.
func (tx *Tx) CreateApp(in schemas.AppCreate) (schemas.ID, error) {
	id := schemas.NewID()
	tx.exec(`
		INSERT INTO principals (id, kind, handle, display_name, scopes, created_at)
		VALUES ($1, 'app', $2, $3, coalesce($4::text[], '{}'), $5)`, id, in.Handle, in.DisplayName, in.Scopes, tx.Now)
	return id, tx.settle()
}

// SaveAgent adds an agent, or replaces what an owner configures of it.
func (tx *Tx) SaveAgent(a schemas.Agent) error {
	tx.exec(`
		INSERT INTO principals (id, kind, handle, display_name, billing_mode, credential_holder_id, tool_class, labels, operator_config, created_at)
		VALUES ($1, 'agent', $2, $3, $4, $5, $6, coalesce($7::text[], '{}'), $8, $9)
		ON CONFLICT (id) DO UPDATE SET handle = $2, display_name = $3, billing_mode = $4, credential_holder_id = $5,
			tool_class = $6, labels = excluded.labels, operator_config = $8`,
		a.ID, a.Handle, a.DisplayName, a.BillingMode, a.CredentialHolderID, a.ToolClass, a.Labels, jsonOf(a.OperatorConfig), tx.Now)
	return tx.settle()
}

// SetReportedToolClass records what an agent says of its own tools.
func (tx *Tx) SetReportedToolClass(agent schemas.ID, class schemas.ToolClass) error {
	tx.exec(`UPDATE principals SET reported_tool_class = $2 WHERE id = $1`, agent, class)
	tx.AuditSystem("agent.heartbeat", schemas.AuditResource{Kind: "agent", ID: agent}, schemas.AuditDetails{ToolClass: class})
	return tx.settle()
}

// SetStatus disables or enables a principal. A person who is disabled loses their sessions, tokens
// and codes for good. An agent keeps its tokens, which owners issue, list and revoke one by one.
func (tx *Tx) SetStatus(id schemas.ID, status schemas.PrincipalStatus) error {
	var disabledAt schemas.Time
	if status == schemas.StatusDisabled && tx.Is(id, schemas.PrincipalUser) {
		disabledAt = tx.Now
		tx.revokeIssued(id)
	}
	tx.exec(`UPDATE principals SET status = $2, disabled_at = coalesce($3, disabled_at) WHERE id = $1 AND status <> $2`, id, status, disabledAt)
	return tx.settle()
}

// SetOwner makes a person an owner, or no longer one.
func (tx *Tx) SetOwner(user schemas.ID, owner bool) error {
	tx.exec(`UPDATE principals SET owner_since = CASE WHEN $2 THEN coalesce(owner_since, $3) END WHERE id = $1`, user, owner, tx.Now)
	return tx.settle()
}

// SetLabels replaces the labels of a person, a space or a channel.
func (tx *Tx) SetLabels(id schemas.ID, labels []string) error {
	for _, table := range []string{"principals", "spaces", "channels"} {
		tx.exec(`UPDATE `+table+` SET labels = coalesce($2::text[], '{}') WHERE id = $1`, id, labels)
	}
	return tx.settle()
}
