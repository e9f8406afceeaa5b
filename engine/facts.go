package engine

import (
	"time"

	"example.com/assent/schemas"
)

// Facts is one question about Assent's own types, with everything that the rules may read to answer
// it. The cedar tags name attributes of the built-in schema, which documents them. The schema also
// decides which of them an action gets. An optional attribute is absent when its field is zero.
type Facts struct {
	Action    string // "agent.invoke", or one of the Check actions
	Principal *Principal
	Resource  *Place
	Context
}

// Context is what a request adds to the stored facts.
type Context struct {
	Via          Via            `cedar:"via"`
	Credential   Via            `cedar:"credential"`
	StepUpAge    *time.Duration `cedar:"step_up_age"`
	StepUpMaxAge time.Duration  `cedar:"step_up_max_age"`
	Time         Moment         `cedar:"time"`

	// ActingFor has one entry for each person. The action is decided for each, and all must allow.
	ActingFor []ActingFor `cedar:"acting_for"`

	Thread    *Thread    `cedar:"thread"`
	User      *Principal `cedar:"user"`
	Agent     *Principal `cedar:"agent"`
	App       *Principal `cedar:"app"`
	Group     string     `cedar:"group"`
	ManagedBy *Principal `cedar:"managed_by"`
	Through   *Through   `cedar:"through"`
	Grant     *Grant     `cedar:"grant"`
	Token     *Token     `cedar:"token"`
	Card      *Card      `cedar:"card"`

	Stage     Stage        `cedar:"stage"`
	Mentioned bool         `cedar:"mentioned"`
	RevokedAt schemas.Time `cedar:"revoked_at"`
	ActiveRun *Run         `cedar:"active_run"`
	Component *Component   `cedar:"component"`

	Approvals Approvals `cedar:"approvals"`
	Call      *Call     `cedar:"call"`

	Revoked      bool `cedar:"revoked"`
	ActiveOwners int  `cedar:"active_owners"`
}

// Via says how a question arrived, or what kind of credential a request had.
type Via string

// The values of [Via]. ViaServer is never a credential. NoCredential and CallToken are only
// credentials: a request with a call token arrives ViaToken.
const (
	ViaSession   Via = "session"
	ViaToken     Via = "token"
	ViaServer    Via = "server"
	NoCredential Via = "none"
	CallToken    Via = "call_token"
	// CLISession is the credential of a request that arrives ViaSession from the command line.
	CLISession Via = "cli_session"
)

// Stage says when an invocation is being decided.
type Stage string

// The values of [Stage].
const (
	StageAccept  Stage = "accept"
	StageDeliver Stage = "deliver"
)

// Moment is the time of a decision.
type Moment struct {
	Now     schemas.Time `cedar:"now"`
	Hour    int          `cedar:"hour"`
	Weekday string       `cedar:"weekday"`
}

// Principal is a User, an Agent or an App, or Anonymous when Kind is empty.
type Principal struct {
	Kind   string // "user", "agent" or "app"
	ID     schemas.ID
	Handle string   `cedar:"handle"`
	Active bool     `cedar:"active"`
	Labels []string `cedar:"labels"`
	Groups []string `cedar:"groups"`
	Grants Grants   `cedar:"grants"`

	Owner    bool `cedar:"owner"`
	Enrolled bool `cedar:"enrolled"`

	BillingMode        string     `cedar:"billing_mode"`
	Holder             *Principal `cedar:"holder"`
	ToolClass          string     `cedar:"tool_class"`
	ReportedToolClass  string     `cedar:"reported_tool_class"`
	ComponentsDisabled bool       `cedar:"components_disabled"`

	Scopes []string `cedar:"scopes"`
}

// Grants lists, for each right, the places where a valid grant names it.
type Grants struct {
	Read           []schemas.ID `cedar:"read"`
	Write          []schemas.ID `cedar:"write"`
	Trigger        []schemas.ID `cedar:"trigger"`
	Upload         []schemas.ID `cedar:"upload"`
	ApproveActions []schemas.ID `cedar:"approve_actions"`
	Export         []schemas.ID `cedar:"export"`
	Manage         []schemas.ID `cedar:"manage"`
}

// Place is the instance, which has the zero ID, a space or a channel.
type Place struct {
	ID           schemas.ID
	Parent       *Place
	Kind         string       `cedar:"kind"`
	Labels       []string     `cedar:"labels"`
	Archived     bool         `cedar:"archived"`
	ReadOnly     bool         `cedar:"read_only"`
	Operator     *Principal   `cedar:"operator"`
	Participants []schemas.ID `cedar:"participants"`
	Behavior     Behavior     `cedar:"behavior"`
	Project      *Project     `cedar:"project"`
}

// Behavior says when a message in a channel counts as addressed to an agent.
type Behavior struct {
	RequireMention       bool `cedar:"require_mention"`
	ThreadRequireMention bool `cedar:"thread_require_mention"`
	FreeResponse         bool `cedar:"free_response"`
	AllowMentionedAgents bool `cedar:"allow_mentioned_agents"`
}

// Project is a forum's binding.
type Project struct {
	Ready bool `cedar:"ready"`
}

// Thread is a thread of the resource.
type Thread struct {
	ID       schemas.ID
	Main     bool       `cedar:"main"`
	Operator *Principal `cedar:"operator"`
}

// ActingFor is one of the people that an agent acts for.
type ActingFor struct {
	Person *Principal `cedar:"person"`
	Thread *Thread    `cedar:"thread"`
}

// Through is a channel through which a space or an agent may be seen.
type Through struct {
	Place *Place `cedar:"place"`
}

// Grant is the grant being created or revoked.
type Grant struct {
	Level        string       `cedar:"level"`
	Capabilities []string     `cedar:"capabilities"`
	ExpiresAt    schemas.Time `cedar:"expires_at"`
	ManageEndsAt schemas.Time `cedar:"manage_ends_at"`
}

// Token is a genuine invocation token, with what the agent reported beside it.
type Token struct {
	Current         bool         `cedar:"current"`
	ExpiresAt       schemas.Time `cedar:"expires_at"`
	BillingMode     string       `cedar:"billing_mode"`
	ToolClass       string       `cedar:"tool_class"`
	BillingModeUsed string       `cedar:"billing_mode_used"`
	ToolClassUsed   string       `cedar:"tool_class_used"`
}

// Run is one piece of an agent's work.
type Run struct {
	Agent   *Principal `cedar:"agent"`
	Starter *Principal `cedar:"starter"`
	Active  bool       `cedar:"active"`
}

// Card is the card concerned.
type Card struct {
	Approval bool `cedar:"approval"`
	Answered bool `cedar:"answered"`
}

// Component is the button, select or form being operated.
type Component struct {
	Type               string       `cedar:"type"`
	State              string       `cedar:"state"`
	ExpiresAt          schemas.Time `cedar:"expires_at"`
	UseBy              schemas.Time `cedar:"use_by"`
	RequiredCapability string       `cedar:"required_capability"`
	RestrictedTo       string       `cedar:"restricted_to"`
	Value              string       `cedar:"value"`
	Run                *Run         `cedar:"run"`
}

// Approvals are those that stand for a tool call.
type Approvals struct {
	Count      int      `cedar:"count"`
	Others     int      `cedar:"others"`
	Groups     []string `cedar:"groups"`
	Remembered bool     `cedar:"remembered"`
}

// Call is a stored tool call, or a remembered approval.
type Call struct {
	Tool       string     `cedar:"tool"`
	Requester  *Principal `cedar:"requester"` // nil if the agent works for nobody
	Own        bool       `cedar:"own"`
	Answerable bool       `cedar:"answerable"`
	Choice     string     `cedar:"choice"`
}
