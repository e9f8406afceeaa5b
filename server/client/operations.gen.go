// Code generated from schemas/openapi.yaml by oapi-codegen. DO NOT EDIT.

package client

import (
	"context"

	"example.com/assent/schemas"
)

// GetAuthZENConfiguration calls GET /.well-known/authzen-configuration: list the endpoints of the decision API.
func (c *Client) GetAuthZENConfiguration(ctx context.Context, opts ...Option) (answer schemas.AuthZENConfiguration, err error) {
	err = c.do(ctx, "GET", "/.well-known/authzen-configuration", nil, &answer, opts)
	return answer, err
}

// Evaluate calls POST /access/v1/evaluation: decide one request.
func (c *Client) Evaluate(ctx context.Context, body schemas.EvaluationRequest, opts ...Option) (answer schemas.Evaluation, err error) {
	err = c.do(ctx, "POST", "/access/v1/evaluation", body, &answer, opts)
	return answer, err
}

// EvaluateBatch calls POST /access/v1/evaluations: decide several requests.
func (c *Client) EvaluateBatch(ctx context.Context, body schemas.BatchRequest, opts ...Option) (answer schemas.BatchEvaluation, err error) {
	err = c.do(ctx, "POST", "/access/v1/evaluations", body, &answer, opts)
	return answer, err
}

// SearchActions calls POST /access/v1/search/action: find what a subject may do on a resource.
func (c *Client) SearchActions(ctx context.Context, body schemas.SearchRequest, opts ...Option) (answer schemas.ActionResults, err error) {
	err = c.do(ctx, "POST", "/access/v1/search/action", body, &answer, opts)
	return answer, err
}

// SearchResources calls POST /access/v1/search/resource: find the resources on which a subject may do an action.
func (c *Client) SearchResources(ctx context.Context, body schemas.SearchRequest, opts ...Option) (answer schemas.EntityResults, err error) {
	err = c.do(ctx, "POST", "/access/v1/search/resource", body, &answer, opts)
	return answer, err
}

// SearchSubjects calls POST /access/v1/search/subject: find who may do an action on a resource.
func (c *Client) SearchSubjects(ctx context.Context, body schemas.SearchRequest, opts ...Option) (answer schemas.EntityResults, err error) {
	err = c.do(ctx, "POST", "/access/v1/search/subject", body, &answer, opts)
	return answer, err
}

// ListAgents calls GET /api/v1/agents: list agents.
func (c *Client) ListAgents(ctx context.Context, opts ...Option) (answer schemas.AgentList, err error) {
	err = c.do(ctx, "GET", "/api/v1/agents", nil, &answer, opts)
	return answer, err
}

// CreateAgent calls POST /api/v1/agents: register an agent.
func (c *Client) CreateAgent(ctx context.Context, body schemas.AgentCreate, opts ...Option) (answer schemas.Agent, err error) {
	err = c.do(ctx, "POST", "/api/v1/agents", body, &answer, opts)
	return answer, err
}

// ListServedChannels calls GET /api/v1/agents/me/channels: list the channels that the agent operates.
func (c *Client) ListServedChannels(ctx context.Context, opts ...Option) (answer schemas.AgentChannelConfigList, err error) {
	err = c.do(ctx, "GET", "/api/v1/agents/me/channels", nil, &answer, opts)
	return answer, err
}

// GetServedChannelConfig calls GET /api/v1/agents/me/channels/{id}/config: show the settings of a channel that the agent operates.
func (c *Client) GetServedChannelConfig(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.AgentChannelConfig, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/agents/me/channels/{id}/config", id), nil, &answer, opts)
	return answer, err
}

// PollInbox calls GET /api/v1/agents/me/events: fetch events from the inbox.
func (c *Client) PollInbox(ctx context.Context, opts ...Option) (answer schemas.Inbox, err error) {
	err = c.do(ctx, "GET", "/api/v1/agents/me/events", nil, &answer, opts)
	return answer, err
}

// AckEvents calls POST /api/v1/agents/me/events/ack: acknowledge events, so that they are not delivered again.
func (c *Client) AckEvents(ctx context.Context, body schemas.EventAck, opts ...Option) error {
	return c.do(ctx, "POST", "/api/v1/agents/me/events/ack", body, nil, opts)
}

// Heartbeat calls POST /api/v1/agents/me/heartbeat: keep runs alive and report readiness.
func (c *Client) Heartbeat(ctx context.Context, body schemas.Heartbeat, opts ...Option) error {
	return c.do(ctx, "POST", "/api/v1/agents/me/heartbeat", body, nil, opts)
}

// GetAgent calls GET /api/v1/agents/{id}: show an agent.
func (c *Client) GetAgent(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Agent, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/agents/{id}", id), nil, &answer, opts)
	return answer, err
}

// UpdateAgent calls PATCH /api/v1/agents/{id}: change an agent.
func (c *Client) UpdateAgent(ctx context.Context, id schemas.ID, body schemas.AgentUpdate, opts ...Option) (answer schemas.Agent, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/agents/{id}", id), body, &answer, opts)
	return answer, err
}

// DisableAgent calls POST /api/v1/agents/{id}/disable: disable an agent.
func (c *Client) DisableAgent(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.Agent, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/agents/{id}/disable", id), body, &answer, opts)
	return answer, err
}

// EnableAgent calls POST /api/v1/agents/{id}/enable: enable an agent again.
func (c *Client) EnableAgent(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.Agent, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/agents/{id}/enable", id), body, &answer, opts)
	return answer, err
}

// DeleteWebhook calls DELETE /api/v1/agents/{id}/webhook: switch an agent back to polling.
func (c *Client) DeleteWebhook(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/agents/{id}/webhook", id), nil, nil, opts)
}

// PutWebhook calls PUT /api/v1/agents/{id}/webhook: send an agent's deliveries to a URL.
func (c *Client) PutWebhook(ctx context.Context, id schemas.ID, body schemas.WebhookUpdate, opts ...Option) (answer schemas.Webhook, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/agents/{id}/webhook", id), body, &answer, opts)
	return answer, err
}

// ListApps calls GET /api/v1/apps: list apps.
func (c *Client) ListApps(ctx context.Context, opts ...Option) (answer schemas.AppList, err error) {
	err = c.do(ctx, "GET", "/api/v1/apps", nil, &answer, opts)
	return answer, err
}

// CreateApp calls POST /api/v1/apps: register an app.
func (c *Client) CreateApp(ctx context.Context, body schemas.AppCreate, opts ...Option) (answer schemas.App, err error) {
	err = c.do(ctx, "POST", "/api/v1/apps", body, &answer, opts)
	return answer, err
}

// DisableApp calls POST /api/v1/apps/{id}/disable: disable an app.
func (c *Client) DisableApp(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.App, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/apps/{id}/disable", id), body, &answer, opts)
	return answer, err
}

// ListAudit calls GET /api/v1/audit: list audit entries, newest first or starting after a position.
func (c *Client) ListAudit(ctx context.Context, opts ...Option) (answer schemas.AuditEntryList, err error) {
	err = c.do(ctx, "GET", "/api/v1/audit", nil, &answer, opts)
	return answer, err
}

// GetRuleSet calls GET /api/v1/audit/rules: show the rules that an entry's `policy_digest` names.
func (c *Client) GetRuleSet(ctx context.Context, opts ...Option) (answer schemas.RuleSet, err error) {
	err = c.do(ctx, "GET", "/api/v1/audit/rules", nil, &answer, opts)
	return answer, err
}

// VerifyAudit calls POST /api/v1/audit/verify: check the audit log's chain.
func (c *Client) VerifyAudit(ctx context.Context, opts ...Option) (answer schemas.AuditVerification, err error) {
	err = c.do(ctx, "POST", "/api/v1/audit/verify", nil, &answer, opts)
	return answer, err
}

// Enroll calls POST /api/v1/auth/enroll: exchange an enrollment code for a password, a TOTP secret and a session.
func (c *Client) Enroll(ctx context.Context, body schemas.EnrollRequest, opts ...Option) (answer schemas.Session, err error) {
	err = c.do(ctx, "POST", "/api/v1/auth/enroll", body, &answer, opts)
	return answer, err
}

// BeginEnrollment calls POST /api/v1/auth/enrollments: get a key for the authenticator, without using up the enrollment code.
func (c *Client) BeginEnrollment(ctx context.Context, body schemas.EnrollmentCreate, opts ...Option) (answer schemas.Enrollment, err error) {
	err = c.do(ctx, "POST", "/api/v1/auth/enrollments", body, &answer, opts)
	return answer, err
}

// Exchange calls POST /api/v1/auth/exchange: exchange an OpenID Connect ID token for a session.
func (c *Client) Exchange(ctx context.Context, body schemas.ExchangeRequest, opts ...Option) (answer schemas.Session, err error) {
	err = c.do(ctx, "POST", "/api/v1/auth/exchange", body, &answer, opts)
	return answer, err
}

// Login calls POST /api/v1/auth/login: open a session, which counts as a step-up.
func (c *Client) Login(ctx context.Context, body schemas.LoginRequest, opts ...Option) (answer schemas.Session, err error) {
	err = c.do(ctx, "POST", "/api/v1/auth/login", body, &answer, opts)
	return answer, err
}

// Logout calls POST /api/v1/auth/logout: end the session.
func (c *Client) Logout(ctx context.Context, opts ...Option) error {
	return c.do(ctx, "POST", "/api/v1/auth/logout", nil, nil, opts)
}

// StepUp calls POST /api/v1/auth/step-up: confirm the session with a TOTP code.
func (c *Client) StepUp(ctx context.Context, body schemas.StepUpRequest, opts ...Option) (answer schemas.StepUp, err error) {
	err = c.do(ctx, "POST", "/api/v1/auth/step-up", body, &answer, opts)
	return answer, err
}

// CreateCallToken calls POST /api/v1/call-tokens: issue a token with which an agent makes tool calls.
func (c *Client) CreateCallToken(ctx context.Context, body schemas.CallTokenCreate, opts ...Option) (answer schemas.Token, err error) {
	err = c.do(ctx, "POST", "/api/v1/call-tokens", body, &answer, opts)
	return answer, err
}

// ListCalls calls GET /api/v1/calls: list the stored calls that the caller may see, newest first.
func (c *Client) ListCalls(ctx context.Context, opts ...Option) (answer schemas.CallList, err error) {
	err = c.do(ctx, "GET", "/api/v1/calls", nil, &answer, opts)
	return answer, err
}

// CreateCall calls POST /api/v1/calls: make a tool call, or repeat one that waited.
func (c *Client) CreateCall(ctx context.Context, body schemas.CallCreate, opts ...Option) (answer schemas.CallDecision, err error) {
	err = c.do(ctx, "POST", "/api/v1/calls", body, &answer, opts)
	return answer, err
}

// GetCall calls GET /api/v1/calls/{id}: show a call, optionally waiting until it is decided.
func (c *Client) GetCall(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Call, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/calls/{id}", id), nil, &answer, opts)
	return answer, err
}

// AnswerCall calls POST /api/v1/calls/{id}/answers: approve or deny a waiting call.
func (c *Client) AnswerCall(ctx context.Context, id schemas.ID, body schemas.CallAnswerCreate, opts ...Option) (answer schemas.Call, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/calls/{id}/answers", id), body, &answer, opts)
	return answer, err
}

// ReportCall calls POST /api/v1/calls/{id}/result: record the outcome of an allowed call.
func (c *Client) ReportCall(ctx context.Context, id schemas.ID, body schemas.CallResult, opts ...Option) (answer schemas.Call, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/calls/{id}/result", id), body, &answer, opts)
	return answer, err
}

// WithdrawCall calls POST /api/v1/calls/{id}/withdraw: withdraw a call that has not been allowed.
func (c *Client) WithdrawCall(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Call, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/calls/{id}/withdraw", id), nil, &answer, opts)
	return answer, err
}

// ListCards calls GET /api/v1/cards: show cards with their runs and answers, oldest first.
func (c *Client) ListCards(ctx context.Context, opts ...Option) (answer schemas.CardList, err error) {
	err = c.do(ctx, "GET", "/api/v1/cards", nil, &answer, opts)
	return answer, err
}

// ApplyChanges calls POST /api/v1/changes: apply up to 1000 changes to people, places and rights atomically.
func (c *Client) ApplyChanges(ctx context.Context, body schemas.Changes, opts ...Option) (answer schemas.ChangeResults, err error) {
	err = c.do(ctx, "POST", "/api/v1/changes", body, &answer, opts)
	return answer, err
}

// GetChannel calls GET /api/v1/channels/{id}: show a channel.
func (c *Client) GetChannel(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/channels/{id}", id), nil, &answer, opts)
	return answer, err
}

// UpdateChannel calls PATCH /api/v1/channels/{id}: rename a channel.
func (c *Client) UpdateChannel(ctx context.Context, id schemas.ID, body schemas.ChannelUpdate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/channels/{id}", id), body, &answer, opts)
	return answer, err
}

// ListChannelAccess calls GET /api/v1/channels/{id}/access: list who holds what on a channel, and why.
func (c *Client) ListChannelAccess(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.AccessList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/channels/{id}/access", id), nil, &answer, opts)
	return answer, err
}

// ArchiveChannel calls POST /api/v1/channels/{id}/archive: archive a channel permanently.
func (c *Client) ArchiveChannel(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/channels/{id}/archive", id), body, &answer, opts)
	return answer, err
}

// GetChannelBehavior calls GET /api/v1/channels/{id}/behavior: show how agents behave in a channel.
func (c *Client) GetChannelBehavior(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.ChannelBehavior, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/channels/{id}/behavior", id), nil, &answer, opts)
	return answer, err
}

// PutChannelBehavior calls PUT /api/v1/channels/{id}/behavior: replace the settings for how agents behave in a channel.
func (c *Client) PutChannelBehavior(ctx context.Context, id schemas.ID, body schemas.ChannelBehaviorUpdate, opts ...Option) (answer schemas.ChannelBehavior, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/channels/{id}/behavior", id), body, &answer, opts)
	return answer, err
}

// SetChannelLabels calls PUT /api/v1/channels/{id}/labels: replace a channel's labels.
func (c *Client) SetChannelLabels(ctx context.Context, id schemas.ID, body schemas.LabelsUpdate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/channels/{id}/labels", id), body, &answer, opts)
	return answer, err
}

// CreateNotifier calls POST /api/v1/channels/{id}/notifiers: notify Slack or a webhook when a card or call is waiting in a channel.
func (c *Client) CreateNotifier(ctx context.Context, id schemas.ID, body schemas.NotifierCreate, opts ...Option) (answer schemas.Notifier, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/channels/{id}/notifiers", id), body, &answer, opts)
	return answer, err
}

// SetChannelOperator calls PUT /api/v1/channels/{id}/operator: choose the agent that serves a channel.
func (c *Client) SetChannelOperator(ctx context.Context, id schemas.ID, body schemas.OperatorUpdate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/channels/{id}/operator", id), body, &answer, opts)
	return answer, err
}

// DeleteProjectBinding calls DELETE /api/v1/channels/{id}/project-binding: remove a forum's project binding.
func (c *Client) DeleteProjectBinding(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/channels/{id}/project-binding", id), nil, nil, opts)
}

// PutProjectBinding calls PUT /api/v1/channels/{id}/project-binding: bind a forum to a project.
func (c *Client) PutProjectBinding(ctx context.Context, id schemas.ID, body schemas.ProjectBindingUpdate, opts ...Option) (answer schemas.ProjectBinding, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/channels/{id}/project-binding", id), body, &answer, opts)
	return answer, err
}

// SetChannelReadOnly calls PUT /api/v1/channels/{id}/read-only: make a channel read-only, or writable again.
func (c *Client) SetChannelReadOnly(ctx context.Context, id schemas.ID, body schemas.ReadOnlyUpdate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/channels/{id}/read-only", id), body, &answer, opts)
	return answer, err
}

// ListThreads calls GET /api/v1/channels/{id}/threads: list a channel's threads.
func (c *Client) ListThreads(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.ThreadList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/channels/{id}/threads", id), nil, &answer, opts)
	return answer, err
}

// CreateThread calls POST /api/v1/channels/{id}/threads: start a thread.
func (c *Client) CreateThread(ctx context.Context, id schemas.ID, body schemas.ThreadCreate, opts ...Option) (answer schemas.Thread, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/channels/{id}/threads", id), body, &answer, opts)
	return answer, err
}

// UpdateComponent calls PATCH /api/v1/components/{id}: change a component of one's own card.
func (c *Client) UpdateComponent(ctx context.Context, id schemas.ID, body schemas.ComponentUpdate, opts ...Option) (answer schemas.Component, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/components/{id}", id), body, &answer, opts)
	return answer, err
}

// CreateInteraction calls POST /api/v1/components/{id}/interactions: click a button, choose options or submit a form.
func (c *Client) CreateInteraction(ctx context.Context, id schemas.ID, body schemas.InteractionCreate, opts ...Option) (answer schemas.Interaction, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/components/{id}/interactions", id), body, &answer, opts)
	return answer, err
}

// SearchDirectory calls GET /api/v1/directory: find people, groups, agents, apps and places by name or ID.
func (c *Client) SearchDirectory(ctx context.Context, opts ...Option) (answer schemas.DirectoryEntryList, err error) {
	err = c.do(ctx, "GET", "/api/v1/directory", nil, &answer, opts)
	return answer, err
}

// ListDMs calls GET /api/v1/dms: list the caller's direct conversations.
func (c *Client) ListDMs(ctx context.Context, opts ...Option) (answer schemas.ChannelList, err error) {
	err = c.do(ctx, "GET", "/api/v1/dms", nil, &answer, opts)
	return answer, err
}

// CreateDM calls POST /api/v1/dms: open a direct conversation.
func (c *Client) CreateDM(ctx context.Context, body schemas.DMCreate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "POST", "/api/v1/dms", body, &answer, opts)
	return answer, err
}

// ListEntities calls GET /api/v1/entities: list the stored entities of one type, by ID.
func (c *Client) ListEntities(ctx context.Context, opts ...Option) (answer schemas.SiteEntityList, err error) {
	err = c.do(ctx, "GET", "/api/v1/entities", nil, &answer, opts)
	return answer, err
}

// WriteEntities calls POST /api/v1/entities: write and delete entities of the site's own types atomically.
func (c *Client) WriteEntities(ctx context.Context, body schemas.EntityBatch, opts ...Option) error {
	return c.do(ctx, "POST", "/api/v1/entities", body, nil, opts)
}

// ListEvents calls GET /api/v1/events: read the events after a sequence number.
func (c *Client) ListEvents(ctx context.Context, opts ...Option) (answer schemas.EventPage, err error) {
	err = c.do(ctx, "GET", "/api/v1/events", nil, &answer, opts)
	return answer, err
}

// ListGrants calls GET /api/v1/grants: list grants.
func (c *Client) ListGrants(ctx context.Context, opts ...Option) (answer schemas.GrantList, err error) {
	err = c.do(ctx, "GET", "/api/v1/grants", nil, &answer, opts)
	return answer, err
}

// CreateGrant calls POST /api/v1/grants: grant a level and capabilities.
func (c *Client) CreateGrant(ctx context.Context, body schemas.GrantCreate, opts ...Option) (answer schemas.Grant, err error) {
	err = c.do(ctx, "POST", "/api/v1/grants", body, &answer, opts)
	return answer, err
}

// PreviewGrant calls POST /api/v1/grants/preview: show what a grant would change, without making it.
func (c *Client) PreviewGrant(ctx context.Context, body schemas.GrantCreate, opts ...Option) (answer schemas.GrantPreview, err error) {
	err = c.do(ctx, "POST", "/api/v1/grants/preview", body, &answer, opts)
	return answer, err
}

// RevokeGrant calls POST /api/v1/grants/{id}/revoke: revoke a grant.
func (c *Client) RevokeGrant(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.Grant, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/grants/{id}/revoke", id), body, &answer, opts)
	return answer, err
}

// ListGroups calls GET /api/v1/groups: list groups.
func (c *Client) ListGroups(ctx context.Context, opts ...Option) (answer schemas.GroupList, err error) {
	err = c.do(ctx, "GET", "/api/v1/groups", nil, &answer, opts)
	return answer, err
}

// CreateGroup calls POST /api/v1/groups: create a group.
func (c *Client) CreateGroup(ctx context.Context, body schemas.GroupCreate, opts ...Option) (answer schemas.Group, err error) {
	err = c.do(ctx, "POST", "/api/v1/groups", body, &answer, opts)
	return answer, err
}

// DeleteGroup calls DELETE /api/v1/groups/{id}: delete a group.
func (c *Client) DeleteGroup(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/groups/{id}", id), nil, nil, opts)
}

// ListGroupMembers calls GET /api/v1/groups/{id}/members: list a group's members.
func (c *Client) ListGroupMembers(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.MembershipList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/groups/{id}/members", id), nil, &answer, opts)
	return answer, err
}

// AddGroupMember calls POST /api/v1/groups/{id}/members: add a person to a group.
func (c *Client) AddGroupMember(ctx context.Context, id schemas.ID, body schemas.MembershipCreate, opts ...Option) (answer schemas.Membership, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/groups/{id}/members", id), body, &answer, opts)
	return answer, err
}

// RemoveGroupMember calls DELETE /api/v1/groups/{id}/members/{user_id}: remove a person from a group.
func (c *Client) RemoveGroupMember(ctx context.Context, id schemas.ID, userID schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/groups/{id}/members/{user_id}", id, userID), nil, nil, opts)
}

// GetJWKS calls GET /api/v1/instance/jwks: list the keys that verify invocation tokens.
func (c *Client) GetJWKS(ctx context.Context, opts ...Option) (answer schemas.JWKS, err error) {
	err = c.do(ctx, "GET", "/api/v1/instance/jwks", nil, &answer, opts)
	return answer, err
}

// GetInteraction calls GET /api/v1/interactions/{id}: show an interaction, without its values.
func (c *Client) GetInteraction(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Interaction, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/interactions/{id}", id), nil, &answer, opts)
	return answer, err
}

// RespondToInteraction calls POST /api/v1/interactions/{id}/respond: report the result of an interaction.
func (c *Client) RespondToInteraction(ctx context.Context, id schemas.ID, body schemas.InteractionRespond, opts ...Option) (answer schemas.Interaction, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/interactions/{id}/respond", id), body, &answer, opts)
	return answer, err
}

// GetMe calls GET /api/v1/me: show who the credential belongs to.
func (c *Client) GetMe(ctx context.Context, opts ...Option) (answer schemas.Me, err error) {
	err = c.do(ctx, "GET", "/api/v1/me", nil, &answer, opts)
	return answer, err
}

// ListApprovals calls GET /api/v1/me/approvals: list the open cards that the caller may operate, newest first.
func (c *Client) ListApprovals(ctx context.Context, opts ...Option) (answer schemas.ApprovalList, err error) {
	err = c.do(ctx, "GET", "/api/v1/me/approvals", nil, &answer, opts)
	return answer, err
}

// DeleteMessage calls DELETE /api/v1/messages/{id}: delete a message with its components.
func (c *Client) DeleteMessage(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/messages/{id}", id), nil, nil, opts)
}

// GetMessage calls GET /api/v1/messages/{id}: show a message.
func (c *Client) GetMessage(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Message, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/messages/{id}", id), nil, &answer, opts)
	return answer, err
}

// UpdateMessage calls PATCH /api/v1/messages/{id}: edit a message's text.
func (c *Client) UpdateMessage(ctx context.Context, id schemas.ID, body schemas.MessageUpdate, opts ...Option) (answer schemas.Message, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/messages/{id}", id), body, &answer, opts)
	return answer, err
}

// ListNotifiers calls GET /api/v1/notifiers: list notifiers, with their failures.
func (c *Client) ListNotifiers(ctx context.Context, opts ...Option) (answer schemas.NotifierList, err error) {
	err = c.do(ctx, "GET", "/api/v1/notifiers", nil, &answer, opts)
	return answer, err
}

// DeleteNotifier calls DELETE /api/v1/notifiers/{id}: remove a notifier.
func (c *Client) DeleteNotifier(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/notifiers/{id}", id), nil, nil, opts)
}

// RotateNotifierSecret calls POST /api/v1/notifiers/{id}/rotate-secret: rotate a webhook notifier's secret, keeping the old one valid for a while.
func (c *Client) RotateNotifierSecret(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Notifier, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/notifiers/{id}/rotate-secret", id), nil, &answer, opts)
	return answer, err
}

// ListOwners calls GET /api/v1/owners: list the owners.
func (c *Client) ListOwners(ctx context.Context, opts ...Option) (answer schemas.OwnerList, err error) {
	err = c.do(ctx, "GET", "/api/v1/owners", nil, &answer, opts)
	return answer, err
}

// AddOwner calls POST /api/v1/owners: make a person an owner.
func (c *Client) AddOwner(ctx context.Context, body schemas.OwnerCreate, opts ...Option) (answer schemas.Owner, err error) {
	err = c.do(ctx, "POST", "/api/v1/owners", body, &answer, opts)
	return answer, err
}

// RevokeOwner calls POST /api/v1/owners/{user_id}/revoke: end a person's ownership.
func (c *Client) RevokeOwner(ctx context.Context, userID schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/owners/{user_id}/revoke", userID), body, &answer, opts)
	return answer, err
}

// ExplainPolicy calls POST /api/v1/policy/explain: explain a decision rule by rule.
func (c *Client) ExplainPolicy(ctx context.Context, body schemas.EvaluationRequest, opts ...Option) (answer schemas.Explanation, err error) {
	err = c.do(ctx, "POST", "/api/v1/policy/explain", body, &answer, opts)
	return answer, err
}

// ListTokens calls GET /api/v1/principals/{id}/tokens: list a principal's API tokens and call tokens.
func (c *Client) ListTokens(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.TokenList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/principals/{id}/tokens", id), nil, &answer, opts)
	return answer, err
}

// CreateToken calls POST /api/v1/principals/{id}/tokens: issue an API token.
func (c *Client) CreateToken(ctx context.Context, id schemas.ID, body schemas.TokenCreate, opts ...Option) (answer schemas.Token, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/principals/{id}/tokens", id), body, &answer, opts)
	return answer, err
}

// ListRememberedApprovals calls GET /api/v1/remembered-approvals: list the remembered approvals that the caller may see.
func (c *Client) ListRememberedApprovals(ctx context.Context, opts ...Option) (answer schemas.RememberedApprovalList, err error) {
	err = c.do(ctx, "GET", "/api/v1/remembered-approvals", nil, &answer, opts)
	return answer, err
}

// RevokeRememberedApproval calls DELETE /api/v1/remembered-approvals/{id}: end a remembered approval.
func (c *Client) RevokeRememberedApproval(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/remembered-approvals/{id}", id), nil, nil, opts)
}

// GetRun calls GET /api/v1/runs/{id}: show a run.
func (c *Client) GetRun(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/runs/{id}", id), nil, &answer, opts)
	return answer, err
}

// AwaitRunInput calls POST /api/v1/runs/{id}/await-input: wait for a person's answer.
func (c *Client) AwaitRunInput(ctx context.Context, id schemas.ID, body schemas.RunAwait, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/await-input", id), body, &answer, opts)
	return answer, err
}

// CreateRunCallToken calls POST /api/v1/runs/{id}/call-token: issue the token with which a run makes tool calls for its starter.
func (c *Client) CreateRunCallToken(ctx context.Context, id schemas.ID, body schemas.TokenRenewal, opts ...Option) (answer schemas.Token, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/call-token", id), body, &answer, opts)
	return answer, err
}

// CancelRun calls POST /api/v1/runs/{id}/cancel: cancel a queued run, or ask the agent to stop.
func (c *Client) CancelRun(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/cancel", id), nil, &answer, opts)
	return answer, err
}

// FinishRun calls POST /api/v1/runs/{id}/finish: end a run.
func (c *Client) FinishRun(ctx context.Context, id schemas.ID, body schemas.RunFinish, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/finish", id), body, &answer, opts)
	return answer, err
}

// RenewInvocationToken calls POST /api/v1/runs/{id}/renew-token: exchange an invocation token for a new one.
func (c *Client) RenewInvocationToken(ctx context.Context, id schemas.ID, body schemas.TokenRenewal, opts ...Option) (answer schemas.InvocationToken, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/renew-token", id), body, &answer, opts)
	return answer, err
}

// ResumeRun calls POST /api/v1/runs/{id}/resume: resume a waiting run with the token delivered with the answer.
func (c *Client) ResumeRun(ctx context.Context, id schemas.ID, body schemas.RunStart, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/resume", id), body, &answer, opts)
	return answer, err
}

// StartRun calls POST /api/v1/runs/{id}/start: start a queued run.
func (c *Client) StartRun(ctx context.Context, id schemas.ID, body schemas.RunStart, opts ...Option) (answer schemas.Run, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/runs/{id}/start", id), body, &answer, opts)
	return answer, err
}

// RotateSigningKey calls POST /api/v1/signing-keys/rotate: sign with a new key from now on.
func (c *Client) RotateSigningKey(ctx context.Context, body schemas.KeyRotation, opts ...Option) (answer schemas.JWKS, err error) {
	err = c.do(ctx, "POST", "/api/v1/signing-keys/rotate", body, &answer, opts)
	return answer, err
}

// ListSpaces calls GET /api/v1/spaces: list spaces.
func (c *Client) ListSpaces(ctx context.Context, opts ...Option) (answer schemas.SpaceList, err error) {
	err = c.do(ctx, "GET", "/api/v1/spaces", nil, &answer, opts)
	return answer, err
}

// CreateSpace calls POST /api/v1/spaces: create a space.
func (c *Client) CreateSpace(ctx context.Context, body schemas.SpaceCreate, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "POST", "/api/v1/spaces", body, &answer, opts)
	return answer, err
}

// GetSpace calls GET /api/v1/spaces/{id}: show a space.
func (c *Client) GetSpace(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/spaces/{id}", id), nil, &answer, opts)
	return answer, err
}

// UpdateSpace calls PATCH /api/v1/spaces/{id}: rename a space.
func (c *Client) UpdateSpace(ctx context.Context, id schemas.ID, body schemas.SpaceUpdate, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/spaces/{id}", id), body, &answer, opts)
	return answer, err
}

// ListSpaceAccess calls GET /api/v1/spaces/{id}/access: list who holds what on a space, and why.
func (c *Client) ListSpaceAccess(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.AccessList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/spaces/{id}/access", id), nil, &answer, opts)
	return answer, err
}

// ArchiveSpace calls POST /api/v1/spaces/{id}/archive: archive a space and its channels permanently.
func (c *Client) ArchiveSpace(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/spaces/{id}/archive", id), body, &answer, opts)
	return answer, err
}

// ListChannels calls GET /api/v1/spaces/{id}/channels: list a space's channels.
func (c *Client) ListChannels(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.ChannelList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/spaces/{id}/channels", id), nil, &answer, opts)
	return answer, err
}

// CreateChannel calls POST /api/v1/spaces/{id}/channels: create a channel.
func (c *Client) CreateChannel(ctx context.Context, id schemas.ID, body schemas.ChannelCreate, opts ...Option) (answer schemas.Channel, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/spaces/{id}/channels", id), body, &answer, opts)
	return answer, err
}

// SetSpaceLabels calls PUT /api/v1/spaces/{id}/labels: replace a space's labels.
func (c *Client) SetSpaceLabels(ctx context.Context, id schemas.ID, body schemas.LabelsUpdate, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/spaces/{id}/labels", id), body, &answer, opts)
	return answer, err
}

// SetSpaceOperator calls PUT /api/v1/spaces/{id}/operator: choose the agent that a space's channels inherit.
func (c *Client) SetSpaceOperator(ctx context.Context, id schemas.ID, body schemas.OperatorUpdate, opts ...Option) (answer schemas.Space, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/spaces/{id}/operator", id), body, &answer, opts)
	return answer, err
}

// GetThread calls GET /api/v1/threads/{id}: show a thread.
func (c *Client) GetThread(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.Thread, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/threads/{id}", id), nil, &answer, opts)
	return answer, err
}

// GetThreadHistory calls GET /api/v1/threads/{id}/history: read a thread newest first, with the runs of its cards.
func (c *Client) GetThreadHistory(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.ThreadHistory, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/threads/{id}/history", id), nil, &answer, opts)
	return answer, err
}

// ListThreadMessages calls GET /api/v1/threads/{id}/messages: list a thread's messages.
func (c *Client) ListThreadMessages(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.MessageList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/threads/{id}/messages", id), nil, &answer, opts)
	return answer, err
}

// CreateMessage calls POST /api/v1/threads/{id}/messages: post a message or a card.
func (c *Client) CreateMessage(ctx context.Context, id schemas.ID, body schemas.MessageCreate, opts ...Option) (answer schemas.Message, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/threads/{id}/messages", id), body, &answer, opts)
	return answer, err
}

// ListThreadRuns calls GET /api/v1/threads/{id}/runs: list a thread's runs.
func (c *Client) ListThreadRuns(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.RunList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/threads/{id}/runs", id), nil, &answer, opts)
	return answer, err
}

// RevokeToken calls DELETE /api/v1/tokens/{id}: revoke an API token or a call token.
func (c *Client) RevokeToken(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/tokens/{id}", id), nil, nil, opts)
}

// ListUsers calls GET /api/v1/users: list people.
func (c *Client) ListUsers(ctx context.Context, opts ...Option) (answer schemas.UserList, err error) {
	err = c.do(ctx, "GET", "/api/v1/users", nil, &answer, opts)
	return answer, err
}

// CreateUser calls POST /api/v1/users: add a person and issue an enrollment code.
func (c *Client) CreateUser(ctx context.Context, body schemas.UserCreate, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "POST", "/api/v1/users", body, &answer, opts)
	return answer, err
}

// UpdateUser calls PATCH /api/v1/users/{id}: change a person's name or e-mail address.
func (c *Client) UpdateUser(ctx context.Context, id schemas.ID, body schemas.UserUpdate, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "PATCH", fill("/api/v1/users/{id}", id), body, &answer, opts)
	return answer, err
}

// DisableUser calls POST /api/v1/users/{id}/disable: disable a person.
func (c *Client) DisableUser(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/users/{id}/disable", id), body, &answer, opts)
	return answer, err
}

// EnableUser calls POST /api/v1/users/{id}/enable: enable a person again.
func (c *Client) EnableUser(ctx context.Context, id schemas.ID, body schemas.ReasonBody, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/users/{id}/enable", id), body, &answer, opts)
	return answer, err
}

// CreateEnrollmentCode calls POST /api/v1/users/{id}/enrollment-codes: issue a new enrollment code.
func (c *Client) CreateEnrollmentCode(ctx context.Context, id schemas.ID, body schemas.EnrollmentCodeCreate, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "POST", fill("/api/v1/users/{id}/enrollment-codes", id), body, &answer, opts)
	return answer, err
}

// ClearExternalID calls DELETE /api/v1/users/{id}/external-id: remove a person's company identity.
func (c *Client) ClearExternalID(ctx context.Context, id schemas.ID, opts ...Option) error {
	return c.do(ctx, "DELETE", fill("/api/v1/users/{id}/external-id", id), nil, nil, opts)
}

// SetExternalID calls PUT /api/v1/users/{id}/external-id: set or change a person's company identity.
func (c *Client) SetExternalID(ctx context.Context, id schemas.ID, body schemas.ExternalIDUpdate, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/users/{id}/external-id", id), body, &answer, opts)
	return answer, err
}

// SetUserLabels calls PUT /api/v1/users/{id}/labels: replace a person's labels.
func (c *Client) SetUserLabels(ctx context.Context, id schemas.ID, body schemas.LabelsUpdate, opts ...Option) (answer schemas.User, err error) {
	err = c.do(ctx, "PUT", fill("/api/v1/users/{id}/labels", id), body, &answer, opts)
	return answer, err
}

// ViewAs calls GET /api/v1/users/{id}/view-as: list the spaces and channels that a person sees.
func (c *Client) ViewAs(ctx context.Context, id schemas.ID, opts ...Option) (answer schemas.PlaceAccessList, err error) {
	err = c.do(ctx, "GET", fill("/api/v1/users/{id}/view-as", id), nil, &answer, opts)
	return answer, err
}

// GetHealth calls GET /healthz: tell whether the process is alive.
func (c *Client) GetHealth(ctx context.Context, opts ...Option) (answer schemas.Health, err error) {
	err = c.do(ctx, "GET", "/healthz", nil, &answer, opts)
	return answer, err
}

// GetOpenAPI calls GET /openapi.yaml: fetch this document.
func (c *Client) GetOpenAPI(ctx context.Context, opts ...Option) (answer []byte, err error) {
	err = c.do(ctx, "GET", "/openapi.yaml", nil, &answer, opts)
	return answer, err
}

// GetReadiness calls GET /readyz: tell whether the node can serve.
func (c *Client) GetReadiness(ctx context.Context, opts ...Option) (answer schemas.Readiness, err error) {
	err = c.do(ctx, "GET", "/readyz", nil, &answer, opts)
	return answer, err
}
