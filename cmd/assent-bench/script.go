package main

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/pquerna/otp/totp"

	"example.com/assent/internal/issuertest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// script calls every operation once or more, on things that it makes for itself.
type script struct {
	*node
	ctx     context.Context
	company *issuertest.Issuer
	round   int

	owner, person, agent      *client.Client
	personID, agentID         schemas.ID
	space, text, forum, group schemas.ID
}

func newScript(ctx context.Context, n *node, company *issuertest.Issuer, round int) *script {
	return &script{node: n, ctx: ctx, company: company, round: round, owner: n.as(n.staff[0].id)}
}

func (s *script) all() {
	for _, step := range []func(){s.signIn, s.build, s.changeRights, s.talk, s.approve, s.call, s.read, s.decide, s.storeEntities, s.tearDown} {
		step()
	}
}

func (s *script) name(prefix string) string { return fmt.Sprintf("%s-%d", prefix, s.round) }

func (s *script) signIn() {
	const password = "a password for the benchmark"
	ctx := s.ctx
	user := must(s.owner.CreateUser(ctx, schemas.UserCreate{Handle: s.name("alex"), DisplayName: "Alex"}))
	must(s.owner.SetExternalID(ctx, user.ID, schemas.ExternalIDUpdate{ExternalID: s.name("employee"), Reason: because.Reason}))
	must(s.api.Exchange(ctx, schemas.ExchangeRequest{IDToken: s.company.Token(s.name("employee"), time.Now().Add(time.Hour))}))
	ok(s.owner.ClearExternalID(ctx, user.ID))
	user = must(s.owner.CreateEnrollmentCode(ctx, user.ID, schemas.EnrollmentCodeCreate(because)))
	must(s.api.BeginEnrollment(ctx, schemas.EnrollmentCreate{Code: user.EnrollmentCode}))
	enrolled := must(s.api.Enroll(ctx, schemas.EnrollRequest{Code: user.EnrollmentCode, Password: password}))
	now := time.Now()
	session := must(s.api.Login(ctx, schemas.LoginRequest{Handle: user.Handle, Password: password, TOTPCode: must(totp.GenerateCode(enrolled.TOTPSecret, now))}))
	s.person, s.personID = s.api.As(session.SessionToken), user.ID
	must(s.person.StepUp(ctx, schemas.StepUpRequest{TOTPCode: must(totp.GenerateCode(enrolled.TOTPSecret, now.Add(30*time.Second)))}))
	ok(s.api.As(enrolled.SessionToken).Logout(ctx))
}

func (s *script) build() {
	ctx, owner := s.ctx, s.owner
	s.agentID = must(owner.CreateAgent(ctx, schemas.AgentCreate{
		Handle: s.name("pilot"), DisplayName: "Pilot", BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
	})).ID
	s.agent = s.api.As(must(owner.CreateToken(ctx, s.agentID, schemas.TokenCreate{Name: "Benchmark"})).Token)
	must(owner.UpdateAgent(ctx, s.agentID, schemas.AgentUpdate{DisplayName: new("Copilot"), Reason: because.Reason}))
	must(owner.PutWebhook(ctx, s.agentID, schemas.WebhookUpdate{URL: "http://" + s.address + "/never-called"}))
	ok(owner.DeleteWebhook(ctx, s.agentID))

	s.space = must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: s.name("Support")})).ID
	s.text = must(owner.CreateChannel(ctx, s.space, schemas.ChannelCreate{Name: "Talk", Kind: schemas.ChannelText})).ID
	s.forum = must(owner.CreateChannel(ctx, s.space, schemas.ChannelCreate{Name: "Project", Kind: schemas.ChannelForum})).ID
	must(owner.UpdateSpace(ctx, s.space, schemas.SpaceUpdate{Name: new(s.name("Service"))}))
	must(owner.UpdateChannel(ctx, s.text, schemas.ChannelUpdate{Name: new("General")}))
	must(owner.PutChannelBehavior(ctx, s.text, schemas.ChannelBehaviorUpdate{Prompt: "Be brief."}))
	must(owner.PutProjectBinding(ctx, s.forum, schemas.ProjectBindingUpdate{WorkspaceRef: s.name("project"), Reason: because.Reason}))
	operator := schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: s.agentID, Reason: because.Reason}
	must(owner.SetSpaceOperator(ctx, s.space, operator))
	must(owner.SetChannelOperator(ctx, s.forum, operator))
	must(owner.CreateGrant(ctx, grantBody(s.personID, schemas.TargetChannel, s.text, schemas.LevelTrigger, schemas.CapabilityApproveActions, schemas.CapabilityManage)))
	s.group = must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: s.name("Team")})).ID
}

// changeRights works on the seeded dataset, where the invariants have the most to check.
func (s *script) changeRights() {
	ctx, owner, someone, group := s.ctx, s.owner, s.people[s.round%len(s.people)].id, s.groups[0].id
	labels := schemas.LabelsUpdate{Labels: []string{s.name("label")}, Reason: because.Reason}
	must(owner.SetSpaceLabels(ctx, s.spaces[0].id, labels))
	must(owner.SetChannelLabels(ctx, s.channels[0].id, labels))
	must(owner.SetUserLabels(inCase(ctx, "of an owner"), s.staff[0].id, labels))
	must(owner.SetUserLabels(inCase(ctx, "of someone with a single grant"), s.personID, labels))
	must(owner.UpdateUser(ctx, s.personID, schemas.UserUpdate{DisplayName: new("Alexis")}))
	must(owner.AddOwner(ctx, schemas.OwnerCreate{UserID: s.personID, Reason: because.Reason}))
	must(owner.RevokeOwner(ctx, s.personID, because))
	must(owner.AddGroupMember(ctx, group, schemas.MembershipCreate{UserID: s.personID}))
	ok(owner.RemoveGroupMember(ctx, group, s.personID))
	must(owner.ApplyChanges(inCase(ctx, "two changes"), schemas.Changes{Changes: []schemas.Change{
		{Operation: "addGroupMember", ID: group, Body: must(json.Marshal(schemas.MembershipCreate{UserID: s.personID}))},
		{Operation: "removeGroupMember", ID: group, UserID: s.personID},
	}}))
	must(owner.DisableUser(ctx, someone, because))
	must(owner.EnableUser(ctx, someone, because))
	for name, body := range map[string]schemas.GrantCreate{
		"on a channel":    grantBody(someone, schemas.TargetChannel, s.channels[0].id, schemas.LevelTrigger),
		"on the instance": grantBody(someone, schemas.TargetInstance, schemas.ID{}, schemas.LevelTrigger),
	} {
		ctx := inCase(ctx, name)
		must(owner.PreviewGrant(ctx, body))
		must(owner.RevokeGrant(ctx, must(owner.CreateGrant(ctx, body)).ID, because))
	}
	ctx = inCase(ctx, singleGrant)
	must(s.person.RevokeGrant(ctx, must(s.person.CreateGrant(ctx, grantBody(someone, schemas.TargetChannel, s.text, schemas.LevelRead))).ID, because))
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

func (s *script) talk() {
	ctx, person := s.ctx, s.person
	message := say(ctx, person, must(person.CreateDM(ctx, schemas.DMCreate{UserIDs: []schemas.ID{s.people[0].id}})).MainThreadID)
	must(person.GetMessage(ctx, message.ID))
	must(person.UpdateMessage(ctx, message.ID, schemas.MessageUpdate{ContentMD: "Never mind."}, client.IfMatch(message.Version)))
	ok(person.DeleteMessage(ctx, message.ID))
	ok(s.agent.Heartbeat(ctx, schemas.Heartbeat{ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: s.forum, Ready: true}}}))
	must(s.agent.ListServedChannels(ctx))
	must(s.agent.GetServedChannelConfig(ctx, s.text))
}

func (s *script) approve() {
	ctx, person, agent := s.ctx, s.person, s.agent
	thread := must(person.CreateThread(ctx, s.text, schemas.ThreadCreate{Title: "Task"})).ID
	run, card := askApproval(ctx, person, agent, thread)
	always := card.Components[2]
	must(agent.UpdateComponent(ctx, always.ID, schemas.ComponentUpdate{State: new(schemas.ComponentDisabled)}, client.IfMatch(always.Version)))
	s.asBoth(func(ctx context.Context, c *client.Client) { must(c.ListApprovals(ctx)) })
	click := must(person.CreateInteraction(ctx, card.Components[0].ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()}))
	token := take(ctx, agent)
	must(agent.ResumeRun(ctx, run, using(token)))
	must(agent.CreateRunCallToken(ctx, run, schemas.TokenRenewal{InvocationToken: token}))
	must(agent.RenewInvocationToken(ctx, run, schemas.TokenRenewal{InvocationToken: token}))
	must(agent.GetInteraction(ctx, click.ID))
	must(agent.RespondToInteraction(ctx, click.ID, schemas.InteractionRespond{State: schemas.InteractionAcknowledged}))
	must(person.CancelRun(ctx, run))
	must(agent.FinishRun(ctx, run, schemas.RunFinish{State: schemas.RunCancelled}))
	must(person.ListCards(ctx, client.Query("ids", card.ID.String())))
	must(person.GetRun(ctx, run))
	must(person.GetThread(ctx, thread))
	must(person.ListThreadRuns(ctx, thread))
	must(person.ListThreadMessages(ctx, thread))
	must(person.GetThreadHistory(ctx, thread))
}

const singleGrant = "with a single grant"

func (s *script) asBoth(calls func(context.Context, *client.Client)) {
	calls(inCase(s.ctx, "as an owner"), s.owner)
	calls(inCase(s.ctx, singleGrant), s.person)
}

func (s *script) read() {
	s.asBoth(func(ctx context.Context, c *client.Client) {
		must(c.ListSpaces(ctx))
		must(c.ListChannels(ctx, s.space))
		must(c.ListThreads(ctx, s.text))
		must(c.ListDMs(ctx))
		must(c.ListUsers(ctx))
		must(c.ListAgents(ctx))
		must(c.ListGrants(ctx))
		must(c.ListEvents(ctx, client.Query("after", "0")))
	})
	ctx, owner := s.ctx, s.owner
	must(owner.SearchDirectory(ctx, client.Query("q", "a")))
	must(owner.ViewAs(inCase(ctx, "an owner"), s.staff[0].id))
	must(owner.ViewAs(inCase(ctx, "someone with a single grant"), s.personID))
	must(owner.ListSpaceAccess(ctx, s.spaces[0].id))
	must(owner.ListChannelAccess(ctx, s.channels[0].id))
	must(owner.ListGroups(ctx))
	must(owner.ListGroupMembers(ctx, s.groups[0].id))
	must(owner.ListOwners(ctx))
	must(owner.ListApps(ctx))
	must(owner.ListTokens(ctx, s.agentID))
	must(owner.ListAudit(ctx))
	must(owner.VerifyAudit(ctx))
	must(owner.GetRuleSet(ctx, client.Query("digest", must(s.api.GetReadiness(ctx)).PolicyDigest)))
	must(s.person.GetMe(ctx))
	must(s.person.GetAgent(ctx, s.agentID))
	must(s.person.GetSpace(ctx, s.space))
	must(s.person.GetChannel(ctx, s.text))
	must(s.person.GetChannelBehavior(ctx, s.text))
	must(s.api.GetHealth(ctx))
	must(s.api.GetOpenAPI(ctx))
	must(s.api.GetJWKS(ctx))
	must(s.api.GetAuthZENConfiguration(ctx))
}

func (s *script) decide() {
	ctx, gateway := s.ctx, s.as(s.gateway.id)
	q := schemas.EvaluationRequest{
		Subject: schemas.Entity{Type: "user", ID: s.people[0].text}, Action: schemas.Action{Name: "agent.invoke"},
		Resource: schemas.Entity{Type: "channel", ID: s.channels[0].text},
	}
	must(gateway.Evaluate(ctx, q))
	must(gateway.EvaluateBatch(ctx, schemas.BatchRequest{Subject: &q.Subject, Action: &q.Action, Resource: &q.Resource}))
	must(s.owner.ExplainPolicy(ctx, q))
	search := schemas.SearchRequest{Subject: q.Subject, Action: q.Action, Resource: q.Resource}
	must(gateway.SearchSubjects(ctx, search))
	must(gateway.SearchActions(ctx, search))
	for name, subject := range map[string]schemas.ID{"for an owner": s.staff[0].id, "for someone with a single grant": s.personID} {
		search.Subject.ID = subject.String()
		must(gateway.SearchResources(inCase(ctx, name), search))
	}
	search.Subject.ID, search.Action.Name, search.Resource.Type = s.staff[0].text, "thread.read", "thread"
	must(gateway.SearchResources(inCase(ctx, "an owner's threads"), search))
}

func (s *script) storeEntities() {
	ctx := s.ctx
	app := must(s.owner.CreateApp(ctx, schemas.AppCreate{Handle: s.name("drive"), DisplayName: "Drive", Scopes: []schemas.AppScope{schemas.ScopeEntitiesWrite}}))
	drive := s.api.As(must(s.owner.CreateToken(ctx, app.ID, schemas.TokenCreate{Name: "Benchmark"})).Token)
	var writes, deletions schemas.EntityBatch
	for i := range entityGroup {
		entity := driveEntity(i)
		writes.Write, deletions.Delete = append(writes.Write, entity), append(deletions.Delete, entity.UID)
	}
	ok(drive.WriteEntities(inCase(ctx, "writing 100"), writes))
	must(drive.ListEntities(ctx, client.Query("type", "Drive::Doc")))
	ok(drive.WriteEntities(inCase(ctx, "deleting 100"), deletions))
}

func (s *script) tearDown() {
	ctx, owner := s.ctx, s.owner
	must(owner.DisableApp(ctx, must(owner.CreateApp(ctx, schemas.AppCreate{
		Handle: s.name("app"), DisplayName: "App", Scopes: []schemas.AppScope{schemas.ScopeUsersRead},
	})).ID, because))
	ok(owner.RevokeToken(ctx, must(owner.CreateToken(ctx, s.agentID, schemas.TokenCreate{Name: "Spare"})).ID))
	must(owner.RotateSigningKey(ctx, schemas.KeyRotation{Mode: schemas.RotationScheduled, Reason: because.Reason}))
	must(owner.SetChannelReadOnly(ctx, s.text, schemas.ReadOnlyUpdate{ReadOnly: true, Reason: because.Reason}))
	must(owner.DisableAgent(ctx, s.agentID, because))
	must(owner.EnableAgent(ctx, s.agentID, because))
	notifier := must(owner.CreateNotifier(ctx, s.text, schemas.NotifierCreate{Kind: schemas.NotifierWebhook, URL: "http://" + s.address + "/never-called"}))
	must(owner.ListNotifiers(ctx))
	ok(owner.DeleteNotifier(ctx, must(owner.RotateNotifierSecret(ctx, notifier.ID)).ID))
	ok(owner.DeleteProjectBinding(ctx, s.forum))
	ok(owner.DeleteGroup(ctx, s.group))
	must(owner.ArchiveChannel(ctx, s.text, because))
	must(owner.ArchiveSpace(ctx, s.space, because))
}
