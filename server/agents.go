package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/workers"
)

func createAgent(c *call, in schemas.AgentCreate) (none schemas.Agent, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	agent := schemas.Agent{
		ID: schemas.NewID(), Handle: in.Handle, DisplayName: in.DisplayName, Labels: in.Labels,
		BillingMode: in.BillingMode, CredentialHolderID: in.CredentialHolderID, ToolClass: in.ToolClass,
		OperatorConfig: schemas.OperatorConfig{SupportsComponents: true},
	}
	patch(&agent.OperatorConfig.SupportsComponents, in.OperatorConfig.SupportsComponents)
	c.concerns(kindAgent, agent.ID)
	return c.saveAgent(agent)
}

func listAgents(c *call) (schemas.AgentList, error) {
	return listPrincipals(c, store.PrincipalFilter{Kind: schemas.PrincipalAgent}, func(agent schemas.Agent) schemas.ID { return agent.ID })
}

func getAgent(c *call) (none schemas.Agent, err error) {
	if err := c.authorizeOn(schemas.PrincipalAgent, c.id()); err != nil {
		return none, err
	}
	return store.ReadPrincipal[schemas.Agent](c.Tx, c.id())
}

func updateAgent(c *call, in schemas.AgentUpdate) (none schemas.Agent, err error) {
	agent, err := getAgent(c)
	if err != nil {
		return none, err
	}
	if in.Reason != "" {
		if err := c.because(in.Reason); err != nil {
			return none, err
		}
	}
	if err := c.ifMatch(agent); err != nil {
		return none, err
	}
	patch(&agent.Handle, in.Handle)
	patch(&agent.DisplayName, in.DisplayName)
	patch(&agent.Labels, in.Labels)
	patch(&agent.ToolClass, in.ToolClass)
	patch(&agent.OperatorConfig.SupportsComponents, in.OperatorConfig.SupportsComponents)
	patch(&agent.BillingMode, in.BillingMode)
	if agent.BillingMode != schemas.BillingPersonal {
		agent.CredentialHolderID = schemas.ID{} // the API has no null to take it away with
	}
	patch(&agent.CredentialHolderID, in.CredentialHolderID)
	return c.saveAgent(agent)
}

// patch sets a member that a request gave.
func patch[T any](member, given *T) {
	if given != nil {
		*member = *given
	}
}

func (c *call) saveAgent(agent schemas.Agent) (none schemas.Agent, err error) {
	const holder = "/credential_holder_id"
	switch personal, held := agent.BillingMode == schemas.BillingPersonal, !agent.CredentialHolderID.IsZero(); {
	case personal && !held:
		err = schemas.Invalid(holder, schemas.FindingRequired, "a personal agent needs a holder")
	case personal:
		err = c.mustBe(schemas.PrincipalUser, holder, agent.CredentialHolderID)
	case held:
		err = schemas.Invalid(holder, schemas.FindingInvalid, "only a personal agent has a holder")
	}
	if err != nil {
		return none, err
	}
	c.Details().BillingMode, c.Details().ToolClass = agent.BillingMode, agent.ToolClass
	c.Details().UserID, c.Details().Labels = agent.CredentialHolderID, agent.Labels
	if err := c.SaveAgent(agent); err != nil {
		return none, err
	}
	return store.ReadPrincipal[schemas.Agent](c.Tx, agent.ID)
}

func putWebhook(c *call, in schemas.WebhookUpdate) (none schemas.Webhook, err error) {
	if err := c.authorizeOn(schemas.PrincipalAgent, c.id()); err != nil {
		return none, err
	}
	if err := workers.CheckWebhookURL(in.URL, c.Settings().Webhook.AllowedHosts); err != nil {
		return none, schemas.Invalid("/url", schemas.FindingInvalid, err.Error())
	}
	c.Details().Op = "webhook_set"
	secret, err := c.SetWebhook(c.id(), in.URL)
	return schemas.Webhook{AgentID: c.id(), URL: in.URL, Secret: secret}, err
}

func deleteWebhook(c *call) (nothing, error) {
	if err := c.authorizeOn(schemas.PrincipalAgent, c.id()); err != nil {
		return nothing{}, err
	}
	c.Details().Op = "webhook_deleted"
	return nothing{}, c.DeleteWebhook(c.id())
}

func createApp(c *call, in schemas.AppCreate) (none schemas.App, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	id, err := c.CreateApp(in)
	if err != nil {
		return none, err
	}
	c.concerns(kindApp, id)
	c.Details().Scopes = in.Scopes
	return store.ReadPrincipal[schemas.App](c.Tx, id)
}

func listApps(c *call) (none schemas.AppList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	return listPrincipals(c, store.PrincipalFilter{Kind: schemas.PrincipalApp}, func(app schemas.App) schemas.ID { return app.ID })
}
