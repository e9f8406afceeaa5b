package apitest

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Mention returns the text that addresses an agent.
func Mention(agent schemas.ID) string { return "<@" + agent.String() + ">" }

// Say posts a text message.
func (a *Actor) Say(thread schemas.ID, text string) schemas.Message {
	GinkgoHelper()
	return Must(a.CreateMessage(context.Background(), thread, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: text}))
}

// PostCard posts a card for a run, or for none with the zero ID. Without components it has the four
// approval buttons: once, session, always, deny.
func (a *Actor) PostCard(thread, run schemas.ID, components ...schemas.ComponentCreate) schemas.Message {
	GinkgoHelper()
	if components == nil {
		components = schemas.ApprovalButtons()
	}
	return Must(a.CreateMessage(context.Background(), thread, schemas.MessageCreate{
		ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I go on?", RunID: run, Components: components,
	}))
}

// Click presses a button.
func (a *Actor) Click(button schemas.Component) (schemas.Interaction, error) {
	return a.CreateInteraction(context.Background(), button.ID, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()})
}

// Poll returns what an agent's inbox has now.
func (a *Actor) Poll() []schemas.Event {
	GinkgoHelper()
	return Must(a.PollInbox(context.Background())).Items
}

// Take returns the one event in an agent's inbox, which must be of that type.
func (a *Actor) Take(kind schemas.EventType) schemas.Event {
	GinkgoHelper()
	events := a.Poll()
	Expect(events).To(HaveExactElements(HaveField("Type", kind)))
	return events[0]
}

// Using returns the body with which an organization's agent starts or resumes a run.
func Using(token string) schemas.RunStart {
	return schemas.RunStart{InvocationToken: token, BillingModeUsed: schemas.BillingOrganization}
}

// StartRun has a person trigger an organization's agent, and the agent start the run. It returns the
// run and its token.
func StartRun(person, agent *Actor, thread schemas.ID) (schemas.Run, string) {
	GinkgoHelper()
	message := person.Say(thread, Mention(agent.ID)+" please")
	Expect(message.TriggerState).To(Equal(schemas.TriggerReceived), message.TriggerStateReason)
	token := agent.Take(schemas.EventAgentInvocation).InvocationToken
	return Must(agent.StartRun(context.Background(), message.TriggeredRunID, Using(token))), token
}

// AskApproval is StartRun, after which the agent posts an approval card and waits for it.
func AskApproval(person, agent *Actor, thread schemas.ID) (schemas.Run, schemas.Message) {
	GinkgoHelper()
	run, _ := StartRun(person, agent, thread)
	card := agent.PostCard(thread, run.ID)
	return Must(agent.AwaitRunInput(context.Background(), run.ID, schemas.RunAwait{})), card
}

// Grant has the owner give a principal or group a level at a place.
func (s *Site) Grant(subject, place schemas.ID, level schemas.Level, capabilities ...schemas.Capability) schemas.Grant {
	GinkgoHelper()
	return Must(s.SignIn(s.ID("owner")).CreateGrant(context.Background(), s.GrantBody(subject, place, level, capabilities...)))
}

// GrantBody returns the request for such a grant.
func (s *Site) GrantBody(subject, place schemas.ID, level schemas.Level, capabilities ...schemas.Capability) schemas.GrantCreate {
	GinkgoHelper()
	view, kind := Must(s.Store.Directory.View(context.Background())), schemas.SubjectGroup
	if principal := view.Principal(subject); principal != nil {
		kind = schemas.SubjectKind(principal.Kind)
	}
	return schemas.GrantCreate{
		Subject: schemas.Subject{Kind: kind, ID: subject}, Target: view.Target(place), Level: level, Capabilities: capabilities, Reason: "For a test",
	}
}

// RevokeAll has the owner revoke every grant to a principal or group.
func (s *Site) RevokeAll(subject schemas.ID) {
	GinkgoHelper()
	owner := s.SignIn(s.ID("owner"))
	for _, grant := range Must(owner.ListGrants(context.Background(), client.Query("subject_id", subject.String()))).Items {
		Must(owner.RevokeGrant(context.Background(), grant.ID, schemas.ReasonBody{Reason: "For a test"}))
	}
}

// Audit returns the newest audit entries of an action, newest first.
func (s *Site) Audit(action string) []schemas.AuditEntry {
	GinkgoHelper()
	return Must(s.SignIn(s.ID("owner")).ListAudit(context.Background(), client.Query("action", action))).Items
}
