package main

import (
	"context"
	"fmt"
	"time"

	"github.com/pquerna/otp/totp"

	"example.com/assent/internal/issuertest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// A script of a hundred calls would drown in checks of errors. Within attempt, must and ok end it at the first.

type failure struct{ error }

func attempt(script func()) (err error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case failure:
			err = recovered.error
		default:
			panic(recovered)
		}
	}()
	script()
	return nil
}

func ok(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

// tour calls every operation once or more, on things that it makes for itself.
type tour struct {
	*node
	ctx     context.Context
	company *issuertest.Issuer
	round   int

	owner, person, agent      *client.Client
	personID, agentID         schemas.ID
	space, text, forum, group schemas.ID
}

func newTour(ctx context.Context, n *node, company *issuertest.Issuer, round int) *tour {
	return &tour{node: n, ctx: ctx, company: company, round: round, owner: n.as(n.staff[0].id)}
}

func (t *tour) all() {
	for _, leg := range []func(){t.signIn, t.build, t.changeRights, t.talk, t.approve, t.read, t.decide, t.tearDown} {
		leg()
	}
}

func (t *tour) name(prefix string) string { return fmt.Sprintf("%s-%d", prefix, t.round) }

func (t *tour) signIn() {
	const password = "a password for the benchmark"
	ctx := t.ctx
	user := must(t.owner.CreateUser(ctx, schemas.UserCreate{Handle: t.name("alex"), DisplayName: "Alex"}))
	must(t.owner.SetExternalID(ctx, user.ID, schemas.ExternalIDUpdate{ExternalID: t.name("employee"), Reason: because.Reason}))
	must(t.api.Exchange(ctx, schemas.ExchangeRequest{IDToken: t.company.Token(t.name("employee"), time.Now().Add(time.Hour))}))
	ok(t.owner.ClearExternalID(ctx, user.ID))
	user = must(t.owner.CreateEnrollmentCode(ctx, user.ID, schemas.EnrollmentCodeCreate(because)))
	enrolled := must(t.api.Enroll(ctx, schemas.EnrollRequest{Code: user.EnrollmentCode, Password: password}))
	now := time.Now()
	session := must(t.api.Login(ctx, schemas.LoginRequest{Handle: user.Handle, Password: password, TOTPCode: must(totp.GenerateCode(enrolled.TOTPSecret, now))}))
	t.person, t.personID = t.api.As(session.SessionToken), user.ID
	must(t.person.StepUp(ctx, schemas.StepUpRequest{TOTPCode: must(totp.GenerateCode(enrolled.TOTPSecret, now.Add(30*time.Second)))}))
	ok(t.api.As(enrolled.SessionToken).Logout(ctx))
}

func (t *tour) build() {
	ctx, owner := t.ctx, t.owner
	t.agentID = must(owner.CreateAgent(ctx, schemas.AgentCreate{
		Handle: t.name("pilot"), DisplayName: "Pilot", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
	})).ID
	t.agent = t.api.As(must(owner.CreateToken(ctx, t.agentID, schemas.TokenCreate{Name: "Benchmark"})).Token)
	must(owner.UpdateAgent(ctx, t.agentID, schemas.AgentUpdate{DisplayName: new("Copilot"), Reason: because.Reason}))
	must(owner.PutWebhook(ctx, t.agentID, schemas.WebhookUpdate{URL: "http://" + t.address + "/never-called"}))
	ok(owner.DeleteWebhook(ctx, t.agentID))

	t.space = must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: t.name("Tour")})).ID
	t.text = must(owner.CreateChannel(ctx, t.space, schemas.ChannelCreate{Name: "Talk", Kind: schemas.ChannelText})).ID
	t.forum = must(owner.CreateChannel(ctx, t.space, schemas.ChannelCreate{Name: "Project", Kind: schemas.ChannelForum})).ID
	must(owner.UpdateSpace(ctx, t.space, schemas.SpaceUpdate{Name: new(t.name("Trip"))}))
	must(owner.UpdateChannel(ctx, t.text, schemas.ChannelUpdate{Name: new("General")}))
	must(owner.PutChannelBehavior(ctx, t.text, schemas.ChannelBehaviorUpdate{Prompt: "Be brief."}))
	must(owner.PutProjectBinding(ctx, t.forum, schemas.ProjectBindingUpdate{WorkspaceRef: t.name("project"), Reason: because.Reason}))
	operator := schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: t.agentID, Reason: because.Reason}
	must(owner.SetSpaceOperator(ctx, t.space, operator))
	must(owner.SetChannelOperator(ctx, t.forum, operator))
	must(owner.CreateGrant(ctx, grantBody(t.personID, schemas.TargetChannel, t.text, schemas.LevelTrigger, schemas.CapabilityApproveActions, schemas.CapabilityManage)))
	t.group = must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: t.name("Team")})).ID
}

// changeRights works on the seeded world, where the invariants have the most to check.
func (t *tour) changeRights() {
	ctx, owner, someone, group := t.ctx, t.owner, t.people[t.round%len(t.people)].id, t.groups[0].id
	labels := schemas.LabelsUpdate{Labels: []string{t.name("label")}, Reason: because.Reason}
	must(owner.SetSpaceLabels(ctx, t.spaces[0].id, labels))
	must(owner.SetChannelLabels(ctx, t.channels[0].id, labels))
	must(owner.SetUserLabels(inCase(ctx, "of an owner"), t.staff[0].id, labels))
	must(owner.SetUserLabels(inCase(ctx, "of someone with a single grant"), t.personID, labels))
	must(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: t.personID, Reason: because.Reason}))
	must(owner.RevokeOwner(ctx, t.personID, because))
	must(owner.AddGroupMember(ctx, group, schemas.MembershipCreate{UserID: t.personID}))
	ok(owner.RemoveGroupMember(ctx, group, t.personID))
	must(owner.DisableUser(ctx, someone, because))
	must(owner.EnableUser(ctx, someone, because))
	for name, body := range map[string]schemas.GrantCreate{
		"on a channel":    grantBody(someone, schemas.TargetChannel, t.channels[0].id, schemas.LevelTrigger),
		"on the instance": grantBody(someone, schemas.TargetInstance, schemas.ID{}, schemas.LevelTrigger),
	} {
		ctx := inCase(ctx, name)
		must(owner.PreviewGrant(ctx, body))
		must(owner.RevokeGrant(ctx, must(owner.CreateGrant(ctx, body)).ID, because))
	}
	ctx = inCase(ctx, singleGrant)
	must(t.person.RevokeGrant(ctx, must(t.person.CreateGrant(ctx, grantBody(someone, schemas.TargetChannel, t.text, schemas.LevelRead))).ID, because))
}

func say(ctx context.Context, author *client.Client, thread schemas.ID) schemas.Message {
	return must(author.CreateMessage(ctx, thread, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Please look into this."}))
}

// take returns the token of the newest event in an agent's inbox, and acknowledges all that is there.
func take(ctx context.Context, agent *client.Client) (token string) {
	var ack schemas.EventAck
	for _, event := range must(agent.PollInbox(ctx)).Items {
		ack.EventIDs, token = append(ack.EventIDs, event.ID), event.InvocationToken
	}
	ok(agent.AckEvents(ctx, ack))
	return token
}

func using(token string) schemas.RunStart {
	return schemas.RunStart{InvocationToken: token, BillingModeUsed: schemas.BillingOrganization}
}

// askApproval has a person start a run, which then waits on an approval card.
func askApproval(ctx context.Context, person, agent *client.Client, thread schemas.ID) (run schemas.ID, card schemas.Message) {
	run = say(inCase(ctx, "starting a run"), person, thread).TriggeredRunID
	must(agent.StartRun(ctx, run, using(take(ctx, agent))))
	card = must(agent.CreateMessage(inCase(ctx, "a card"), thread, schemas.MessageCreate{
		ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I go on?", RunID: run, Components: schemas.ApprovalButtons(),
	}))
	must(agent.AwaitRunInput(ctx, run, schemas.RunAwait{}))
	return run, card
}

func (t *tour) talk() {
	ctx, person := t.ctx, t.person
	message := say(ctx, person, must(person.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{t.people[0].id}})).MainThreadID)
	must(person.GetMessage(ctx, message.ID))
	must(person.UpdateMessage(ctx, message.ID, schemas.MessageUpdate{ContentMD: "Never mind."}, client.IfMatch(message.Version)))
	ok(person.DeleteMessage(ctx, message.ID))
	ok(t.agent.Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: t.forum, Ready: true}}}))
	must(t.agent.ListServedChannels(ctx))
	must(t.agent.GetServedChannelConfig(ctx, t.text))
}

func (t *tour) approve() {
	ctx, person, agent := t.ctx, t.person, t.agent
	thread := must(person.CreateThread(ctx, t.text, schemas.ThreadCreate{Title: "Task"})).ID
	run, card := askApproval(ctx, person, agent, thread)
	always := card.Components[2]
	must(agent.UpdateComponent(ctx, always.ID, schemas.ComponentUpdate{State: new(schemas.ComponentDisabled)}, client.IfMatch(always.Version)))
	t.asBoth(func(ctx context.Context, c *client.Client) { must(c.ListApprovals(ctx)) })
	click := must(person.CreateInteraction(ctx, card.Components[0].ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}))
	token := take(ctx, agent)
	must(agent.ResumeRun(ctx, run, using(token)))
	must(agent.RenewInvocationToken(ctx, run, schemas.TokenRenewal{InvocationToken: token}))
	must(agent.GetInteraction(ctx, click.ID))
	must(agent.RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{State: schemas.InteractionAcknowledged}))
	must(person.CancelRun(ctx, run))
	must(agent.FinishRun(ctx, run, schemas.RunFinish{State: schemas.RunCancelled}))
	must(person.GetRun(ctx, run))
	must(person.GetThread(ctx, thread))
	must(person.ListThreadRuns(ctx, thread))
	must(person.ListThreadMessages(ctx, thread))
	must(person.GetThreadHistory(ctx, thread))
}

const singleGrant = "with a single grant"

func (t *tour) asBoth(calls func(context.Context, *client.Client)) {
	calls(inCase(t.ctx, "as an owner"), t.owner)
	calls(inCase(t.ctx, singleGrant), t.person)
}

func (t *tour) read() {
	t.asBoth(func(ctx context.Context, c *client.Client) {
		must(c.ListSpaces(ctx))
		must(c.ListChannels(ctx, t.space))
		must(c.ListThreads(ctx, t.text))
		must(c.ListDMs(ctx))
		must(c.ListUsers(ctx))
		must(c.ListAgents(ctx))
		must(c.ListGrants(ctx))
		must(c.ListEvents(ctx, client.Query("after", "0")))
	})
	ctx, owner := t.ctx, t.owner
	must(owner.ViewAs(inCase(ctx, "an owner"), t.staff[0].id))
	must(owner.ViewAs(inCase(ctx, "someone with a single grant"), t.personID))
	must(owner.ListSpaceAccess(ctx, t.spaces[0].id))
	must(owner.ListChannelAccess(ctx, t.channels[0].id))
	must(owner.ListGroups(ctx))
	must(owner.ListGroupMembers(ctx, t.groups[0].id))
	must(owner.ListOwners(ctx))
	must(owner.ListApps(ctx))
	must(owner.ListTokens(ctx, t.agentID))
	must(owner.ListAudit(ctx))
	must(owner.VerifyAudit(ctx))
	must(t.person.GetMe(ctx))
	must(t.person.GetAgent(ctx, t.agentID))
	must(t.person.GetSpace(ctx, t.space))
	must(t.person.GetChannel(ctx, t.text))
	must(t.person.GetChannelBehavior(ctx, t.text))
	must(t.api.GetHealth(ctx))
	must(t.api.GetReadiness(ctx))
	must(t.api.GetOpenAPI(ctx))
	must(t.api.GetJWKS(ctx))
	must(t.api.GetAuthZENConfiguration(ctx))
}

func (t *tour) decide() {
	ctx, gateway := t.ctx, t.as(t.gateway.id)
	q := schemas.EvaluationRequest{
		Subject: schemas.Entity{Type: "user", ID: t.people[0].text}, Action: schemas.Action{Name: "agent.invoke"},
		Resource: schemas.Entity{Type: "channel", ID: t.channels[0].text},
	}
	must(gateway.Evaluate(ctx, q))
	must(gateway.EvaluateBatch(ctx, schemas.BatchRequest{Subject: &q.Subject, Action: &q.Action, Resource: &q.Resource}))
	must(t.owner.ExplainPolicy(ctx, q))
	search := schemas.SearchRequest{Subject: q.Subject, Action: q.Action, Resource: q.Resource}
	must(gateway.SearchSubjects(ctx, search))
	must(gateway.SearchActions(ctx, search))
	for name, subject := range map[string]schemas.ID{"for an owner": t.staff[0].id, "for someone with a single grant": t.personID} {
		search.Subject.ID = subject.String()
		must(gateway.SearchResources(inCase(ctx, name), search))
	}
	search.Subject.ID, search.Action.Name, search.Resource.Type = t.staff[0].text, "thread.read", "thread"
	must(gateway.SearchResources(inCase(ctx, "an owner's threads"), search))
}

func (t *tour) tearDown() {
	ctx, owner := t.ctx, t.owner
	must(owner.DisableApp(ctx, must(owner.CreateApp(ctx, schemas.AppCreate{
		Handle: t.name("app"), DisplayName: "App", Scopes: []schemas.AppScope{schemas.ScopeUsersRead},
	})).ID, because))
	ok(owner.RevokeToken(ctx, must(owner.CreateToken(ctx, t.agentID, schemas.TokenCreate{Name: "Spare"})).ID))
	must(owner.RotateSigningKey(ctx, schemas.KeyRotation{Mode: schemas.RotationScheduled, Reason: because.Reason}))
	must(owner.SetChannelReadOnly(ctx, t.text, schemas.ReadOnlyUpdate{ReadOnly: true, Reason: because.Reason}))
	must(owner.DisableAgent(ctx, t.agentID, because))
	must(owner.EnableAgent(ctx, t.agentID, because))
	ok(owner.DeleteProjectBinding(ctx, t.forum))
	ok(owner.DeleteGroup(ctx, t.group))
	must(owner.ArchiveChannel(ctx, t.text, because))
	must(owner.ArchiveSpace(ctx, t.space, because))
}
