package sweep_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"strconv"
	"time"

	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/internal/issuertest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
)

// Every text that must stay in its place holds the word canary, and says what kind it is.
const (
	canary   = "canary"
	text     = "canary-text"
	label    = "canary-label"
	value    = "canary-value"
	response = "canary-response"
	binding  = "canary-binding"
	password = "canary-password-long-enough"
	reason   = "canary-reason"
)

// outside is the company's sign-in. Webhooks name it too, though no worker ever calls them.
type outside struct{ *issuertest.Issuer }

func newOutside() outside {
	return outside{issuertest.Start(Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), "ES256")}
}

func (o outside) configure(s *settings.Settings) {
	s.Auth.OIDC.Issuer, s.Auth.OIDC.Audience = o.URL, issuertest.Audience
	s.Webhook.AllowedHosts, s.HTTP.MaxWait = []string{"127.0.0.1"}, time.Millisecond
}

// stage makes what the scenarios need. All of it lies in the space Support.
type stage struct {
	*Site
	outside            outside
	world              demo.IDs
	owner, alex, pilot *Actor
	names              int
	// secrets are the tokens and codes that have been handed out, and inbox what the agent was given.
	secrets []string
	inbox   []schemas.Event
}

func newStage(site *Site, o outside) *stage {
	site.Clock.Stop()
	site.Apply(notes)
	s := &stage{Site: site, outside: o, world: Must(demo.Load(ctx, site.Store))}
	s.owner, s.alex, s.pilot = s.as(s.world["owner"]), s.as(s.world["alex"]), s.as(s.world["pilot"])
	Must(s.owner.DisableAgent(ctx, s.world["assistant"], because)) // or there could be no second owner
	return s
}

var because = schemas.ReasonBody{Reason: reason}

func (s *stage) secret(secret string) string {
	s.secrets = append(s.secrets, secret)
	return secret
}

func (s *stage) as(principal schemas.ID) *Actor {
	actor := s.SignIn(principal)
	s.secret(actor.Bearer)
	return actor
}

func (s *stage) name() string {
	s.names++
	return "name" + strconv.Itoa(s.names)
}

func (s *stage) later() schemas.Time { return s.Clock.In(time.Hour) }

func (s *stage) user() schemas.User {
	user := Must(s.owner.CreateUser(ctx, schemas.UserCreate{Handle: s.name(), DisplayName: "Sam", ExternalID: s.name()}))
	s.secret(user.EnrollmentCode)
	return user
}

// enrolled returns a new person's session, and their present one-time code.
func (s *stage) enrolled() (schemas.Session, string) {
	session := Must(s.With("").Enroll(ctx, schemas.EnrollRequest{Code: s.user().EnrollmentCode, Password: password}))
	s.secret(session.SessionToken)
	return session, Must(totp.GenerateCode(s.secret(session.TOTPSecret), s.Clock.Now()))
}

func (s *stage) idToken() string {
	return s.secret(s.outside.Token(s.user().ExternalID, s.later().Time))
}

func (s *stage) agentBody() schemas.AgentCreate {
	return schemas.AgentCreate{Handle: s.name(), DisplayName: "Agent", BillingMode: "organization", ToolClass: "chat", Labels: []string{"new"}}
}

func (s *stage) agent() schemas.ID { return Must(s.owner.CreateAgent(ctx, s.agentBody())).ID }

func (s *stage) appBody() schemas.AppCreate {
	return schemas.AppCreate{Handle: s.name(), DisplayName: "App", Scopes: []schemas.AppScope{"messages:read", "messages:write"}}
}

func (s *stage) app() schemas.ID { return Must(s.owner.CreateApp(ctx, s.appBody())).ID }

func (s *stage) group() schemas.ID {
	return Must(s.owner.CreateGroup(ctx, schemas.GroupCreate{Name: s.name()})).ID
}

func (s *stage) space() schemas.ID {
	return Must(s.owner.CreateSpace(ctx, schemas.SpaceCreate{Name: s.name()})).ID
}

func (s *stage) forum() schemas.ID {
	return Must(s.owner.CreateChannel(ctx, s.world["Support"], schemas.ChannelCreate{Name: s.name(), Kind: "forum"})).ID
}

func (s *stage) bindingBody() schemas.ProjectBindingUpdate {
	return schemas.ProjectBindingUpdate{
		WorkspaceRef: binding + s.name(), RepositoryURL: new("https://git.example.com/" + binding), DefaultBranch: new(binding),
		RunnerConfig: schemas.ProjectRunnerConfig{Model: new(binding), AllowedTools: []string{binding}}, Reason: reason,
	}
}

func (s *stage) boundForum() schemas.ID {
	return Must(s.owner.PutProjectBinding(ctx, s.forum(), s.bindingBody())).ChannelID
}

func (s *stage) grantBody() schemas.GrantCreate {
	body := s.GrantBody(s.user().ID, s.world["General"], schemas.LevelTrigger, schemas.CapabilityUpload)
	body.ExpiresAt, body.Reason = s.later(), reason
	return body
}

func (s *stage) thread() schemas.ID {
	return Must(s.alex.CreateThread(ctx, s.world["General"], schemas.ThreadCreate{Title: text})).ID
}

func cardBody() schemas.MessageCreate {
	component := func(kind schemas.ComponentType, definition string) schemas.ComponentCreate {
		return schemas.ComponentCreate{CustomID: label + string(kind), Type: kind, Definition: []byte(definition)}
	}
	return schemas.MessageCreate{ClientMsgID: schemas.NewID(), Kind: "card", ContentMD: text, Components: []schemas.ComponentCreate{
		component("form", `{"title":"canary-label","submit_label":"canary-label","fields":[
			{"name":"note","type":"text","label":"canary-label","max_length":100},
			{"name":"size","type":"number","label":"canary-label"},
			{"name":"pick","type":"choice","label":"canary-label","choices":["canary-label","other"]}]}`),
		component("select", `{"placeholder":"canary-label","min_values":1,"options":[{"label":"canary-label","value":"a"}]}`),
		component("button", `{"label":"canary-label","value":"go"}`),
	}}
}

func formBody() schemas.InteractionCreate {
	return schemas.InteractionCreate{ClientInteractionID: schemas.NewID(), Values: []byte(`{"note":"canary-value","size":1,"pick":"other"}`)}
}

func (s *stage) card(thread, run schemas.ID) schemas.Message {
	return s.pilot.PostCard(thread, run, cardBody().Components...)
}

func (s *stage) form() schemas.ID { return s.card(s.thread(), schemas.ID{}).Components[0].ID }

// interaction returns a submitted form that its agent has received.
func (s *stage) interaction() schemas.ID {
	interaction := Must(s.alex.CreateInteraction(ctx, s.form(), formBody()))
	s.take(interaction.ThreadID)
	return interaction.ID
}

// take empties the agent's inbox, and returns the last token for a thread.
func (s *stage) take(thread schemas.ID) (token string) {
	for events := s.pilot.Poll(); len(events) > 0; events = s.pilot.Poll() {
		var ack schemas.EventAck
		for _, e := range events {
			if ack.EventIDs = append(ack.EventIDs, e.ID); e.Scope.ThreadID == thread && e.InvocationToken != "" {
				token = s.secret(e.InvocationToken)
			}
		}
		s.inbox = append(s.inbox, events...)
		Expect(s.pilot.AckEvents(ctx, ack)).To(Succeed())
	}
	return token
}

func (s *stage) queued() (run schemas.ID, token string) {
	message := s.alex.Say(s.thread(), Mention(s.pilot.ID)+text)
	return message.TriggeredRunID, s.take(message.ThreadID)
}

func (s *stage) running() schemas.Run {
	run, token := s.queued()
	return Must(s.pilot.StartRun(ctx, run, Using(token)))
}

// answered returns a waiting run, and the token with which it can resume.
func (s *stage) answered() (schemas.ID, string) {
	run := s.running()
	card := s.card(run.ThreadID, run.ID)
	Must(s.pilot.AwaitRunInput(ctx, run.ID, schemas.RunAwait{}))
	Must(s.alex.CreateInteraction(ctx, card.Components[0].ID, formBody()))
	return run.ID, s.take(run.ThreadID)
}

func (s *stage) question() schemas.EvaluationRequest {
	return schemas.EvaluationRequest{
		Subject:  schemas.Entity{Type: "user", ID: s.alex.ID.String()},
		Action:   schemas.Action{Name: "agent.invoke", Properties: []byte(`{"mentioned":true,"agent_id":"` + s.pilot.ID.String() + `"}`)},
		Resource: schemas.Entity{Type: "channel", ID: s.world["General"].String(), Properties: []byte(`{"note":"canary-text"}`)},
		Context:  []byte(`{"note":"canary-text"}`),
	}
}
