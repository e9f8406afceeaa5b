package directory

import (
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Snapshot is the directory as of one version of the database. It never changes, and neither may anything that it returns.
type Snapshot struct {
	Version Version
	Rules   *engine.Rules
	// RulesErr says why the applied rules do not load. While it is set, everything is denied.
	RulesErr error
	Entities Entities

	subjects    table[subject]
	credentials table[*Credential]
	memberships table[*schemas.Membership]
	grants      table[*Grant]
	spaces      table[*schemas.Space]
	channels    table[*Channel]

	members    index[*schemas.Membership] // by group
	grantsOn   index[*Grant]              // by target
	channelsIn index[schemas.ID]          // by space
	attachedTo index[schemas.ID]          // a person's DMs, and the places that name an agent as operator
	named      index[schemas.ID]          // principals, by [nameKey]

	owners      []schemas.ID
	signingKeys []SigningKey // oldest first
	rulesID     schemas.ID
}

// Version is a position in the log of changes.
type Version struct {
	Number int64  `json:"version"`
	Stamp  string `json:"stamp"`
	// Permissions is the number of the last change to principals, grants, memberships or rules.
	Permissions int64 `json:"permissions"`
	// Entities is the number of the last change to those.
	Entities int64 `json:"entities"`
	// Shadow names the rules that run as a shadow, if any do.
	Shadow schemas.ID `json:"shadow"`
}

// Principal is a person, an agent or an app.
type Principal struct {
	schemas.PrincipalRef
	Status             schemas.PrincipalStatus `json:"status"`
	Labels             []string                `json:"labels"`
	Email              string                  `json:"email"`
	OwnerSince         schemas.Time            `json:"owner_since"`
	Enrolled           bool                    `json:"enrolled"`
	DisabledAt         schemas.Time            `json:"disabled_at"` // of a person; it stays when they are enabled
	ResetAt            schemas.Time            `json:"reset_at"`    // see [RevokeVouched]
	ExternalID         string                  `json:"external_id"`
	LinkedBy           schemas.ID              `json:"linked_by"`
	LinkWithdrawn      bool                    `json:"link_withdrawn"`
	ManagedBy          schemas.ID              `json:"managed_by"`
	BillingMode        schemas.BillingMode     `json:"billing_mode"`
	CredentialHolderID schemas.ID              `json:"credential_holder_id"`
	ToolClass          schemas.ToolClass       `json:"tool_class"`
	ReportedToolClass  schemas.ToolClass       `json:"reported_tool_class"`
	OperatorConfig     schemas.OperatorConfig  `json:"operator_config"`
	WebhookURL         string                  `json:"webhook_url"`
	WebhookSecret      string                  `json:"webhook_secret"` // sealed
	Scopes             []string                `json:"scopes"`
}

// Credential is a session, an API token or a call token.
type Credential struct {
	ID          schemas.ID   `json:"id"`
	Kind        engine.Via   `json:"kind"`
	PrincipalID schemas.ID   `json:"principal_id"`
	CommandLine bool         `json:"command_line"` // of a session
	SecretHash  string       `json:"secret_hash"`
	SteppedUpAt schemas.Time `json:"stepped_up_at"`
	ExpiresAt   schemas.Time `json:"expires_at"`
	RevokedAt   schemas.Time `json:"revoked_at"`
	CallScope   *CallScope   `json:"call_scope"`
}

// CallScope says which agent makes a call token's calls, and where.
type CallScope struct {
	AgentID   schemas.ID `json:"agent_id"`
	ChannelID schemas.ID `json:"channel_id"`
	RunID     schemas.ID `json:"run_id,omitzero"`
	// Credential and StepUpMillis are those of the request with which a person made the token or started the run.
	Credential   engine.Via `json:"credential"`
	StepUpMillis *int64     `json:"step_up_millis,omitzero"`
}

// Grant is what a decision needs of a grant that is not revoked. The instance is the zero target.
type Grant struct {
	TargetID     schemas.ID    `json:"target_id"`
	ExpiresAt    schemas.Time  `json:"expires_at"`
	Level        schemas.Level `json:"level"`
	Capabilities []string      `json:"capabilities"`
	ID           schemas.ID    `json:"id"`
	SubjectID    schemas.ID    `json:"subject_id"`
}

// GrantOf returns what a decision needs of grant.
func GrantOf(grant schemas.Grant) *Grant {
	capabilities := make([]string, len(grant.Capabilities))
	for i, capability := range grant.Capabilities {
		capabilities[i] = string(capability)
	}
	return &Grant{
		ID: grant.ID, SubjectID: grant.Subject.ID, TargetID: grant.Target.ID,
		Level: grant.Level, Capabilities: capabilities, ExpiresAt: grant.ExpiresAt,
	}
}

// Channel is a channel with its settings.
type Channel struct {
	schemas.Channel
	Behavior schemas.ChannelBehavior `json:"behavior"`
}

// SigningKey signs invocation tokens until it retires, and verifies them until then too.
type SigningKey struct {
	ID         schemas.ID   `json:"id"`
	PublicKey  []byte       `json:"public_key"`
	PrivateKey string       `json:"private_key"` // sealed
	RetiresAt  schemas.Time `json:"retires_at"`
}

// Instance is the place above all spaces, and Nowhere the place of whatever does not exist.
var (
	Instance = schemas.ID{}
	Nowhere  = schemas.ID{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}
)

// Empty returns a snapshot with the built-in rules and nothing else.
func Empty() *Snapshot { return &Snapshot{Rules: engine.Builtin()} }

// Principal returns a principal, or nil.
func (snap *Snapshot) Principal(id schemas.ID) *Principal { return snap.subjects.get(id).principal }

// Is reports whether id is a principal of that kind.
func (snap *Snapshot) Is(id schemas.ID, kind schemas.PrincipalKind) bool {
	principal := snap.Principal(id)
	return principal != nil && principal.Kind == kind
}

// Credential returns a session or token, or nil.
func (snap *Snapshot) Credential(id schemas.ID) *Credential { return snap.credentials.get(id) }

// Group returns a group, or nil.
func (snap *Snapshot) Group(id schemas.ID) *schemas.Group { return snap.subjects.get(id).group }

// Space returns a space, or nil.
func (snap *Snapshot) Space(id schemas.ID) *schemas.Space { return snap.spaces.get(id) }

// Channel returns a channel, or nil. [Snapshot.ChannelObject] adds what it inherits.
func (snap *Snapshot) Channel(id schemas.ID) *Channel { return snap.channels.get(id) }

// ChannelObject returns an existing channel as the API shows it.
func (snap *Snapshot) ChannelObject(id schemas.ID) schemas.Channel {
	channel := snap.Channel(id).Channel
	channel.EffectiveOperatorID = snap.OperatorOf(id)
	return channel
}

// Target says what kind of place id is. The kind is empty for an unknown one.
func (snap *Snapshot) Target(id schemas.ID) schemas.Target {
	target := schemas.Target{ID: id}
	switch {
	case id == Instance:
		target.Kind = schemas.TargetInstance
	case snap.Channel(id) != nil:
		target.Kind = schemas.TargetChannel
	case snap.Space(id) != nil:
		target.Kind = schemas.TargetSpace
	}
	return target
}

// PlaceOf returns the ID of target, or [Nowhere] if there is no such place of that kind.
func (snap *Snapshot) PlaceOf(target schemas.Target) schemas.ID {
	if snap.Target(target.ID) != target {
		return Nowhere
	}
	return target.ID
}

// Archived reports whether a place, or the space above it, is archived.
func (snap *Snapshot) Archived(place schemas.ID) bool {
	if channel := snap.Channel(place); channel != nil {
		return !channel.ArchivedAt.IsZero() || snap.Archived(channel.SpaceID)
	}
	space := snap.Space(place)
	return space != nil && !space.ArchivedAt.IsZero()
}

// OperatorOf returns the agent that operates a place, its own or inherited, or the zero ID.
func (snap *Snapshot) OperatorOf(place schemas.ID) schemas.ID {
	if channel := snap.Channel(place); channel != nil {
		if channel.Operator.Mode != schemas.OperatorInherit {
			return channel.Operator.AgentID
		}
		place = channel.SpaceID
	}
	if space := snap.Space(place); space != nil {
		return space.Operator.AgentID
	}
	return schemas.ID{}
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

// Owners returns every owner, active or not, in the order of their IDs.
func (snap *Snapshot) Owners() []schemas.ID { return snap.owners }

// SigningKeys returns the keys that have not retired by now, oldest first.
func (snap *Snapshot) SigningKeys(now schemas.Time) []SigningKey {
	return slices.DeleteFunc(slices.Clone(snap.signingKeys), func(key SigningKey) bool { return key.RetiresAt.Reached(now) })
}

// Names returns every label in use and every group's name.
func (snap *Snapshot) Names() (labels, groups []string) {
	for _, s := range snap.subjects.all() {
		if s.principal != nil {
			labels = append(labels, s.principal.Labels...)
		} else if s.group != nil {
			groups = append(groups, s.group.Name)
		}
	}
	for _, space := range snap.spaces.all() {
		labels = append(labels, space.Labels...)
	}
	for _, channel := range snap.channels.all() {
		labels = append(labels, channel.Labels...)
	}
	return labels, groups
}
