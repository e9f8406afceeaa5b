package console

import (
	"slices"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func loadAgents(v *pageView) (any, error) { return browse(v, "agent") }

func createAgent(v *pageView) error {
	holder, err := pickIfGiven(v, "credential_holder_id", "user")
	if err != nil {
		return err
	}
	in := schemas.AgentCreate{
		DisplayName: v.field("display_name"), Handle: handleInForm(v), ToolClass: schemas.ToolClass(v.field("tool_class")),
		BillingMode: schemas.BillingPersonal, CredentialHolderID: holder.ID,
	}
	if holder.ID.IsZero() {
		in.BillingMode = schemas.BillingOrganization
	}
	agent, err := v.client.CreateAgent(v.r.Context(), in, idempotent(v))
	v.next = home + "agents/" + agent.ID.String()
	return err
}

type agentPage struct {
	schemas.Agent
	Tokens []schemas.Token
}

func loadAgent(v *pageView) (_ any, err error) {
	var p agentPage
	if p.Agent, err = v.client.GetAgent(v.r.Context(), v.id()); err != nil {
		return nil, err
	}
	p.Tokens, err = tokensOf(v, v.id())
	return p, err
}

// tokensOf returns the tokens that still work, without those of runs, which end by themselves.
func tokensOf(v *pageView, holder schemas.ID) ([]schemas.Token, error) {
	tokens, err := client.CollectIn(v.r.Context(), v.client.ListTokens, holder)
	if err != nil {
		return nil, err
	}
	tokens = slices.DeleteFunc(tokens, func(t schemas.Token) bool {
		return !t.RevokedAt.IsZero() || t.ExpiresAt.Reached(schemas.At(time.Now())) || !t.RunID.IsZero()
	})
	var named []schemas.ID
	for _, token := range tokens {
		named = append(named, token.AgentID, token.ChannelID)
	}
	return tokens, lookUp(v, named...)
}

func createAgentToken(v *pageView) error {
	expiry, err := timeIn(v, "expires_at")
	if err != nil {
		return err
	}
	token, err := v.client.CreateToken(v.r.Context(), v.id(), schemas.TokenCreate{Name: v.field("name"), ExpiresAt: expiry}, idempotent(v))
	if err == nil {
		reveal(v, "agent token", token.Name, token.Token)
	}
	return err
}

func revokeToken(v *pageView) error { return v.client.RevokeToken(v.r.Context(), idOf(v.field("id"))) }

type connectPage struct {
	Tokens     []schemas.Token
	Remembered schemas.RememberedApprovalList
}

func loadConnect(v *pageView) (_ any, err error) {
	var p connectPage
	if p.Tokens, err = tokensOf(v, v.Me.ID); err != nil {
		return nil, err
	}
	if p.Remembered, err = v.client.ListRememberedApprovals(v.r.Context(), given(v, "cursor")...); err != nil {
		return nil, err
	}
	var named []schemas.ID
	for _, approval := range p.Remembered.Items {
		named = append(named, approval.AgentID, approval.ChannelID, approval.RequesterID, approval.ApproverID)
	}
	return p, lookUp(v, named...)
}

// connect makes a call token for the agent that was picked, or else for the channel's own.
func connect(v *pageView) error {
	channel, err := pick(v, "channel_id", "channel")
	if err != nil {
		return err
	}
	agent, err := pickIfGiven(v, "agent_id", "agent")
	if err != nil {
		return err
	}
	if agent.ID.IsZero() {
		agent.ID = channel.Channel.EffectiveOperatorID
	}
	if agent.ID.IsZero() {
		return schemas.Invalid("/agent_id", schemas.FindingRequired, "must be chosen, as the channel has none")
	}
	expiry, err := timeIn(v, "expires_at")
	if err != nil {
		return err
	}
	token, err := v.client.CreateCallToken(v.r.Context(), schemas.CallTokenCreate{Name: v.field("name"), AgentID: agent.ID, ChannelID: channel.ID, ExpiresAt: expiry}, idempotent(v))
	if err == nil {
		reveal(v, "call token", token.Name, token.Token)
	}
	return err
}

func revokeRemembered(v *pageView) error {
	return v.client.RevokeRememberedApproval(v.r.Context(), idOf(v.field("id")))
}
