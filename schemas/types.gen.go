// Code generated from openapi.yaml by oapi-codegen. DO NOT EDIT.

package schemas

import "github.com/go-json-experiment/json/jsontext"

// Defines values for AppScope.
const (
	ScopeAccessEvaluate AppScope = "access:evaluate"
	ScopeAuditRead      AppScope = "audit:read"
	ScopeDirectoryWrite AppScope = "directory:write"
	ScopeEntitiesWrite  AppScope = "entities:write"
	ScopeMessagesRead   AppScope = "messages:read"
	ScopeMessagesWrite  AppScope = "messages:write"
	ScopeUsersRead      AppScope = "users:read"
)

// Valid indicates whether the value is a known member of the AppScope enum.
func (e AppScope) Valid() bool {
	switch e {
	case ScopeAccessEvaluate:
		return true
	case ScopeAuditRead:
		return true
	case ScopeDirectoryWrite:
		return true
	case ScopeEntitiesWrite:
		return true
	case ScopeMessagesRead:
		return true
	case ScopeMessagesWrite:
		return true
	case ScopeUsersRead:
		return true
	default:
		return false
	}
}

// Defines values for AuditDecision.
const (
	DecisionAllow AuditDecision = "allow"
	DecisionDeny  AuditDecision = "deny"
)

// Valid indicates whether the value is a known member of the AuditDecision enum.
func (e AuditDecision) Valid() bool {
	switch e {
	case DecisionAllow:
		return true
	case DecisionDeny:
		return true
	default:
		return false
	}
}

// Defines values for BatchSemantic.
const (
	BatchDenyOnFirstDeny     BatchSemantic = "deny_on_first_deny"
	BatchExecuteAll          BatchSemantic = "execute_all"
	BatchPermitOnFirstPermit BatchSemantic = "permit_on_first_permit"
)

// Valid indicates whether the value is a known member of the BatchSemantic enum.
func (e BatchSemantic) Valid() bool {
	switch e {
	case BatchDenyOnFirstDeny:
		return true
	case BatchExecuteAll:
		return true
	case BatchPermitOnFirstPermit:
		return true
	default:
		return false
	}
}

// Defines values for BillingMode.
const (
	BillingOrganization BillingMode = "organization"
	BillingPersonal     BillingMode = "personal"
)

// Valid indicates whether the value is a known member of the BillingMode enum.
func (e BillingMode) Valid() bool {
	switch e {
	case BillingOrganization:
		return true
	case BillingPersonal:
		return true
	default:
		return false
	}
}

// Defines values for ButtonStyle.
const (
	StyleDanger    ButtonStyle = "danger"
	StyleGhost     ButtonStyle = "ghost"
	StylePrimary   ButtonStyle = "primary"
	StyleSecondary ButtonStyle = "secondary"
	StyleSuccess   ButtonStyle = "success"
)

// Valid indicates whether the value is a known member of the ButtonStyle enum.
func (e ButtonStyle) Valid() bool {
	switch e {
	case StyleDanger:
		return true
	case StyleGhost:
		return true
	case StylePrimary:
		return true
	case StyleSecondary:
		return true
	case StyleSuccess:
		return true
	default:
		return false
	}
}

// Defines values for CallChoice.
const (
	CallAlways  CallChoice = "always"
	CallDeny    CallChoice = "deny"
	CallOnce    CallChoice = "once"
	CallSession CallChoice = "session"
)

// Valid indicates whether the value is a known member of the CallChoice enum.
func (e CallChoice) Valid() bool {
	switch e {
	case CallAlways:
		return true
	case CallDeny:
		return true
	case CallOnce:
		return true
	case CallSession:
		return true
	default:
		return false
	}
}

// Defines values for CallOutcome.
const (
	CallFailed    CallOutcome = "failed"
	CallSucceeded CallOutcome = "succeeded"
	CallUnknown   CallOutcome = "unknown"
)

// Valid indicates whether the value is a known member of the CallOutcome enum.
func (e CallOutcome) Valid() bool {
	switch e {
	case CallFailed:
		return true
	case CallSucceeded:
		return true
	case CallUnknown:
		return true
	default:
		return false
	}
}

// Defines values for CallState.
const (
	CallAllowed   CallState = "allowed"
	CallApproved  CallState = "approved"
	CallDenied    CallState = "denied"
	CallExpired   CallState = "expired"
	CallWaiting   CallState = "waiting"
	CallWithdrawn CallState = "withdrawn"
)

// Valid indicates whether the value is a known member of the CallState enum.
func (e CallState) Valid() bool {
	switch e {
	case CallAllowed:
		return true
	case CallApproved:
		return true
	case CallDenied:
		return true
	case CallExpired:
		return true
	case CallWaiting:
		return true
	case CallWithdrawn:
		return true
	default:
		return false
	}
}

// Defines values for Capability.
const (
	CapabilityApproveActions Capability = "approve_actions"
	CapabilityExport         Capability = "export"
	CapabilityManage         Capability = "manage"
	CapabilityUpload         Capability = "upload"
)

// Valid indicates whether the value is a known member of the Capability enum.
func (e Capability) Valid() bool {
	switch e {
	case CapabilityApproveActions:
		return true
	case CapabilityExport:
		return true
	case CapabilityManage:
		return true
	case CapabilityUpload:
		return true
	default:
		return false
	}
}

// Defines values for ChannelKind.
const (
	ChannelDM    ChannelKind = "dm"
	ChannelForum ChannelKind = "forum"
	ChannelText  ChannelKind = "text"
)

// Valid indicates whether the value is a known member of the ChannelKind enum.
func (e ChannelKind) Valid() bool {
	switch e {
	case ChannelDM:
		return true
	case ChannelForum:
		return true
	case ChannelText:
		return true
	default:
		return false
	}
}

// Defines values for ComponentState.
const (
	ComponentActive   ComponentState = "active"
	ComponentDisabled ComponentState = "disabled"
	ComponentExpired  ComponentState = "expired"
	ComponentUsed     ComponentState = "used"
)

// Valid indicates whether the value is a known member of the ComponentState enum.
func (e ComponentState) Valid() bool {
	switch e {
	case ComponentActive:
		return true
	case ComponentDisabled:
		return true
	case ComponentExpired:
		return true
	case ComponentUsed:
		return true
	default:
		return false
	}
}

// Defines values for ComponentType.
const (
	ComponentButton ComponentType = "button"
	ComponentForm   ComponentType = "form"
	ComponentSelect ComponentType = "select"
)

// Valid indicates whether the value is a known member of the ComponentType enum.
func (e ComponentType) Valid() bool {
	switch e {
	case ComponentButton:
		return true
	case ComponentForm:
		return true
	case ComponentSelect:
		return true
	default:
		return false
	}
}

// Defines values for EntryKind.
const (
	EntryAgent   EntryKind = "agent"
	EntryApp     EntryKind = "app"
	EntryChannel EntryKind = "channel"
	EntryGroup   EntryKind = "group"
	EntrySpace   EntryKind = "space"
	EntryUser    EntryKind = "user"
)

// Valid indicates whether the value is a known member of the EntryKind enum.
func (e EntryKind) Valid() bool {
	switch e {
	case EntryAgent:
		return true
	case EntryApp:
		return true
	case EntryChannel:
		return true
	case EntryGroup:
		return true
	case EntrySpace:
		return true
	case EntryUser:
		return true
	default:
		return false
	}
}

// Defines values for EventType.
const (
	EventAccessChanged          EventType = "access.changed"
	EventAgentConfigChanged     EventType = "agent.config_changed"
	EventAgentFollowup          EventType = "agent.followup"
	EventAgentInvocation        EventType = "agent.invocation"
	EventCallAllowed            EventType = "call.allowed"
	EventCallAnswered           EventType = "call.answered"
	EventCallApproved           EventType = "call.approved"
	EventCallDenied             EventType = "call.denied"
	EventCallExpired            EventType = "call.expired"
	EventCallWaiting            EventType = "call.waiting"
	EventCallWithdrawn          EventType = "call.withdrawn"
	EventChannelArchived        EventType = "channel.archived"
	EventChannelCreated         EventType = "channel.created"
	EventChannelSettingsChanged EventType = "channel.settings_changed"
	EventChannelUpdated         EventType = "channel.updated"
	EventInteractionCreated     EventType = "interaction.created"
	EventMessageCreated         EventType = "message.created"
	EventMessageDeleted         EventType = "message.deleted"
	EventMessageUpdated         EventType = "message.updated"
	EventRunCancelRequested     EventType = "run.cancel_requested"
	EventRunInputClosed         EventType = "run.input_closed"
	EventRunStateChanged        EventType = "run.state_changed"
	EventSpaceArchived          EventType = "space.archived"
	EventSpaceCreated           EventType = "space.created"
	EventSpaceUpdated           EventType = "space.updated"
	EventThreadCreated          EventType = "thread.created"
)

// Valid indicates whether the value is a known member of the EventType enum.
func (e EventType) Valid() bool {
	switch e {
	case EventAccessChanged:
		return true
	case EventAgentConfigChanged:
		return true
	case EventAgentFollowup:
		return true
	case EventAgentInvocation:
		return true
	case EventCallAllowed:
		return true
	case EventCallAnswered:
		return true
	case EventCallApproved:
		return true
	case EventCallDenied:
		return true
	case EventCallExpired:
		return true
	case EventCallWaiting:
		return true
	case EventCallWithdrawn:
		return true
	case EventChannelArchived:
		return true
	case EventChannelCreated:
		return true
	case EventChannelSettingsChanged:
		return true
	case EventChannelUpdated:
		return true
	case EventInteractionCreated:
		return true
	case EventMessageCreated:
		return true
	case EventMessageDeleted:
		return true
	case EventMessageUpdated:
		return true
	case EventRunCancelRequested:
		return true
	case EventRunInputClosed:
		return true
	case EventRunStateChanged:
		return true
	case EventSpaceArchived:
		return true
	case EventSpaceCreated:
		return true
	case EventSpaceUpdated:
		return true
	case EventThreadCreated:
		return true
	default:
		return false
	}
}

// Defines values for FieldType.
const (
	FieldBoolean  FieldType = "boolean"
	FieldChoice   FieldType = "choice"
	FieldNumber   FieldType = "number"
	FieldText     FieldType = "text"
	FieldTextarea FieldType = "textarea"
)

// Valid indicates whether the value is a known member of the FieldType enum.
func (e FieldType) Valid() bool {
	switch e {
	case FieldBoolean:
		return true
	case FieldChoice:
		return true
	case FieldNumber:
		return true
	case FieldText:
		return true
	case FieldTextarea:
		return true
	default:
		return false
	}
}

// Defines values for Icon.
const (
	IconCheck    Icon = "check"
	IconClose    Icon = "close"
	IconDelete   Icon = "delete"
	IconEdit     Icon = "edit"
	IconFile     Icon = "file"
	IconInfo     Icon = "info"
	IconLink     Icon = "link"
	IconLock     Icon = "lock"
	IconPlay     Icon = "play"
	IconRetry    Icon = "retry"
	IconSearch   Icon = "search"
	IconSend     Icon = "send"
	IconSettings Icon = "settings"
	IconStop     Icon = "stop"
	IconUnlock   Icon = "unlock"
	IconWarning  Icon = "warning"
)

// Valid indicates whether the value is a known member of the Icon enum.
func (e Icon) Valid() bool {
	switch e {
	case IconCheck:
		return true
	case IconClose:
		return true
	case IconDelete:
		return true
	case IconEdit:
		return true
	case IconFile:
		return true
	case IconInfo:
		return true
	case IconLink:
		return true
	case IconLock:
		return true
	case IconPlay:
		return true
	case IconRetry:
		return true
	case IconSearch:
		return true
	case IconSend:
		return true
	case IconSettings:
		return true
	case IconStop:
		return true
	case IconUnlock:
		return true
	case IconWarning:
		return true
	default:
		return false
	}
}

// Defines values for InteractionState.
const (
	InteractionAcknowledged InteractionState = "acknowledged"
	InteractionDispatched   InteractionState = "dispatched"
	InteractionFailed       InteractionState = "failed"
	InteractionReceived     InteractionState = "received"
	InteractionRejected     InteractionState = "rejected"
)

// Valid indicates whether the value is a known member of the InteractionState enum.
func (e InteractionState) Valid() bool {
	switch e {
	case InteractionAcknowledged:
		return true
	case InteractionDispatched:
		return true
	case InteractionFailed:
		return true
	case InteractionReceived:
		return true
	case InteractionRejected:
		return true
	default:
		return false
	}
}

// Defines values for Level.
const (
	LevelRead    Level = "read"
	LevelTrigger Level = "trigger"
	LevelWrite   Level = "write"
)

// Valid indicates whether the value is a known member of the Level enum.
func (e Level) Valid() bool {
	switch e {
	case LevelRead:
		return true
	case LevelTrigger:
		return true
	case LevelWrite:
		return true
	default:
		return false
	}
}

// Defines values for MessageKind.
const (
	MessageCard MessageKind = "card"
	MessageText MessageKind = "text"
)

// Valid indicates whether the value is a known member of the MessageKind enum.
func (e MessageKind) Valid() bool {
	switch e {
	case MessageCard:
		return true
	case MessageText:
		return true
	default:
		return false
	}
}

// Defines values for NoticeType.
const (
	NoticeEnded     NoticeType = "approval.ended"
	NoticeRequested NoticeType = "approval.requested"
)

// Valid indicates whether the value is a known member of the NoticeType enum.
func (e NoticeType) Valid() bool {
	switch e {
	case NoticeEnded:
		return true
	case NoticeRequested:
		return true
	default:
		return false
	}
}

// Defines values for NotifierKind.
const (
	NotifierSlack   NotifierKind = "slack"
	NotifierWebhook NotifierKind = "webhook"
)

// Valid indicates whether the value is a known member of the NotifierKind enum.
func (e NotifierKind) Valid() bool {
	switch e {
	case NotifierSlack:
		return true
	case NotifierWebhook:
		return true
	default:
		return false
	}
}

// Defines values for OperatorMode.
const (
	OperatorFixed   OperatorMode = "fixed"
	OperatorInherit OperatorMode = "inherit"
	OperatorNone    OperatorMode = "none"
)

// Valid indicates whether the value is a known member of the OperatorMode enum.
func (e OperatorMode) Valid() bool {
	switch e {
	case OperatorFixed:
		return true
	case OperatorInherit:
		return true
	case OperatorNone:
		return true
	default:
		return false
	}
}

// Defines values for Origin.
const (
	OriginAgent Origin = "agent"
	OriginApp   Origin = "app"
	OriginHuman Origin = "human"
)

// Valid indicates whether the value is a known member of the Origin enum.
func (e Origin) Valid() bool {
	switch e {
	case OriginAgent:
		return true
	case OriginApp:
		return true
	case OriginHuman:
		return true
	default:
		return false
	}
}

// Defines values for PrincipalKind.
const (
	PrincipalAgent PrincipalKind = "agent"
	PrincipalApp   PrincipalKind = "app"
	PrincipalUser  PrincipalKind = "user"
)

// Valid indicates whether the value is a known member of the PrincipalKind enum.
func (e PrincipalKind) Valid() bool {
	switch e {
	case PrincipalAgent:
		return true
	case PrincipalApp:
		return true
	case PrincipalUser:
		return true
	default:
		return false
	}
}

// Defines values for PrincipalStatus.
const (
	StatusActive   PrincipalStatus = "active"
	StatusDisabled PrincipalStatus = "disabled"
)

// Valid indicates whether the value is a known member of the PrincipalStatus enum.
func (e PrincipalStatus) Valid() bool {
	switch e {
	case StatusActive:
		return true
	case StatusDisabled:
		return true
	default:
		return false
	}
}

// Defines values for ProblemCode.
const (
	CodeAgentInvocationDenied  ProblemCode = "agent_invocation_denied"
	CodeAlreadyStarted         ProblemCode = "already_started"
	CodeBillingModeMismatch    ProblemCode = "billing_mode_mismatch"
	CodeChannelReadOnly        ProblemCode = "channel_read_only"
	CodeComponentUsed          ProblemCode = "component_used"
	CodeConflict               ProblemCode = "conflict"
	CodeCursorInvalid          ProblemCode = "cursor_invalid"
	CodeFeatureDisabled        ProblemCode = "feature_disabled"
	CodeForbidden              ProblemCode = "forbidden"
	CodeI1Violation            ProblemCode = "i1_violation"
	CodeIdempotencyKeyReuse    ProblemCode = "idempotency_key_reuse"
	CodeInternal               ProblemCode = "internal"
	CodeInvalidStateTransition ProblemCode = "invalid_state_transition"
	CodeInvocationTokenInvalid ProblemCode = "invocation_token_invalid"
	CodeLastOwner              ProblemCode = "last_owner"
	CodeMalformedRequest       ProblemCode = "malformed_request"
	CodeMethodNotAllowed       ProblemCode = "method_not_allowed"
	CodeNotFound               ProblemCode = "not_found"
	CodePayloadTooLarge        ProblemCode = "payload_too_large"
	CodePreconditionRequired   ProblemCode = "precondition_required"
	CodeRateLimited            ProblemCode = "rate_limited"
	CodeResyncRequired         ProblemCode = "resync_required"
	CodeScopeMissing           ProblemCode = "scope_missing"
	CodeStepUpRequired         ProblemCode = "step_up_required"
	CodeToolClassMismatch      ProblemCode = "tool_class_mismatch"
	CodeUnauthenticated        ProblemCode = "unauthenticated"
	CodeUnavailable            ProblemCode = "unavailable"
	CodeUnsupportedMediaType   ProblemCode = "unsupported_media_type"
	CodeValidationFailed       ProblemCode = "validation_failed"
	CodeVersionConflict        ProblemCode = "version_conflict"
)

// Valid indicates whether the value is a known member of the ProblemCode enum.
func (e ProblemCode) Valid() bool {
	switch e {
	case CodeAgentInvocationDenied:
		return true
	case CodeAlreadyStarted:
		return true
	case CodeBillingModeMismatch:
		return true
	case CodeChannelReadOnly:
		return true
	case CodeComponentUsed:
		return true
	case CodeConflict:
		return true
	case CodeCursorInvalid:
		return true
	case CodeFeatureDisabled:
		return true
	case CodeForbidden:
		return true
	case CodeI1Violation:
		return true
	case CodeIdempotencyKeyReuse:
		return true
	case CodeInternal:
		return true
	case CodeInvalidStateTransition:
		return true
	case CodeInvocationTokenInvalid:
		return true
	case CodeLastOwner:
		return true
	case CodeMalformedRequest:
		return true
	case CodeMethodNotAllowed:
		return true
	case CodeNotFound:
		return true
	case CodePayloadTooLarge:
		return true
	case CodePreconditionRequired:
		return true
	case CodeRateLimited:
		return true
	case CodeResyncRequired:
		return true
	case CodeScopeMissing:
		return true
	case CodeStepUpRequired:
		return true
	case CodeToolClassMismatch:
		return true
	case CodeUnauthenticated:
		return true
	case CodeUnavailable:
		return true
	case CodeUnsupportedMediaType:
		return true
	case CodeValidationFailed:
		return true
	case CodeVersionConflict:
		return true
	default:
		return false
	}
}

// Defines values for Restriction.
const (
	RestrictedAny        Restriction = "any"
	RestrictedOwner      Restriction = "owner"
	RestrictedRunStarter Restriction = "run_starter"
)

// Valid indicates whether the value is a known member of the Restriction enum.
func (e Restriction) Valid() bool {
	switch e {
	case RestrictedAny:
		return true
	case RestrictedOwner:
		return true
	case RestrictedRunStarter:
		return true
	default:
		return false
	}
}

// Defines values for RotationMode.
const (
	RotationEmergency RotationMode = "emergency"
	RotationScheduled RotationMode = "scheduled"
)

// Valid indicates whether the value is a known member of the RotationMode enum.
func (e RotationMode) Valid() bool {
	switch e {
	case RotationEmergency:
		return true
	case RotationScheduled:
		return true
	default:
		return false
	}
}

// Defines values for RunState.
const (
	RunCancelled    RunState = "cancelled"
	RunCompleted    RunState = "completed"
	RunFailed       RunState = "failed"
	RunQueued       RunState = "queued"
	RunRunning      RunState = "running"
	RunWaitingInput RunState = "waiting_input"
)

// Valid indicates whether the value is a known member of the RunState enum.
func (e RunState) Valid() bool {
	switch e {
	case RunCancelled:
		return true
	case RunCompleted:
		return true
	case RunFailed:
		return true
	case RunQueued:
		return true
	case RunRunning:
		return true
	case RunWaitingInput:
		return true
	default:
		return false
	}
}

// Defines values for SourceKind.
const (
	SourceGrant SourceKind = "grant"
	SourceGroup SourceKind = "group"
	SourceRule  SourceKind = "rule"
)

// Valid indicates whether the value is a known member of the SourceKind enum.
func (e SourceKind) Valid() bool {
	switch e {
	case SourceGrant:
		return true
	case SourceGroup:
		return true
	case SourceRule:
		return true
	default:
		return false
	}
}

// Defines values for SubjectKind.
const (
	SubjectAgent SubjectKind = "agent"
	SubjectApp   SubjectKind = "app"
	SubjectGroup SubjectKind = "group"
	SubjectUser  SubjectKind = "user"
)

// Valid indicates whether the value is a known member of the SubjectKind enum.
func (e SubjectKind) Valid() bool {
	switch e {
	case SubjectAgent:
		return true
	case SubjectApp:
		return true
	case SubjectGroup:
		return true
	case SubjectUser:
		return true
	default:
		return false
	}
}

// Defines values for TargetKind.
const (
	TargetChannel  TargetKind = "channel"
	TargetInstance TargetKind = "instance"
	TargetSpace    TargetKind = "space"
)

// Valid indicates whether the value is a known member of the TargetKind enum.
func (e TargetKind) Valid() bool {
	switch e {
	case TargetChannel:
		return true
	case TargetInstance:
		return true
	case TargetSpace:
		return true
	default:
		return false
	}
}

// Defines values for ToolClass.
const (
	ToolChat   ToolClass = "chat"
	ToolHost   ToolClass = "host"
	ToolScoped ToolClass = "scoped"
)

// Valid indicates whether the value is a known member of the ToolClass enum.
func (e ToolClass) Valid() bool {
	switch e {
	case ToolChat:
		return true
	case ToolHost:
		return true
	case ToolScoped:
		return true
	default:
		return false
	}
}

// Defines values for TriggerKind.
const (
	TriggerKindInteraction TriggerKind = "interaction"
	TriggerKindMessage     TriggerKind = "message"
)

// Valid indicates whether the value is a known member of the TriggerKind enum.
func (e TriggerKind) Valid() bool {
	switch e {
	case TriggerKindInteraction:
		return true
	case TriggerKindMessage:
		return true
	default:
		return false
	}
}

// Defines values for TriggerState.
const (
	TriggerCancelled TriggerState = "cancelled"
	TriggerDone      TriggerState = "done"
	TriggerFailed    TriggerState = "failed"
	TriggerQueued    TriggerState = "queued"
	TriggerReceived  TriggerState = "received"
	TriggerWorking   TriggerState = "working"
)

// Valid indicates whether the value is a known member of the TriggerState enum.
func (e TriggerState) Valid() bool {
	switch e {
	case TriggerCancelled:
		return true
	case TriggerDone:
		return true
	case TriggerFailed:
		return true
	case TriggerQueued:
		return true
	case TriggerReceived:
		return true
	case TriggerWorking:
		return true
	default:
		return false
	}
}

// Access What one principal holds at a place, and why.
type Access struct {
	Capabilities []Capability `json:"capabilities"`

	// Level How much a principal may do at a place, in ascending order.
	Level Level `json:"level,omitzero"`

	// Principal The fields needed to display a principal.
	Principal PrincipalRef   `json:"principal"`
	Sources   []AccessSource `json:"sources"`
}

// AccessChange How one principal's rights at one place would change.
type AccessChange struct {
	// After What a principal holds at a place. Without a level it holds nothing.
	After Holding `json:"after"`

	// Before What a principal holds at a place. Without a level it holds nothing.
	Before Holding `json:"before"`

	// Place A place. Only the instance has no ID.
	Place Target `json:"place"`

	// Principal The fields needed to display a principal.
	Principal PrincipalRef `json:"principal"`
}

// AccessChangedPayload The payload of `access.changed`.
type AccessChangedPayload struct {
	Cause             string `json:"cause"`
	GrantID           ID     `json:"grant_id,omitzero"`
	GroupID           ID     `json:"group_id,omitzero"`
	PermissionVersion int64  `json:"permission_version"`
	PrincipalID       ID     `json:"principal_id"`
}

// AccessList A page of Access items.
type AccessList = Page[Access]

// AccessSource One cause of access.
type AccessSource struct {
	GrantID ID `json:"grant_id,omitzero"`
	GroupID ID `json:"group_id,omitzero"`

	// Kind A grant to the principal, a grant to one of its groups, or a rule such as the owner's.
	Kind   SourceKind `json:"kind"`
	RuleID string     `json:"rule_id,omitzero"`

	// Target A place. Only the instance has no ID.
	Target *Target `json:"target,omitzero"`
}

// Action An action. Its properties may hold `agent_id` and `mentioned`.
type Action struct {
	Name       string         `json:"name"`
	Properties jsontext.Value `json:"properties,omitzero"`
}

// ActionResults The actions that were found.
type ActionResults struct {
	// Page The token for the next page of a search. It is empty on the last page.
	Page    NextPage `json:"page"`
	Results []Action `json:"results"`
}

// Agent An AI agent.
type Agent struct {
	// BillingMode Who pays for an agent's work.
	BillingMode BillingMode `json:"billing_mode"`
	CreatedAt   Time        `json:"created_at"`

	// CredentialHolderID The person whose subscription a personal agent uses.
	CredentialHolderID ID       `json:"credential_holder_id,omitzero"`
	DisplayName        string   `json:"display_name"`
	Handle             string   `json:"handle"`
	ID                 ID       `json:"id"`
	Labels             []string `json:"labels"`

	// OperatorConfig What an owner lets an agent do in the channels it serves.
	OperatorConfig OperatorConfig `json:"operator_config"`

	// ReportedToolClass How far an agent's tools reach, in ascending order.
	ReportedToolClass ToolClass `json:"reported_tool_class,omitzero"`

	// Status Whether a principal can act at all.
	Status PrincipalStatus `json:"status"`

	// ToolClass How far an agent's tools reach, in ascending order.
	ToolClass  ToolClass `json:"tool_class"`
	Version    int64     `json:"version"`
	WebhookURL string    `json:"webhook_url,omitzero"`
}

// AgentChannelConfig A channel as its operator sees it.
type AgentChannelConfig struct {
	// Behavior How agents behave in a channel.
	Behavior        ChannelBehavior `json:"behavior"`
	ChannelID       ID              `json:"channel_id"`
	SettingsVersion int64           `json:"settings_version"`
}

// AgentChannelConfigList A page of AgentChannelConfig items.
type AgentChannelConfigList = Page[AgentChannelConfig]

// AgentCreate A new agent. A personal one needs a credential holder.
type AgentCreate struct {
	// BillingMode Who pays for an agent's work.
	BillingMode        BillingMode `json:"billing_mode"`
	CredentialHolderID ID          `json:"credential_holder_id,omitzero"`

	// DisplayName A name that is shown to people.
	DisplayName Name `json:"display_name"`

	// Handle A short name, unique among all principals, ignoring case.
	Handle Handle `json:"handle"`

	// Labels Free-form labels that rules can refer to.
	Labels Labels `json:"labels,omitzero"`

	// OperatorConfig The options to set. A new agent supports components by default.
	OperatorConfig OperatorConfigUpdate `json:"operator_config,omitzero"`

	// ToolClass How far an agent's tools reach, in ascending order.
	ToolClass ToolClass `json:"tool_class"`
}

// AgentLease Makes one process the only one that serves the agent. While another holds the lease, the heartbeat gets 409 with the reason `lease_held`. Taking it over ends the agent's started runs.
type AgentLease struct {
	// KeepWaitingRuns A takeover leaves the runs that wait for input.
	KeepWaitingRuns bool `json:"keep_waiting_runs,omitzero"`

	// ProcessID Chosen at random when the process starts.
	ProcessID ID `json:"process_id"`

	// Seconds How long the lease lasts from now. 0 gives it up.
	Seconds int `json:"seconds"`
}

// AgentList A page of Agent items.
type AgentList = Page[Agent]

// AgentUpdate The fields of an agent to change.
type AgentUpdate struct {
	// BillingMode Who pays for an agent's work.
	BillingMode        *BillingMode `json:"billing_mode,omitzero"`
	CredentialHolderID *ID          `json:"credential_holder_id,omitzero"`

	// DisplayName A name that is shown to people.
	DisplayName *Name `json:"display_name,omitzero"`

	// Handle A short name, unique among all principals, ignoring case.
	Handle *Handle `json:"handle,omitzero"`

	// Labels Free-form labels that rules can refer to.
	Labels *Labels `json:"labels,omitzero"`

	// OperatorConfig The options to set. A new agent supports components by default.
	OperatorConfig OperatorConfigUpdate `json:"operator_config,omitzero"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason,omitzero"`

	// ToolClass How far an agent's tools reach, in ascending order.
	ToolClass *ToolClass `json:"tool_class,omitzero"`
}

// App An integration that is not an agent.
type App struct {
	CreatedAt   Time       `json:"created_at"`
	DisplayName string     `json:"display_name"`
	Handle      string     `json:"handle"`
	ID          ID         `json:"id"`
	Scopes      []AppScope `json:"scopes"`

	// Status Whether a principal can act at all.
	Status  PrincipalStatus `json:"status"`
	Version int64           `json:"version"`
}

// AppCreate A new app.
type AppCreate struct {
	// DisplayName A name that is shown to people.
	DisplayName Name `json:"display_name"`

	// Handle A short name, unique among all principals, ignoring case.
	Handle Handle     `json:"handle"`
	Scopes []AppScope `json:"scopes"`
}

// AppList A page of App items.
type AppList = Page[App]

// AppScope A part of the API that an app may use.
type AppScope string

// Approval An open card, with the components that the caller may operate.
type Approval struct {
	ChannelID    ID   `json:"channel_id"`
	ComponentIDs []ID `json:"component_ids"`

	// Message A message. A deleted one has neither text nor components.
	Message Message `json:"message"`
}

// ApprovalList A page of Approval items.
type ApprovalList = Page[Approval]

// AttemptID A random ID that a client keeps secret. A retry with the same ID may reuse the TOTP code.
type AttemptID = ID

// AuditDecision How a request was decided.
type AuditDecision string

// AuditDetails The details that an audit entry can record about a change. There is no field for message text, form values or secrets.
type AuditDetails struct {
	AgentID ID `json:"agent_id,omitzero"`

	// AppliedBy The account and machine that applied rules, as USER@HOST.
	AppliedBy   string `json:"applied_by,omitzero"`
	ApproverIDs []ID   `json:"approver_ids,omitzero"`

	// BillingMode Who pays for an agent's work.
	BillingMode  BillingMode  `json:"billing_mode,omitzero"`
	CallDigest   string       `json:"call_digest,omitzero"`
	CallID       ID           `json:"call_id,omitzero"`
	Capabilities []Capability `json:"capabilities,omitzero"`

	// CardDigest The SHA-256 of what an approval card showed.
	CardDigest string `json:"card_digest,omitzero"`
	ChannelID  ID     `json:"channel_id,omitzero"`
	Choice     string `json:"choice,omitzero"`

	// ComponentType The kind of control.
	ComponentType   ComponentType `json:"component_type,omitzero"`
	EntitiesDeleted []string      `json:"entities_deleted,omitzero"`
	EntitiesWritten []string      `json:"entities_written,omitzero"`
	ExpiresAt       Time          `json:"expires_at,omitzero"`
	ExternalID      string        `json:"external_id,omitzero"`
	GrantID         ID            `json:"grant_id,omitzero"`
	GroupID         ID            `json:"group_id,omitzero"`
	InteractionID   ID            `json:"interaction_id,omitzero"`
	Labels          []string      `json:"labels,omitzero"`

	// Level How much a principal may do at a place, in ascending order.
	Level      Level  `json:"level,omitzero"`
	ManagedBy  ID     `json:"managed_by,omitzero"`
	MessageID  ID     `json:"message_id,omitzero"`
	Mode       string `json:"mode,omitzero"`
	NotifierID ID     `json:"notifier_id,omitzero"`
	Op         string `json:"op,omitzero"`
	ReadOnly   *bool  `json:"read_only,omitzero"`
	ReadyReset *bool  `json:"ready_reset,omitzero"`
	Reason     string `json:"reason,omitzero"`

	// RequiredCapability A right that is granted in addition to the level.
	RequiredCapability Capability `json:"required_capability,omitzero"`

	// RestrictedTo Who may operate a component. Owners pass every restriction.
	RestrictedTo Restriction `json:"restricted_to,omitzero"`
	RunID        ID          `json:"run_id,omitzero"`
	Scopes       []AppScope  `json:"scopes,omitzero"`
	SiteResource string      `json:"site_resource,omitzero"`
	SiteSubject  string      `json:"site_subject,omitzero"`
	Stage        string      `json:"stage,omitzero"`
	SubjectID    ID          `json:"subject_id,omitzero"`
	TargetID     ID          `json:"target_id,omitzero"`
	ThreadID     ID          `json:"thread_id,omitzero"`
	TokenID      ID          `json:"token_id,omitzero"`
	Tool         string      `json:"tool,omitzero"`

	// ToolClass How far an agent's tools reach, in ascending order.
	ToolClass ToolClass `json:"tool_class,omitzero"`
	UserID    ID        `json:"user_id,omitzero"`
	Version   int64     `json:"version,omitzero"`
}

// AuditEntry One decision in the audit log.
type AuditEntry struct {
	Action string `json:"action"`

	// ActorHandle The actor's handle as it is now.
	ActorHandle   string `json:"actor_handle,omitzero"`
	ActorID       ID     `json:"actor_id,omitzero"`
	CorrelationID string `json:"correlation_id"`

	// Count How many identical denials the entry stands for.
	Count int `json:"count"`

	// Decision How a request was decided.
	Decision   AuditDecision `json:"decision"`
	DenyReason string        `json:"deny_reason,omitzero"`

	// Details The details that an audit entry can record about a change. There is no field for message text, form values or secrets.
	Details      AuditDetails `json:"details"`
	OccurredAt   Time         `json:"occurred_at"`
	PolicyDigest string       `json:"policy_digest"`
	PolicyIDs    []string     `json:"policy_ids"`

	// Resource What a decision was about.
	Resource AuditResource `json:"resource"`
	Seq      int64         `json:"seq"`
}

// AuditEntryList A page of AuditEntry items.
type AuditEntryList = Page[AuditEntry]

// AuditResource What a decision was about.
type AuditResource struct {
	ID   ID     `json:"id,omitzero"`
	Kind string `json:"kind"`
}

// AuditVerification The result of checking the chain.
type AuditVerification struct {
	Entries     int64 `json:"entries"`
	FirstBadSeq int64 `json:"first_bad_seq,omitzero"`

	// Head The hash of the last entry. Keep it elsewhere to notice a shortened log.
	Head string `json:"head"`
	OK   bool   `json:"ok"`
}

// AuthZENConfiguration The endpoints of the decision API.
type AuthZENConfiguration struct {
	AccessEvaluationEndpoint  string `json:"access_evaluation_endpoint"`
	AccessEvaluationsEndpoint string `json:"access_evaluations_endpoint"`
	PolicyDecisionPoint       string `json:"policy_decision_point"`
	SearchActionEndpoint      string `json:"search_action_endpoint"`
	SearchResourceEndpoint    string `json:"search_resource_endpoint"`
	SearchSubjectEndpoint     string `json:"search_subject_endpoint"`
}

// BatchEvaluation The decisions in order or, for a batch without items, the one decision.
type BatchEvaluation struct {
	// Context The reason for a decision.
	Context     *EvaluationContext `json:"context,omitzero"`
	Decision    *bool              `json:"decision,omitzero"`
	Evaluations []Evaluation       `json:"evaluations,omitzero"`
}

// BatchItem One request of a batch.
type BatchItem struct {
	// Action An action. Its properties may hold `agent_id` and `mentioned`.
	Action  *Action        `json:"action,omitzero"`
	Context jsontext.Value `json:"context,omitzero"`

	// Resource A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Resource *Entity `json:"resource,omitzero"`

	// Subject A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Subject *Entity `json:"subject,omitzero"`
}

// BatchOptions How a batch is decided.
type BatchOptions struct {
	// EvaluationsSemantic When a batch stops.
	EvaluationsSemantic BatchSemantic `json:"evaluations_semantic,omitzero"`

	// Reasons Give each item its reason.
	Reasons bool `json:"reasons,omitzero"`
}

// BatchRequest Several requests. An item's members override the top-level ones. Without items, the top level is the only request.
type BatchRequest struct {
	// Action An action. Its properties may hold `agent_id` and `mentioned`.
	Action  *Action        `json:"action,omitzero"`
	Context jsontext.Value `json:"context,omitzero"`

	// Evaluations Each has the shape of BatchItem. One that does not is denied with `context.error`.
	Evaluations []jsontext.Value `json:"evaluations,omitzero"`

	// Options How a batch is decided.
	Options BatchOptions `json:"options,omitzero"`

	// Resource A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Resource *Entity `json:"resource,omitzero"`

	// Subject A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Subject *Entity `json:"subject,omitzero"`
}

// BatchSemantic When a batch stops.
type BatchSemantic string

// BillingMode Who pays for an agent's work.
type BillingMode string

// ButtonDefinition A button. Its style defaults to `secondary`.
type ButtonDefinition struct {
	// Icon A symbol that every client can draw.
	Icon  Icon   `json:"icon,omitzero"`
	Label string `json:"label"`

	// Style The role of a button, from which clients choose its color.
	Style ButtonStyle `json:"style,omitzero"`
	Value string      `json:"value"`
}

// ButtonStyle The role of a button, from which clients choose its color.
type ButtonStyle string

// Call A tool call that waited, counts toward a total or is audited.
type Call struct {
	// Agent The fields needed to display a principal.
	Agent   PrincipalRef `json:"agent"`
	AgentID ID           `json:"agent_id"`
	Answers []CallAnswer `json:"answers,omitzero"`

	// Arguments Absent after `calls.retention`.
	Arguments jsontext.Value `json:"arguments,omitzero"`
	ChannelID ID             `json:"channel_id"`

	// Choices The answers that the caller could give now or after a step-up.
	Choices   []CallChoice `json:"choices,omitzero"`
	CreatedAt Time         `json:"created_at"`

	// Description The tool's pinned description at the time.
	Description string `json:"description,omitzero"`
	Digest      string `json:"digest"`

	// EffectiveArguments The arguments with their defaults, if that differs.
	EffectiveArguments jsontext.Value `json:"effective_arguments,omitzero"`
	EndedAt            Time           `json:"ended_at,omitzero"`

	// ExpiresAt When the wait, the approval or a person's denial ends.
	ExpiresAt Time       `json:"expires_at,omitzero"`
	ID        ID         `json:"id"`
	Needs     []CallNeed `json:"needs,omitzero"`

	// Note The agent's note for approvers.
	Note string `json:"note,omitzero"`

	// Outcome The outcome of an allowed call. `unknown` means that a gateway forwarded it and has received no response.
	Outcome CallOutcome `json:"outcome,omitzero"`
	Reason  string      `json:"reason,omitzero"`

	// Requester The fields needed to display a principal.
	Requester *PrincipalRef `json:"requester,omitzero"`

	// RequesterID Absent if the agent acts on its own behalf.
	RequesterID ID `json:"requester_id,omitzero"`
	RunID       ID `json:"run_id,omitzero"`

	// State The state of a tool call. Only `waiting` and `approved` can still change.
	State    CallState `json:"state"`
	ThreadID ID        `json:"thread_id,omitzero"`
	TokenID  ID        `json:"token_id"`
	Tool     string    `json:"tool"`

	// Unapprovable The people who may currently approve the call cannot meet its requirements.
	Unapprovable bool   `json:"unapprovable,omitzero"`
	URL          string `json:"url"`
}

// CallAnswer An answer that was given.
type CallAnswer struct {
	// Choice An answer to a call. `session` and `always` also cover later calls of its tool.
	Choice    CallChoice `json:"choice"`
	Comment   string     `json:"comment,omitzero"`
	CreatedAt Time       `json:"created_at"`

	// Person The fields needed to display a principal.
	Person   PrincipalRef `json:"person"`
	PersonID ID           `json:"person_id"`

	// Void The answer does not count, because the person no longer has the right to give it.
	Void bool `json:"void,omitzero"`
}

// CallAnswerCreate A person's answer to the call with this digest.
type CallAnswerCreate struct {
	// Choice An answer to a call. `session` and `always` also cover later calls of its tool.
	Choice CallChoice `json:"choice"`

	// Comment The agent can read it.
	Comment string `json:"comment,omitzero"`
	Digest  string `json:"digest"`
}

// CallChoice An answer to a call. `session` and `always` also cover later calls of its tool.
type CallChoice string

// CallCreate A tool call.
type CallCreate struct {
	Arguments jsontext.Value `json:"arguments,omitzero"`

	// Note A note for approvers, shown as coming from the agent.
	Note string `json:"note,omitzero"`

	// Tool Such as `shop/refund`.
	Tool string `json:"tool"`
}

// CallDecision Whether a call is `allowed`, `waiting` or `denied`.
type CallDecision struct {
	// Comment What the person who denied it wrote.
	Comment string `json:"comment,omitzero"`

	// Detail A human-readable cause of the denial.
	Detail string `json:"detail,omitzero"`

	// Digest The SHA-256 of the tool and the arguments, independent of key order and whitespace.
	Digest    string `json:"digest"`
	ExpiresAt Time   `json:"expires_at,omitzero"`

	// ID Present only for a stored call.
	ID    ID         `json:"id,omitzero"`
	Needs []CallNeed `json:"needs,omitzero"`

	// Pointer The argument that caused the denial.
	Pointer string `json:"pointer,omitzero"`
	Reason  string `json:"reason,omitzero"`

	// Receipt A JWT that proves that this stored call was allowed.
	Receipt string `json:"receipt,omitzero"`

	// State The state of a tool call. Only `waiting` and `approved` can still change.
	State CallState `json:"state"`

	// Unapprovable The people who may currently approve the call cannot meet its requirements.
	Unapprovable bool   `json:"unapprovable,omitzero"`
	URL          string `json:"url,omitzero"`
}

// CallList A page of Call items.
type CallList = Page[Call]

// CallNeed A requirement that a waiting call has not met yet.
type CallNeed struct {
	Reason string `json:"reason"`
	Rule   string `json:"rule"`
	Text   string `json:"text"`
}

// CallOutcome The outcome of an allowed call. `unknown` means that a gateway forwarded it and has received no response.
type CallOutcome string

// CallPayload The payload of the `call.*` events. It holds no argument.
type CallPayload struct {
	AgentID     ID     `json:"agent_id"`
	CallID      ID     `json:"call_id"`
	Digest      string `json:"digest"`
	Reason      string `json:"reason,omitzero"`
	RequesterID ID     `json:"requester_id,omitzero"`
	RunID       ID     `json:"run_id,omitzero"`

	// State The state of a tool call. Only `waiting` and `approved` can still change.
	State CallState `json:"state"`
	Tool  string    `json:"tool"`
}

// CallResult The outcome of an allowed call.
type CallResult struct {
	Outcome CallOutcome `json:"outcome"`
}

// CallState The state of a tool call. Only `waiting` and `approved` can still change.
type CallState string

// CallTokenCreate A new call token.
type CallTokenCreate struct {
	AgentID ID `json:"agent_id"`

	// Autonomous The agent acts on its own behalf and not for a person. Only owners may issue such a token.
	Autonomous bool `json:"autonomous,omitzero"`
	ChannelID  ID   `json:"channel_id"`

	// ExpiresAt By default `calls.token_ttl` from now.
	ExpiresAt Time `json:"expires_at,omitzero"`

	// Name A name that is shown to people.
	Name Name `json:"name"`
}

// Capability A right that is granted in addition to the level.
type Capability string

// Card A card with its run and answers.
type Card struct {
	// Answers The click that used a single-use component, and the caller's newest click on each other one.
	Answers   []CardAnswer `json:"answers,omitzero"`
	ChannelID ID           `json:"channel_id"`

	// Message A message. A deleted one has neither text nor components.
	Message Message `json:"message"`

	// Run One piece of an agent's work in a thread.
	Run *Run `json:"run,omitzero"`

	// Starter The fields needed to display a principal.
	Starter *PrincipalRef `json:"starter,omitzero"`
}

// CardAnswer A click without its values. Only those who may read the interaction get its `response`.
type CardAnswer struct {
	ComponentID ID   `json:"component_id"`
	CreatedAt   Time `json:"created_at"`

	// Person The fields needed to display a principal.
	Person PrincipalRef `json:"person"`

	// Response A hint for the person, within `message.max_content_bytes`.
	Response *InteractionResponse `json:"response,omitzero"`

	// State The state of an interaction. It only moves forward.
	State InteractionState `json:"state"`

	// StateReason Why the server could not deliver it.
	StateReason string `json:"state_reason,omitzero"`
}

// CardList A page of Card items.
type CardList = Page[Card]

// Change A call of another operation, with the parameters of its path and its body.
type Change struct {
	Body jsontext.Value `json:"body,omitzero"`
	ID   ID             `json:"id,omitzero"`

	// Operation Its `operationId`.
	Operation string `json:"operation"`
	UserID    ID     `json:"user_id,omitzero"`
}

// ChangeResults The response that each change would have had on its own, in order. A response without a body is `{}`.
type ChangeResults struct {
	Results []jsontext.Value `json:"results"`
}

// Changes Changes to make in this order.
type Changes struct {
	Changes []Change `json:"changes"`
}

// Channel A set of threads. A DM has participants and no space.
type Channel struct {
	ArchivedAt          Time `json:"archived_at,omitzero"`
	CreatedAt           Time `json:"created_at"`
	EffectiveOperatorID ID   `json:"effective_operator_id,omitzero"`
	ID                  ID   `json:"id"`

	// Kind A channel with a main thread, a forum without one, or a direct conversation.
	Kind         ChannelKind `json:"kind"`
	Labels       []string    `json:"labels"`
	MainThreadID ID          `json:"main_thread_id,omitzero"`
	Name         string      `json:"name"`

	// Operator The agent that serves a place.
	Operator        Operator `json:"operator"`
	ParticipantIDs  []ID     `json:"participant_ids,omitzero"`
	ReadOnly        bool     `json:"read_only"`
	SettingsVersion int64    `json:"settings_version"`
	SpaceID         ID       `json:"space_id,omitzero"`
	Version         int64    `json:"version"`
}

// ChannelBehavior How agents behave in a channel.
type ChannelBehavior struct {
	// AllowMentionedAgents A mention can invoke an agent that is not the operator.
	AllowMentionedAgents bool `json:"allow_mentioned_agents"`
	ChannelID            ID   `json:"channel_id"`

	// FreeResponse No mention is needed anywhere.
	FreeResponse bool `json:"free_response"`

	// ProjectBinding A forum's link to a development project.
	ProjectBinding *ProjectBinding `json:"project_binding,omitzero"`
	Prompt         string          `json:"prompt,omitzero"`

	// RequireMention In the main thread, only a mention triggers the operator.
	RequireMention  bool  `json:"require_mention"`
	SettingsVersion int64 `json:"settings_version"`

	// ThreadRequireMention The same for the other threads.
	ThreadRequireMention bool `json:"thread_require_mention"`
}

// ChannelBehaviorUpdate The full behavior of a channel. Absent members take their defaults.
type ChannelBehaviorUpdate struct {
	AllowMentionedAgents *bool  `json:"allow_mentioned_agents,omitzero"`
	FreeResponse         *bool  `json:"free_response,omitzero"`
	Prompt               string `json:"prompt,omitzero"`
	RequireMention       *bool  `json:"require_mention,omitzero"`
	ThreadRequireMention *bool  `json:"thread_require_mention,omitzero"`
}

// ChannelCreate A new channel.
type ChannelCreate struct {
	Kind ChannelKind `json:"kind"`

	// Name A name that is shown to people.
	Name Name `json:"name"`
}

// ChannelKind A channel with a main thread, a forum without one, or a direct conversation.
type ChannelKind string

// ChannelList A page of Channel items.
type ChannelList = Page[Channel]

// ChannelPayload The payload of `channel.created`, `channel.updated` and `channel.archived`.
type ChannelPayload struct {
	// Channel A set of threads. A DM has participants and no space.
	Channel Channel `json:"channel"`
}

// ChannelUpdate The fields of a channel to change.
type ChannelUpdate struct {
	// Name A name that is shown to people.
	Name *Name `json:"name,omitzero"`
}

// Component A control on a card.
type Component struct {
	CustomID string `json:"custom_id"`

	// Definition What a component shows, in the shape of its type.
	Definition Definition `json:"definition"`
	ExpiresAt  Time       `json:"expires_at"`
	ID         ID         `json:"id"`
	MessageID  ID         `json:"message_id"`
	Position   int        `json:"position"`

	// RequiredCapability A right that is granted in addition to the level.
	RequiredCapability Capability `json:"required_capability,omitzero"`

	// RestrictedTo Who may operate a component. Owners pass every restriction.
	RestrictedTo Restriction `json:"restricted_to"`
	RunID        ID          `json:"run_id,omitzero"`
	SingleUse    bool        `json:"single_use"`

	// State Whether a component can be operated, and if not, why.
	State ComponentState `json:"state"`

	// Type The kind of control.
	Type   ComponentType `json:"type"`
	UsedAt Time          `json:"used_at,omitzero"`
	UsedBy ID            `json:"used_by,omitzero"`

	// UsedChoice The choice recorded for the click that used it: `once`, `session`, `always` or `deny`.
	UsedChoice string `json:"used_choice,omitzero"`
	Version    int64  `json:"version"`
}

// ComponentCreate A control for a new card. `restricted_to` defaults to `run_starter` with `approve_actions`, and else to `any`.
type ComponentCreate struct {
	// CustomID The agent's own name for it, unique on the card and within `component.custom_id_max_chars`.
	CustomID string `json:"custom_id"`

	// Definition What a component shows, in the shape of its type.
	Definition Definition `json:"definition"`

	// ExpiresAt By default `component.default_ttl` from now. It is shortened to how long the card's run can wait.
	ExpiresAt Time `json:"expires_at,omitzero"`

	// RequiredCapability A right that is granted in addition to the level.
	RequiredCapability Capability `json:"required_capability,omitzero"`

	// RestrictedTo Who may operate a component. Owners pass every restriction.
	RestrictedTo Restriction `json:"restricted_to,omitzero"`

	// SingleUse Using it disables the card's other single-use components.
	SingleUse *bool `json:"single_use,omitzero"`

	// Type The kind of control.
	Type ComponentType `json:"type"`
}

// ComponentState Whether a component can be operated, and if not, why.
type ComponentState string

// ComponentType The kind of control.
type ComponentType string

// ComponentUpdate The fields of a component to change.
type ComponentUpdate struct {
	// Definition What a component shows, in the shape of its type.
	Definition Definition `json:"definition,omitzero"`

	// State Whether a component can be operated, and if not, why.
	State *ComponentState `json:"state,omitzero"`
}

// DMCreate The people to talk to.
type DMCreate struct {
	UserIDs []ID `json:"user_ids"`
}

// Definition What a component shows, in the shape of its type.
type Definition = jsontext.Value

// DirectoryEntry A person, group, agent, app, space or channel, with its name.
type DirectoryEntry struct {
	// Channel A set of threads. A DM has participants and no space.
	Channel *Channel `json:"channel,omitzero"`
	Handle  string   `json:"handle,omitzero"`
	ID      ID       `json:"id"`

	// Inactive Whether it is disabled or archived.
	Inactive bool `json:"inactive,omitzero"`

	// Kind What an entry of the directory is.
	Kind      EntryKind `json:"kind"`
	Name      string    `json:"name"`
	SpaceID   ID        `json:"space_id,omitzero"`
	SpaceName string    `json:"space_name,omitzero"`
}

// DirectoryEntryList A page of DirectoryEntry items.
type DirectoryEntryList = Page[DirectoryEntry]

// Email The address for a person's notifications, such as alex@example.com. The empty string means none.
type Email = string

// EnrollRequest A single-use enrollment code, the password to set, and the authenticator's key with its current code. If no key is given, the response contains a new one.
type EnrollRequest struct {
	// AttemptID A random ID that a client keeps secret. A retry with the same ID may reuse the TOTP code.
	AttemptID AttemptID `json:"attempt_id,omitzero"`
	Code      string    `json:"code"`

	// CommandLine Open a session that will be kept in a file, and so cannot answer a card or a call.
	CommandLine bool   `json:"command_line,omitzero"`
	Password    string `json:"password"`
	TOTPCode    string `json:"totp_code,omitzero"`
	TOTPSecret  string `json:"totp_secret,omitzero"`
}

// Enrollment A key for the authenticator. It takes effect once `enroll` has confirmed it.
type Enrollment struct {
	Handle     string `json:"handle"`
	TOTPSecret string `json:"totp_secret"`
	TOTPURI    string `json:"totp_uri"`
}

// EnrollmentCodeCreate A request for a new enrollment code.
type EnrollmentCodeCreate struct {
	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason,omitzero"`
}

// EnrollmentCreate An enrollment code.
type EnrollmentCreate struct {
	Code string `json:"code"`
}

// Entity A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
type Entity struct {
	ID         string         `json:"id,omitzero"`
	Properties jsontext.Value `json:"properties,omitzero"`
	Type       string         `json:"type"`
}

// EntityBatch Entities to create or replace whole, and entities to delete. None may be named twice.
type EntityBatch struct {
	Delete []EntityUID  `json:"delete,omitzero"`
	Write  []SiteEntity `json:"write,omitzero"`
}

// EntityResults The subjects or resources that were found.
type EntityResults struct {
	// Page The token for the next page of a search. It is empty on the last page.
	Page    NextPage `json:"page"`
	Results []Entity `json:"results"`
}

// EntityUID The name of an entity. Its type is written as the schema does, such as `Shop::Order`.
type EntityUID struct {
	ID   string `json:"id"`
	Type string `json:"type"`
}

// EntryKind What an entry of the directory is.
type EntryKind string

// Evaluation A decision.
type Evaluation struct {
	// Context The reason for a decision.
	Context  *EvaluationContext `json:"context,omitzero"`
	Decision bool               `json:"decision"`
}

// EvaluationContext The reason for a decision.
type EvaluationContext struct {
	// Error Why an item of a batch could not be decided.
	Error     *EvaluationError `json:"error,omitzero"`
	PolicyIDs []string         `json:"policy_ids,omitzero"`
	Reason    string           `json:"reason,omitzero"`

	// StepUpRequired Whether the denial's outcome is `step_up_required`, so that a step-up may help.
	StepUpRequired bool `json:"step_up_required,omitzero"`
}

// EvaluationError Why an item of a batch could not be decided.
type EvaluationError struct {
	Message string `json:"message"`
	Status  int    `json:"status"`
}

// EvaluationRequest An authorization request to decide.
type EvaluationRequest struct {
	// Action An action. Its properties may hold `agent_id` and `mentioned`.
	Action  Action         `json:"action"`
	Context jsontext.Value `json:"context,omitzero"`

	// Resource A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Resource Entity `json:"resource"`

	// Subject A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Subject Entity `json:"subject"`
}

// Event A change, as the feed, the inbox and webhooks report it.
type Event struct {
	// Actor The fields needed to display a principal.
	Actor         *PrincipalRef `json:"actor,omitzero"`
	CorrelationID string        `json:"correlation_id"`
	ID            ID            `json:"id"`

	// InvocationToken Only in the inbox and in webhooks.
	InvocationToken string `json:"invocation_token,omitzero"`
	OccurredAt      Time   `json:"occurred_at"`

	// Payload One of the payload schemas, each of which names its event types.
	Payload jsontext.Value `json:"payload"`

	// Resource What an event is about.
	Resource EventResource `json:"resource"`

	// Scope Where an event happened.
	Scope EventScope `json:"scope"`
	Seq   int64      `json:"seq"`

	// Type What happened. The last six types reach only the inbox of an agent.
	Type EventType `json:"type"`
}

// EventAck The events that an agent has dealt with.
type EventAck struct {
	EventIDs []ID `json:"event_ids"`
}

// EventPage A page of the feed.
type EventPage struct {
	Items []Event `json:"items"`

	// NextAfter The `after` of the next call.
	NextAfter int64 `json:"next_after"`
}

// EventResource What an event is about.
type EventResource struct {
	ID      ID     `json:"id"`
	Kind    string `json:"kind"`
	Version int64  `json:"version,omitzero"`
}

// EventScope Where an event happened.
type EventScope struct {
	ChannelID ID `json:"channel_id,omitzero"`
	SpaceID   ID `json:"space_id,omitzero"`
	ThreadID  ID `json:"thread_id,omitzero"`
}

// EventType What happened. The last six types reach only the inbox of an agent.
type EventType string

// ExchangeRequest An ID token of the issuer in `auth.oidc.issuer`.
type ExchangeRequest struct {
	IDToken string `json:"id_token"`
}

// Explanation A decision with the rules and facts behind it, as `assent policy explain` gives it.
type Explanation = jsontext.Value

// ExternalIDUpdate The `sub` of the ID tokens that are to sign a person in.
type ExternalIDUpdate struct {
	ExternalID string `json:"external_id"`

	// ManagedBy An app that is to provision the person by SCIM from now on.
	ManagedBy ID `json:"managed_by,omitzero"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
}

// FieldError One validation error in a request.
type FieldError struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`

	// Pointer A JSON pointer into the body, or `#path/NAME` and the like for a parameter.
	Pointer string `json:"pointer"`
}

// FieldType The kind of value that a form field takes.
type FieldType string

// FormDefinition A form of at most `component.form_max_fields` fields.
type FormDefinition struct {
	Fields      []FormField `json:"fields"`
	SubmitLabel string      `json:"submit_label,omitzero"`
	Title       string      `json:"title"`
}

// FormField One field. Its name is unique in the form.
type FormField struct {
	// Choices Distinct strings. Required for `choice`, and not allowed for other types.
	Choices []string `json:"choices,omitzero"`
	Label   string   `json:"label"`

	// MaxLength In characters. Only for `text` and `textarea`.
	MaxLength *int   `json:"max_length,omitzero"`
	Name      string `json:"name"`
	Required  *bool  `json:"required,omitzero"`

	// Type The kind of value that a form field takes.
	Type FieldType `json:"type"`
}

// Grant A level and capabilities on a place and all below it. It is never edited, only revoked.
type Grant struct {
	Capabilities []Capability `json:"capabilities"`
	CreatedAt    Time         `json:"created_at"`
	CreatedBy    ID           `json:"created_by"`
	ExpiresAt    Time         `json:"expires_at,omitzero"`
	ID           ID           `json:"id"`

	// Level How much a principal may do at a place, in ascending order.
	Level        Level  `json:"level"`
	Reason       string `json:"reason"`
	RevokeReason string `json:"revoke_reason,omitzero"`
	RevokedAt    Time   `json:"revoked_at,omitzero"`
	RevokedBy    ID     `json:"revoked_by,omitzero"`

	// Subject Who is given a grant.
	Subject Subject `json:"subject"`

	// Target A place. Only the instance has no ID.
	Target Target `json:"target"`
}

// GrantCreate A grant to make or to preview.
type GrantCreate struct {
	Capabilities []Capability `json:"capabilities,omitzero"`
	ExpiresAt    Time         `json:"expires_at,omitzero"`

	// Level How much a principal may do at a place, in ascending order.
	Level Level `json:"level"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`

	// Subject Who is given a grant.
	Subject Subject `json:"subject"`

	// Target A place. Only the instance has no ID.
	Target Target `json:"target"`
}

// GrantList A page of Grant items.
type GrantList = Page[Grant]

// GrantPreview What a grant would do.
type GrantPreview struct {
	Allowed      bool           `json:"allowed"`
	Changes      []AccessChange `json:"changes"`
	DenialReason string         `json:"denial_reason,omitzero"`
	Hints        []PreviewHint  `json:"hints"`

	// Truncated There are more changes than are listed.
	Truncated bool `json:"truncated,omitzero"`
}

// Group A set of people that can be given grants.
type Group struct {
	CreatedAt Time `json:"created_at"`
	ID        ID   `json:"id"`

	// ManagedBy The app that provisions it by SCIM.
	ManagedBy ID     `json:"managed_by,omitzero"`
	Name      string `json:"name"`
}

// GroupCreate A new group.
type GroupCreate struct {
	// Name A name that is shown to people.
	Name Name `json:"name"`
}

// GroupList A page of Group items.
type GroupList = Page[Group]

// Handle A short name, unique among all principals, ignoring case.
type Handle = string

// Health The process is alive.
type Health struct {
	Status string `json:"status"`
}

// Heartbeat A report that an agent is still running.
type Heartbeat struct {
	// Lease Makes one process the only one that serves the agent. While another holds the lease, the heartbeat gets 409 with the reason `lease_held`. Taking it over ends the agent's started runs.
	Lease            *AgentLease        `json:"lease,omitzero"`
	ProjectReadiness []ProjectReadiness `json:"project_readiness,omitzero"`

	// ReportedToolClass How far an agent's tools reach, in ascending order.
	ReportedToolClass ToolClass `json:"reported_tool_class,omitzero"`
	RunIDs            []ID      `json:"run_ids,omitzero"`
}

// Holding What a principal holds at a place. Without a level it holds nothing.
type Holding struct {
	Capabilities []Capability `json:"capabilities"`

	// Level How much a principal may do at a place, in ascending order.
	Level Level `json:"level,omitzero"`
}

// Icon A symbol that every client can draw.
type Icon string

// Inbox Events for an agent. Each is delivered again after `agent.ack_timeout` unless it is acknowledged.
type Inbox struct {
	Items []Event `json:"items"`
}

// Interaction A person's use of a component.
type Interaction struct {
	ClientInteractionID ID     `json:"client_interaction_id"`
	ComponentID         ID     `json:"component_id"`
	CreatedAt           Time   `json:"created_at"`
	CustomID            string `json:"custom_id"`
	ID                  ID     `json:"id"`
	MessageID           ID     `json:"message_id"`

	// Principal The fields needed to display a principal.
	Principal   PrincipalRef `json:"principal"`
	PrincipalID ID           `json:"principal_id"`

	// Response A hint for the person, within `message.max_content_bytes`.
	Response *InteractionResponse `json:"response,omitzero"`
	RunID    ID                   `json:"run_id,omitzero"`

	// State The state of an interaction. It only moves forward.
	State InteractionState `json:"state"`

	// StateReason Why the server could not deliver it.
	StateReason string `json:"state_reason,omitzero"`
	ThreadID    ID     `json:"thread_id"`
	UpdatedAt   Time   `json:"updated_at"`

	// Values Only in the response to the person and in the event to the agent.
	Values jsontext.Value `json:"values,omitzero"`
}

// InteractionCreate A click, a choice or a filled form. Sending the same `client_interaction_id` again returns the first response.
type InteractionCreate struct {
	ClientInteractionID ID `json:"client_interaction_id"`

	// SeenMessageVersion The version of the card that the person saw. Any version but the current one gets 412. So does a click without a version on an approval card whose text or definitions have changed.
	SeenMessageVersion *int64 `json:"seen_message_version,omitzero"`

	// Values `{}` for a button, `{"selected": [VALUE, ...]}` for a select, and values by field name for a form.
	Values jsontext.Value `json:"values,omitzero"`
}

// InteractionPayload The payload of `interaction.created`.
type InteractionPayload struct {
	// Interaction A person's use of a component.
	Interaction Interaction `json:"interaction"`
}

// InteractionRespond The agent's final response to an interaction.
type InteractionRespond struct {
	// Response A hint for the person, within `message.max_content_bytes`.
	Response *InteractionResponse `json:"response,omitzero"`
	State    InteractionState     `json:"state"`
}

// InteractionResponse A hint for the person, within `message.max_content_bytes`.
type InteractionResponse struct {
	Text string `json:"text,omitzero"`
}

// InteractionState The state of an interaction. It only moves forward.
type InteractionState string

// InvocationPayload The payload of `agent.invocation` and `agent.followup`.
type InvocationPayload struct {
	InteractionID ID `json:"interaction_id,omitzero"`
	MessageID     ID `json:"message_id,omitzero"`
	RunID         ID `json:"run_id"`

	// TriggerKind What set an agent to work.
	TriggerKind TriggerKind `json:"trigger_kind"`

	// TriggeredBy The fields needed to display a principal.
	TriggeredBy PrincipalRef `json:"triggered_by"`
}

// InvocationToken A signed proof of a person's right to this run.
type InvocationToken struct {
	ExpiresAt       Time   `json:"expires_at"`
	InvocationToken string `json:"invocation_token"`
}

// JWK An Ed25519 public key, as in RFC 8037.
type JWK struct {
	Alg string `json:"alg"`
	Crv string `json:"crv"`
	Kid string `json:"kid"`
	Kty string `json:"kty"`
	Use string `json:"use"`
	X   string `json:"x"`
}

// JWKS The public keys that verify invocation tokens.
type JWKS struct {
	Keys []JWK `json:"keys"`
}

// KeyRotation A request for a new signing key.
type KeyRotation struct {
	// Mode Whether tokens of the old key stay valid until they expire, or become invalid immediately.
	Mode RotationMode `json:"mode"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
}

// Labels Free-form labels that rules can refer to.
type Labels = []string

// LabelsUpdate The full set of labels.
type LabelsUpdate struct {
	// Labels Free-form labels that rules can refer to.
	Labels Labels `json:"labels"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
}

// Level How much a principal may do at a place, in ascending order.
type Level string

// LoginRequest A person's credentials.
type LoginRequest struct {
	// AttemptID A random ID that a client keeps secret. A retry with the same ID may reuse the TOTP code.
	AttemptID AttemptID `json:"attempt_id,omitzero"`

	// CommandLine Open a session that will be kept in a file, and so cannot answer a card or a call.
	CommandLine bool   `json:"command_line,omitzero"`
	Handle      string `json:"handle"`
	Password    string `json:"password"`
	TOTPCode    string `json:"totp_code"`
}

// Me The caller.
type Me struct {
	DisplayName string `json:"display_name"`
	Handle      string `json:"handle"`
	ID          ID     `json:"id"`

	// Kind A person, an agent or an app.
	Kind  PrincipalKind `json:"kind"`
	Owner bool          `json:"owner"`
}

// Membership A person's membership in a group.
type Membership struct {
	CreatedAt Time `json:"created_at"`
	ExpiresAt Time `json:"expires_at,omitzero"`
	GroupID   ID   `json:"group_id"`
	ID        ID   `json:"id"`
	UserID    ID   `json:"user_id"`
}

// MembershipCreate The person who joins, and until when.
type MembershipCreate struct {
	ExpiresAt Time `json:"expires_at,omitzero"`
	UserID    ID   `json:"user_id"`
}

// MembershipList A page of Membership items.
type MembershipList = Page[Membership]

// Message A message. A deleted one has neither text nor components.
type Message struct {
	// Author The fields needed to display a principal.
	Author      PrincipalRef `json:"author"`
	ClientMsgID ID           `json:"client_msg_id"`
	Components  []Component  `json:"components"`
	ContentMD   string       `json:"content_md"`

	// ContentTruncated Only in events: the text was cut to fit.
	ContentTruncated bool `json:"content_truncated,omitzero"`
	CreatedAt        Time `json:"created_at"`
	DeletedAt        Time `json:"deleted_at,omitzero"`
	EditedAt         Time `json:"edited_at,omitzero"`
	ID               ID   `json:"id"`

	// Kind Text alone, or text with components.
	Kind MessageKind `json:"kind"`

	// Origin The kind of author, as the server knows it.
	Origin    Origin `json:"origin"`
	ThreadID  ID     `json:"thread_id"`
	ThreadSeq int64  `json:"thread_seq"`

	// TriggerState The progress of the work that a message requested.
	TriggerState       TriggerState `json:"trigger_state,omitzero"`
	TriggerStateReason string       `json:"trigger_state_reason,omitzero"`
	TriggeredRunID     ID           `json:"triggered_run_id,omitzero"`
	Version            int64        `json:"version"`
}

// MessageCreate A new message. Only agents send cards. Sending the same `client_msg_id` again returns the first response.
type MessageCreate struct {
	ClientMsgID ID `json:"client_msg_id"`

	// Components At most `component.max_per_message`.
	Components []ComponentCreate `json:"components,omitzero"`

	// ContentMD Markdown, within `message.max_content_bytes`. `<@AGENT_ID>` mentions an agent.
	ContentMD string `json:"content_md"`

	// Kind Text alone, or text with components.
	Kind MessageKind `json:"kind,omitzero"`

	// NoTrigger Only post the message. It neither starts a run nor becomes a follow-up, even if it mentions an agent.
	NoTrigger bool `json:"no_trigger,omitzero"`

	// RunID Binds a card to the author's active run in this thread.
	RunID ID `json:"run_id,omitzero"`
}

// MessageKind Text alone, or text with components.
type MessageKind string

// MessageList A page of Message items.
type MessageList = Page[Message]

// MessagePayload The payload of `message.*`.
type MessagePayload struct {
	// Message A message. A deleted one has neither text nor components.
	Message Message `json:"message"`
}

// MessageUpdate The new text of a message, within `message.max_content_bytes`.
type MessageUpdate struct {
	ContentMD string `json:"content_md"`
}

// Name A name that is shown to people.
type Name = string

// NextPage The token for the next page of a search. It is empty on the last page.
type NextPage struct {
	NextToken string `json:"next_token"`
}

// Notice What a webhook notifier is sent.
type Notice struct {
	// Data A card or a call, without its text or arguments.
	Data      NoticeData `json:"data"`
	Timestamp Time       `json:"timestamp"`

	// Type Whether a card or call has started or stopped waiting.
	Type NoticeType `json:"type"`
}

// NoticeData A card or a call, without its text or arguments.
type NoticeData struct {
	// Agent The fields needed to display a principal.
	Agent PrincipalRef `json:"agent"`

	// Channel The names of the space and the channel, such as `Support/General`.
	Channel   string `json:"channel"`
	ChannelID ID     `json:"channel_id"`
	ExpiresAt Time   `json:"expires_at"`
	ID        ID     `json:"id"`

	// Kind `card` or `call`.
	Kind string `json:"kind"`

	// Requester The fields needed to display a principal.
	Requester *PrincipalRef `json:"requester,omitzero"`

	// State `waiting`, or the state of a call, or for a card `answered`, `expired` or `withdrawn`.
	State string `json:"state"`
	Tool  string `json:"tool,omitzero"`
	URL   string `json:"url"`
}

// NoticeType Whether a card or call has started or stopped waiting.
type NoticeType string

// Notifier Where a channel's waiting cards and calls are announced.
type Notifier struct {
	ChannelID ID   `json:"channel_id"`
	CreatedAt Time `json:"created_at"`

	// DisabledAt When the receiver answered 410. Nothing is sent after that.
	DisabledAt   Time   `json:"disabled_at,omitzero"`
	FailingSince Time   `json:"failing_since,omitzero"`
	Host         string `json:"host"`
	ID           ID     `json:"id"`

	// Kind One of Slack's incoming webhooks, or a signed Standard Webhook.
	Kind NotifierKind `json:"kind"`

	// LastFailure How the last attempt failed, such as `refused 404`.
	LastFailure string `json:"last_failure,omitzero"`

	// Secret The signing secret of a webhook notifier. Shown once, when it is generated.
	Secret string `json:"secret,omitzero"`
}

// NotifierCreate A new notifier.
type NotifierCreate struct {
	// Kind One of Slack's incoming webhooks, or a signed Standard Webhook.
	Kind NotifierKind `json:"kind"`

	// URL Its host must be in `webhook.allowed_hosts`. It is never shown again.
	URL string `json:"url"`
}

// NotifierKind One of Slack's incoming webhooks, or a signed Standard Webhook.
type NotifierKind string

// NotifierList A page of Notifier items.
type NotifierList = Page[Notifier]

// Operator The agent that serves a place.
type Operator struct {
	AgentID ID `json:"agent_id,omitzero"`

	// Mode Whether a place has its own agent, has none, or inherits its space's.
	Mode OperatorMode `json:"mode"`
}

// OperatorConfig What an owner lets an agent do in the channels it serves.
type OperatorConfig struct {
	SupportsComponents bool `json:"supports_components"`
}

// OperatorConfigUpdate The options to set. A new agent supports components by default.
type OperatorConfigUpdate struct {
	SupportsComponents *bool `json:"supports_components,omitzero"`
}

// OperatorMode Whether a place has its own agent, has none, or inherits its space's.
type OperatorMode string

// OperatorUpdate A new operator. Only `fixed` takes an agent.
type OperatorUpdate struct {
	AgentID ID `json:"agent_id,omitzero"`

	// Mode Whether a place has its own agent, has none, or inherits its space's.
	Mode OperatorMode `json:"mode"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`

	// ReassignThreads Also move existing threads, which cancels the old operator's runs there.
	ReassignThreads bool `json:"reassign_threads,omitzero"`
}

// Origin The kind of author, as the server knows it.
type Origin string

// Owner A person who administers the instance.
type Owner struct {
	CreatedAt Time `json:"created_at"`

	// User The fields needed to display a principal.
	User   PrincipalRef `json:"user"`
	UserID ID           `json:"user_id"`
}

// OwnerCreate The person who becomes an owner.
type OwnerCreate struct {
	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
	UserID ID     `json:"user_id"`
}

// OwnerList A page of Owner items.
type OwnerList = Page[Owner]

// PageRequest The page of a search to fetch.
type PageRequest struct {
	Limit int    `json:"limit,omitzero"`
	Token string `json:"token,omitzero"`
}

// PlaceAccess A space or channel as one person sees it.
type PlaceAccess struct {
	Capabilities []Capability `json:"capabilities"`
	ID           ID           `json:"id"`

	// Kind What a grant can be made on.
	Kind TargetKind `json:"kind"`

	// Level How much a principal may do at a place, in ascending order.
	Level   Level  `json:"level,omitzero"`
	Name    string `json:"name"`
	SpaceID ID     `json:"space_id,omitzero"`
}

// PlaceAccessList A page of PlaceAccess items.
type PlaceAccessList = Page[PlaceAccess]

// PreviewHint A possibly unexpected effect of a grant.
type PreviewHint struct {
	AgentID     ID     `json:"agent_id,omitzero"`
	ChannelID   ID     `json:"channel_id"`
	Code        string `json:"code"`
	Detail      string `json:"detail"`
	PrincipalID ID     `json:"principal_id,omitzero"`
}

// PrincipalKind A person, an agent or an app.
type PrincipalKind string

// PrincipalRef The fields needed to display a principal.
type PrincipalRef struct {
	DisplayName string `json:"display_name"`
	Handle      string `json:"handle"`
	ID          ID     `json:"id"`

	// Kind A person, an agent or an app.
	Kind PrincipalKind `json:"kind"`
}

// PrincipalStatus Whether a principal can act at all.
type PrincipalStatus string

// Problem An error in the form of RFC 9457. It never repeats a value that the caller sent.
type Problem struct {
	// Code The kind of a problem, for programs to branch on.
	Code          ProblemCode `json:"code"`
	CorrelationID string      `json:"correlation_id"`

	// Current The object as it is now, with `version_conflict`.
	Current  jsontext.Value `json:"current,omitzero"`
	Detail   string         `json:"detail,omitzero"`
	Errors   []FieldError   `json:"errors,omitzero"`
	Instance string         `json:"instance,omitzero"`

	// Reason The reason of the rule that denied, or a more specific cause than `code`.
	Reason string `json:"reason,omitzero"`
	Status int    `json:"status"`
	Title  string `json:"title"`
	Type   string `json:"type"`
}

// ProblemCode The kind of a problem, for programs to branch on.
type ProblemCode string

// ProjectBinding A forum's link to a development project.
type ProjectBinding struct {
	ChannelID     ID     `json:"channel_id"`
	CreatedAt     Time   `json:"created_at"`
	CreatedBy     ID     `json:"created_by"`
	DefaultBranch string `json:"default_branch,omitzero"`

	// Ready The operator has reported the workspace ready since the last change.
	Ready         bool   `json:"ready"`
	RepositoryURL string `json:"repository_url,omitzero"`

	// RunnerConfig Schema project_runner_config.v1. No secrets.
	RunnerConfig ProjectRunnerConfig `json:"runner_config"`
	Version      int64               `json:"version"`
	WorkspaceRef string              `json:"workspace_ref"`
}

// ProjectBindingUpdate A full binding. The setting `project.binding_text_max_chars` limits the length of each text except the reason.
type ProjectBindingUpdate struct {
	DefaultBranch *string `json:"default_branch,omitzero"`
	Reason        string  `json:"reason"`

	// RepositoryURL An http or https URL without credentials. It is shown and never fetched.
	RepositoryURL *string `json:"repository_url,omitzero"`

	// RunnerConfig Schema project_runner_config.v1. No secrets.
	RunnerConfig ProjectRunnerConfig `json:"runner_config,omitzero"`

	// WorkspaceRef A relative name that the runner resolves, unique ignoring case.
	WorkspaceRef string `json:"workspace_ref"`
}

// ProjectReadiness Whether a bound forum's workspace is ready. Forums that the agent does not operate are ignored.
type ProjectReadiness struct {
	ChannelID ID   `json:"channel_id"`
	Ready     bool `json:"ready"`
}

// ProjectRunnerConfig Schema project_runner_config.v1. No secrets.
type ProjectRunnerConfig struct {
	AllowedTools []string `json:"allowed_tools,omitzero"`
	Model        *string  `json:"model,omitzero"`
}

// ReadOnlyUpdate Whether a channel is read-only.
type ReadOnlyUpdate struct {
	ReadOnly bool `json:"read_only"`

	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
}

// Readiness The node can serve, with these rules in force.
type Readiness struct {
	PolicyDigest string `json:"policy_digest"`
	Status       string `json:"status"`
}

// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
type Reason = string

// ReasonBody A request that needs nothing but a reason.
type ReasonBody struct {
	// Reason Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
	Reason Reason `json:"reason"`
}

// RememberedApproval An answer that covers later calls of a tool by one agent, for one requester and in one channel.
type RememberedApproval struct {
	AgentID    ID `json:"agent_id"`
	ApproverID ID `json:"approver_id"`
	CallID     ID `json:"call_id"`
	ChannelID  ID `json:"channel_id"`

	// Choice An answer to a call. `session` and `always` also cover later calls of its tool.
	Choice      CallChoice `json:"choice"`
	CreatedAt   Time       `json:"created_at"`
	ExpiresAt   Time       `json:"expires_at,omitzero"`
	ID          ID         `json:"id"`
	RequesterID ID         `json:"requester_id,omitzero"`

	// TokenID The one token that a `session` covers.
	TokenID ID     `json:"token_id,omitzero"`
	Tool    string `json:"tool"`
}

// RememberedApprovalList A page of RememberedApproval items.
type RememberedApprovalList = Page[RememberedApproval]

// Restriction Who may operate a component. Owners pass every restriction.
type Restriction string

// RotationMode Whether tokens of the old key stay valid until they expire, or become invalid immediately.
type RotationMode string

// RuleSet Rules that are in force, or were.
type RuleSet struct {
	// AppliedAt When they last came into force.
	AppliedAt Time `json:"applied_at"`

	// AppliedBy Who applied the folder, as USER@HOST.
	AppliedBy string `json:"applied_by,omitzero"`

	// BuiltinFiles The built-in rules of that time, unless the folder is standalone.
	BuiltinFiles map[string]string `json:"builtin_files"`
	Digest       string            `json:"digest"`

	// Files The applied folder by file name.
	Files map[string]string `json:"files"`
}

// Run One piece of an agent's work in a thread.
type Run struct {
	AgentID           ID   `json:"agent_id"`
	CancelRequestedAt Time `json:"cancel_requested_at,omitzero"`
	CreatedAt         Time `json:"created_at"`
	EndedAt           Time `json:"ended_at,omitzero"`
	ID                ID   `json:"id"`

	// State The state of a run. The first three states are active.
	State       RunState `json:"state"`
	StateReason string   `json:"state_reason,omitzero"`
	StatusLine  string   `json:"status_line,omitzero"`
	Summary     string   `json:"summary,omitzero"`
	ThreadID    ID       `json:"thread_id"`

	// TriggerKind What set an agent to work.
	TriggerKind TriggerKind `json:"trigger_kind"`

	// TriggeredBy The person who started it.
	TriggeredBy             ID    `json:"triggered_by"`
	TriggeringInteractionID ID    `json:"triggering_interaction_id,omitzero"`
	TriggeringMessageID     ID    `json:"triggering_message_id,omitzero"`
	Version                 int64 `json:"version"`
	WaitingOnMessageID      ID    `json:"waiting_on_message_id,omitzero"`
}

// RunAwait The question that a run waits on.
type RunAwait struct {
	// MessageID By default the run's newest card since it last started or resumed.
	MessageID  ID     `json:"message_id,omitzero"`
	StatusLine string `json:"status_line,omitzero"`
}

// RunCancel An empty object.
type RunCancel = struct{}

// RunFinish How a run ended.
type RunFinish struct {
	Reason string `json:"reason,omitzero"`

	// RequeueFollowups Opens a new run for the follow-ups that this one did not handle, unless it was asked to cancel.
	RequeueFollowups bool `json:"requeue_followups,omitzero"`

	// ServedMessageIDs The follow-ups that `requeue_followups` leaves out.
	ServedMessageIDs []ID     `json:"served_message_ids,omitzero"`
	State            RunState `json:"state"`
	Summary          string   `json:"summary,omitzero"`
}

// RunList A page of Run items.
type RunList = Page[Run]

// RunNoticePayload The payload of `run.cancel_requested` and `run.input_closed`.
type RunNoticePayload struct {
	MessageID ID     `json:"message_id,omitzero"`
	Reason    string `json:"reason"`
	RunID     ID     `json:"run_id"`
}

// RunPayload The payload of `run.state_changed`.
type RunPayload struct {
	// Run One piece of an agent's work in a thread.
	Run Run `json:"run"`
}

// RunStart The invocation token of a delivery, and the billing mode and tool class that the agent will use.
type RunStart struct {
	// BillingModeUsed Who pays for an agent's work.
	BillingModeUsed BillingMode `json:"billing_mode_used"`
	InvocationToken string      `json:"invocation_token"`

	// ToolClassUsed How far an agent's tools reach, in ascending order.
	ToolClassUsed ToolClass `json:"tool_class_used,omitzero"`
}

// RunState The state of a run. The first three states are active.
type RunState string

// SearchRequest A search request. For the entity being searched for, give only its type.
type SearchRequest struct {
	// Action An action. Its properties may hold `agent_id` and `mentioned`.
	Action  Action         `json:"action,omitzero"`
	Context jsontext.Value `json:"context,omitzero"`

	// Page The page of a search to fetch.
	Page PageRequest `json:"page,omitzero"`

	// Resource A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Resource Entity `json:"resource"`

	// Subject A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`, `component`).
	Subject Entity `json:"subject"`
}

// SelectDefinition A choice among options. `min_values` is at most `max_values`, which is at most the number of options.
type SelectDefinition struct {
	MaxValues   *int           `json:"max_values,omitzero"`
	MinValues   *int           `json:"min_values,omitzero"`
	Options     []SelectOption `json:"options"`
	Placeholder string         `json:"placeholder,omitzero"`
}

// SelectOption One option. Its value is unique in the select.
type SelectOption struct {
	Description string `json:"description,omitzero"`
	Label       string `json:"label"`
	Value       string `json:"value"`
}

// Session A new session. Only an enrollment without a key shows the TOTP members.
type Session struct {
	ExpiresAt Time `json:"expires_at"`

	// Principal The fields needed to display a principal.
	Principal    PrincipalRef `json:"principal"`
	SessionToken string       `json:"session_token"`
	TOTPSecret   string       `json:"totp_secret,omitzero"`
	TOTPURI      string       `json:"totp_uri,omitzero"`
}

// SettingsPayload The payload of `channel.settings_changed` and `agent.config_changed`.
type SettingsPayload struct {
	ChannelID       ID    `json:"channel_id"`
	SettingsVersion int64 `json:"settings_version"`
}

// SiteEntity An entity of one of the site's own types, as in `entities.json`.
type SiteEntity struct {
	Attrs   jsontext.Value `json:"attrs,omitzero"`
	Parents []EntityUID    `json:"parents,omitzero"`
	Tags    jsontext.Value `json:"tags,omitzero"`

	// UID The name of an entity. Its type is written as the schema does, such as `Shop::Order`.
	UID EntityUID `json:"uid"`
}

// SiteEntityList A page of SiteEntity items.
type SiteEntityList = Page[SiteEntity]

// SourceKind A grant to the principal, a grant to one of its groups, or a rule such as the owner's.
type SourceKind string

// Space A set of channels.
type Space struct {
	ArchivedAt Time     `json:"archived_at,omitzero"`
	CreatedAt  Time     `json:"created_at"`
	ID         ID       `json:"id"`
	Labels     []string `json:"labels"`
	Name       string   `json:"name"`

	// Operator The agent that serves a place.
	Operator Operator `json:"operator"`
	Version  int64    `json:"version"`
}

// SpaceCreate A new space.
type SpaceCreate struct {
	// Name A name that is shown to people.
	Name Name `json:"name"`
}

// SpaceList A page of Space items.
type SpaceList = Page[Space]

// SpacePayload The payload of `space.*`.
type SpacePayload struct {
	// Space A set of channels.
	Space Space `json:"space"`
}

// SpaceUpdate The fields of a space to change.
type SpaceUpdate struct {
	// Name A name that is shown to people.
	Name *Name `json:"name,omitzero"`
}

// StepUp When the session was last confirmed.
type StepUp struct {
	// SessionToken Only for a `command_line` session, which itself stays unconfirmed: the token of a confirmed session to use instead.
	SessionToken string `json:"session_token,omitzero"`
	SteppedUpAt  Time   `json:"stepped_up_at"`
}

// StepUpRequest A TOTP code that has not been used yet.
type StepUpRequest struct {
	// AttemptID A random ID that a client keeps secret. A retry with the same ID may reuse the TOTP code.
	AttemptID AttemptID `json:"attempt_id,omitzero"`
	TOTPCode  string    `json:"totp_code"`
}

// Subject Who is given a grant.
type Subject struct {
	ID ID `json:"id"`

	// Kind What can be given a grant.
	Kind SubjectKind `json:"kind"`
}

// SubjectKind What can be given a grant.
type SubjectKind string

// Target A place. Only the instance has no ID.
type Target struct {
	ID ID `json:"id,omitzero"`

	// Kind What a grant can be made on.
	Kind TargetKind `json:"kind"`
}

// TargetKind What a grant can be made on.
type TargetKind string

// Thread A conversation in a channel.
type Thread struct {
	ChannelID  ID     `json:"channel_id"`
	CreatedAt  Time   `json:"created_at"`
	CreatedBy  ID     `json:"created_by,omitzero"`
	ID         ID     `json:"id"`
	Main       bool   `json:"main"`
	OperatorID ID     `json:"operator_id,omitzero"`
	Title      string `json:"title"`
}

// ThreadCreate A new thread.
type ThreadCreate struct {
	// Title A name that is shown to people.
	Title Name `json:"title"`
}

// ThreadHistory A page of a thread, with everything needed to display it.
type ThreadHistory struct {
	// Items Newest first.
	Items []Message `json:"items"`

	// NextCursor The cursor for older messages.
	NextCursor string `json:"next_cursor,omitzero"`

	// Runs The thread's newest run and those that these cards are bound to, newest first.
	Runs []Run `json:"runs"`
}

// ThreadList A page of Thread items.
type ThreadList = Page[Thread]

// ThreadPayload The payload of `thread.created`.
type ThreadPayload struct {
	// Thread A conversation in a channel.
	Thread Thread `json:"thread"`
}

// Token An API token, or a call token, which names its agent and channel.
type Token struct {
	AgentID     ID     `json:"agent_id,omitzero"`
	ChannelID   ID     `json:"channel_id,omitzero"`
	CreatedAt   Time   `json:"created_at"`
	ExpiresAt   Time   `json:"expires_at,omitzero"`
	ID          ID     `json:"id"`
	Name        string `json:"name"`
	PrincipalID ID     `json:"principal_id"`
	RevokedAt   Time   `json:"revoked_at,omitzero"`
	RunID       ID     `json:"run_id,omitzero"`

	// Token Shown once, when it is issued.
	Token string `json:"token,omitzero"`
}

// TokenCreate A new API token. Without `expires_at`, a person's lasts `auth.personal_token_ttl` and others do not expire.
type TokenCreate struct {
	ExpiresAt Time `json:"expires_at,omitzero"`

	// Name A name that is shown to people.
	Name Name `json:"name"`
}

// TokenList A page of Token items.
type TokenList = Page[Token]

// TokenRenewal The invocation token to replace.
type TokenRenewal struct {
	InvocationToken string `json:"invocation_token"`
}

// ToolClass How far an agent's tools reach, in ascending order.
type ToolClass string

// TriggerKind What set an agent to work.
type TriggerKind string

// TriggerState The progress of the work that a message requested.
type TriggerState string

// User A person.
type User struct {
	CreatedAt   Time   `json:"created_at"`
	DisplayName string `json:"display_name"`
	Email       string `json:"email,omitzero"`

	// EnrollmentCode Shown once, when it is issued.
	EnrollmentCode string `json:"enrollment_code,omitzero"`

	// ExternalID The `sub` of their ID tokens.
	ExternalID string   `json:"external_id,omitzero"`
	Handle     string   `json:"handle"`
	ID         ID       `json:"id"`
	Labels     []string `json:"labels"`

	// ManagedBy The app that provisions them by SCIM.
	ManagedBy ID   `json:"managed_by,omitzero"`
	Owner     bool `json:"owner"`

	// Status Whether a principal can act at all.
	Status  PrincipalStatus `json:"status"`
	Version int64           `json:"version"`
}

// UserCreate A new person.
type UserCreate struct {
	// DisplayName A name that is shown to people.
	DisplayName Name `json:"display_name"`

	// Email The address for a person's notifications, such as alex@example.com. The empty string means none.
	Email      Email  `json:"email,omitzero"`
	ExternalID string `json:"external_id,omitzero"`

	// Handle A short name, unique among all principals, ignoring case.
	Handle Handle `json:"handle"`
}

// UserList A page of User items.
type UserList = Page[User]

// UserUpdate The fields of a person to change.
type UserUpdate struct {
	// DisplayName A name that is shown to people.
	DisplayName *Name `json:"display_name,omitzero"`

	// Email The address for a person's notifications, such as alex@example.com. The empty string means none.
	Email *Email `json:"email,omitzero"`
}

// Webhook Where an agent's deliveries go.
type Webhook struct {
	AgentID ID `json:"agent_id"`

	// Secret The Standard Webhooks signing secret, shown once.
	Secret string `json:"secret,omitzero"`
	URL    string `json:"url"`
}

// WebhookUpdate A URL on a host in `webhook.allowed_hosts`.
type WebhookUpdate struct {
	URL string `json:"url"`
}
