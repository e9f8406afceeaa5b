package directoryapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func createAgent(ctx context.Context, r *api.Request, in schemas.AgentCreate) (none schemas.Agent, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	agent := schemas.Agent{
		ID: schemas.NewID(), Handle: in.Handle, DisplayName: in.DisplayName, Labels: in.Labels,
		BillingMode: in.BillingMode, CredentialHolderID: in.CredentialHolderID, ToolClass: in.ToolClass,
		OperatorConfig: schemas.OperatorConfig{SupportsComponents: true},
	}
	patch(&agent.OperatorConfig.SupportsComponents, in.OperatorConfig.SupportsComponents)
	r.AuditAs(api.KindAgent, agent.ID)
	return saveAgent(ctx, r, agent)
}

func listAgents(ctx context.Context, r *api.Request) (schemas.AgentList, error) {
	return listPrincipals(ctx, r, directory.PrincipalFilter{Kind: schemas.PrincipalAgent}, func(agent schemas.Agent) schemas.ID { return agent.ID })
}

func getAgent(ctx context.Context, r *api.Request) (none schemas.Agent, err error) {
	if err := r.AuthorizeOn(schemas.PrincipalAgent, r.ID()); err != nil {
		return none, err
	}
	return directory.ReadPrincipal[schemas.Agent](ctx, r.Tx, r.ID())
}

func updateAgent(ctx context.Context, r *api.Request, in schemas.AgentUpdate) (none schemas.Agent, err error) {
	agent, err := getAgent(ctx, r)
	if err != nil {
		return none, err
	}
	if in.Reason != "" {
		if err := r.CheckReason(in.Reason); err != nil {
			return none, err
		}
	}
	if err := r.IfMatch(agent); err != nil {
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
	return saveAgent(ctx, r, agent)
}

// patch sets a member that a request gave.
func patch[T any](member, given *T) {
	if given != nil {
		*member = *given
	}
}

func saveAgent(ctx context.Context, r *api.Request, agent schemas.Agent) (none schemas.Agent, err error) {
	const holder = "/credential_holder_id"
	switch personal, held := agent.BillingMode == schemas.BillingPersonal, !agent.CredentialHolderID.IsZero(); {
	case personal && !held:
		err = schemas.Invalid(holder, schemas.FindingRequired, "a personal agent needs a holder")
	case personal:
		err = mustBe(r, schemas.PrincipalUser, holder, agent.CredentialHolderID)
	case held:
		err = schemas.Invalid(holder, schemas.FindingInvalid, "only a personal agent has a holder")
	}
	if err != nil {
		return none, err
	}
	r.Authz.Details().BillingMode, r.Authz.Details().ToolClass = agent.BillingMode, agent.ToolClass
	r.Authz.Details().UserID, r.Authz.Details().Labels = agent.CredentialHolderID, agent.Labels
	directory.SaveAgent(r.Change, agent)
	return directory.ReadPrincipal[schemas.Agent](ctx, r.Tx, agent.ID)
}

func putWebhook(_ context.Context, r *api.Request, in schemas.WebhookUpdate) (none schemas.Webhook, err error) {
	if err := r.AuthorizeOn(schemas.PrincipalAgent, r.ID()); err != nil {
		return none, err
	}
	if err := threads.CheckWebhookURL(in.URL, r.Settings.Webhook.AllowedHosts); err != nil {
		return none, schemas.Invalid("/url", schemas.FindingInvalid, err.Error())
	}
	r.Authz.Details().Op = "webhook_set"
	secret := threads.SetWebhook(r.Change, r.ID(), in.URL)
	return schemas.Webhook{AgentID: r.ID(), URL: in.URL, Secret: secret}, nil
}

func deleteWebhook(_ context.Context, r *api.Request) (api.Nothing, error) {
	if err := r.AuthorizeOn(schemas.PrincipalAgent, r.ID()); err != nil {
		return api.Nothing{}, err
	}
	r.Authz.Details().Op = "webhook_deleted"
	threads.DeleteWebhook(r.Change, r.ID())
	return api.Nothing{}, nil
}

func createApp(ctx context.Context, r *api.Request, in schemas.AppCreate) (none schemas.App, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	id := directory.CreateApp(r.Change, in)
	r.AuditAs(api.KindApp, id)
	r.Authz.Details().Scopes = in.Scopes
	return directory.ReadPrincipal[schemas.App](ctx, r.Tx, id)
}

func listApps(ctx context.Context, r *api.Request) (none schemas.AppList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return listPrincipals(ctx, r, directory.PrincipalFilter{Kind: schemas.PrincipalApp}, func(app schemas.App) schemas.ID { return app.ID })
}
