package upgrade_test

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pquerna/otp/totp"

	"example.com/assent/engine"
	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var ctx = context.Background()

func TestUpgrade(t *testing.T) { RunSuite(t, "Upgrade") }

// clients is what the clients of the recorded instance kept.
type clients struct {
	Owner        schemas.Session           `json:"owner"`
	Alex         schemas.Session           `json:"alex"`
	Sam          schemas.Session           `json:"sam"`
	Robin        schemas.Session           `json:"robin"`
	Pilot        string                    `json:"pilot"`
	Password     string                    `json:"password"`
	WaitingCard  schemas.ID                `json:"waiting_card"`
	AnsweredCard schemas.ID                `json:"answered_card"`
	Audit        schemas.AuditVerification `json:"audit"`
	Time         schemas.Time              `json:"time"`
}

func recorded(name string) []byte { return Must(os.ReadFile("testdata/" + name)) }

var _ = Describe("What the first release stored", func() {
	var (
		kept                    clients
		site                    *Site
		owner, alex, sam, pilot *Actor
	)
	// upgrade restores a database, and opens it a minute after it was dumped, whatever the date is now.
	upgrade := func(scripts ...string) {
		kept = Parse[clients](recorded("clients.json"))
		url := Servers.NewEmptyDatabase(GinkgoTB())
		conn := Must(pgx.Connect(ctx, url))
		defer conn.Close(ctx)
		for _, script := range scripts {
			Must(conn.Exec(ctx, script))
		}
		clock := &Clock{}
		clock.Advance(time.Until(kept.Time.Add(time.Minute)))
		site = NewWithClock(clock, func(s *settings.Settings) { s.Database.URL = url })
		site.RunJobs()
		owner, alex, sam = site.With(kept.Owner.SessionToken), site.With(kept.Alex.SessionToken), site.With(kept.Sam.SessionToken)
		pilot = site.With(kept.Pilot)
	}
	// resume has the agent take the answer to a card from its inbox, and finish the card's run.
	resume := func(card schemas.Message) {
		GinkgoHelper()
		var answers []schemas.Event
		Expect(pilot.Poll()).To(ContainElement(And(
			HaveField("Type", schemas.EventInteractionCreated), HaveField("Scope.ThreadID", card.ThreadID)), &answers))
		run := Parse[schemas.InteractionPayload](answers[0].Payload).Interaction.RunID
		Expect(Must(pilot.ResumeRun(ctx, run, Using(answers[0].InvocationToken))).State).To(Equal(schemas.RunRunning))
		Expect(Must(pilot.FinishRun(ctx, run, schemas.RunFinish{State: schemas.RunCompleted})).State).To(Equal(schemas.RunCompleted))
	}
	unauthenticated := BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated)

	Describe("with a site's rules on top of the built-in ones", func() {
		BeforeEach(func() { upgrade(string(recorded("database.sql"))) })

		It("keeps sessions, tokens, passwords and one-time codes working", func() {
			Expect(Must(alex.GetMe(ctx)).Handle).To(Equal("alex"))
			Expect(Must(pilot.GetMe(ctx)).Handle).To(Equal("pilot"))
			code := Must(totp.GenerateCode(kept.Sam.TOTPSecret, site.Clock.Now()))
			Must(site.With("").Login(ctx, schemas.LoginRequest{Handle: "sam", Password: kept.Password, TOTPCode: code}))
		})

		It("revives no session of someone who was disabled then", func() {
			Must(owner.EnableUser(ctx, kept.Robin.Principal.ID, schemas.ReasonBody{Reason: "Back"}))
			Expect(Failure(site.With(kept.Robin.SessionToken).GetMe(ctx))).To(unauthenticated)
		})

		It("lets a waiting card be answered, by the site's rules, and its run go on", func() {
			Expect(Must(sam.ListApprovals(ctx)).Items).To(HaveExactElements(HaveField("Message.ID", kept.WaitingCard)))
			card := Must(sam.GetMessage(ctx, kept.WaitingCard))
			Expect(card.ContentMD).To(Equal("Refund order 1042?"))
			Expect(Failure(alex.Click(card.Components[0]))).To(HaveField("Reason", "own_run"))
			Must(sam.Click(card.Components[0]))
			resume(card)
		})

		It("delivers an answer that was given before", func() {
			card := Must(sam.GetMessage(ctx, kept.AnsweredCard))
			Expect(Failure(alex.Click(card.Components[3]))).To(HaveField("Code", schemas.CodeComponentUsed))
			resume(card)
		})

		It("voids a message that waits for its agent when its person enrolls anew", func() {
			thread := Must(alex.GetMessage(ctx, kept.WaitingCard)).ThreadID
			message := sam.Say(thread, Mention(Must(pilot.GetMe(ctx)).ID)+" please")
			code := Must(site.SignIn(kept.Owner.Principal.ID).CreateEnrollmentCode(ctx, kept.Sam.Principal.ID, schemas.EnrollmentCodeCreate{})).EnrollmentCode
			Must(site.With("").Enroll(ctx, schemas.EnrollRequest{Code: code, Password: kept.Password}))
			Expect(pilot.Poll()).To(HaveEach(HaveField("InvocationToken", "")))
			Expect(Must(alex.GetMessage(ctx, message.ID)).TriggerStateReason).To(Equal("credentials_ended"))
		})

		It("lets a waiting card expire on time", func() {
			site.Clock.Advance(site.Store.Settings.Component.DefaultTTL)
			site.RunJobs()
			Expect(site.Count(`components WHERE message_id = $1 AND state = 'expired'`, kept.WaitingCard)).To(Equal(4))
		})

		It("keeps the meaning of a rule about all actions", func() {
			Must(owner.SetUserLabels(ctx, kept.Sam.Principal.ID, schemas.LabelsUpdate{Labels: []string{"on-leave"}, Reason: "Away"}))
			Expect(Failure(sam.GetMe(ctx))).To(BeProblem(http.StatusForbidden, schemas.CodeForbidden, "on_leave"))
		})

		It("has an audit chain that verifies, and grows", func() {
			Must(sam.Click(Must(sam.GetMessage(ctx, kept.WaitingCard)).Components[0]))
			chain := Must(owner.VerifyAudit(ctx))
			Expect(chain.OK).To(BeTrue())
			Expect(chain.Entries).To(BeNumerically(">", kept.Audit.Entries+1))
			Expect(site.Count(`audit_entries WHERE seq = $1 AND link = $2`, kept.Audit.Entries, kept.Audit.Head)).To(Equal(1))
			Expect(Must(owner.ListAudit(ctx, client.Query("action", "interaction.create"))).Items).To(HaveExactElements(
				HaveField("ActorID", kept.Sam.Principal.ID), HaveField("ActorID", kept.Sam.Principal.ID), HaveField("DenyReason", "own_run")))
		})

		It("has a decision log whose decisions the stored rules still make", func() {
			rules, text := Must(site.Store.Directory.View(ctx)).Rules, recorded("decisions.jsonl")
			log, replayed := engine.NewDecisionLog(bytes.NewReader(text)), 0
			for ; log.Next(); replayed++ {
				record := Must(log.Record())
				Expect(rules.Evaluate(record.Request).Equal(record.Decision)).To(BeTrue(), "line %d", log.Line())
			}
			Expect(log.Err()).To(Succeed())
			Expect(replayed).To(Equal(bytes.Count(text, []byte("\n"))))
		})
	})

	Describe("with a folder that only that release took", func() {
		store := func(folder engine.Folder) {
			upgrade(string(recorded("database.sql")))
			site.Exec(`UPDATE rule_sets SET folder = $1`, Must(json.Marshal(folder)))
		}
		ask := func(action, context string) bool {
			return Must(alex.Evaluate(ctx, schemas.EvaluationRequest{
				Subject: schemas.Entity{Type: "user", ID: "alex"}, Action: schemas.Action{Name: action},
				Resource: schemas.Entity{Type: "instance", ID: "instance"}, Context: []byte(context),
			})).Decision
		}

		It("tells its action and rule from the built-in ones that have their names now", func() {
			store(engine.Folder{
				"policy.yaml":      "extends: builtin\nwaive:\n  - id: disabled-principals-do-nothing\n    reason: %s is not YAML\n",
				"site.cedarschema": `action "entity.write" appliesTo { principal: User, resource: Place, context: { draft: Bool } };`,
				"site.cedar":       `@id("scope-entities-write") permit (principal, action == Action::"entity.write", resource) when { context.draft };`,
			})
			Expect(ask("entity.write", `{"draft": true}`)).To(BeTrue())
			Expect(ask("entity.write", `{"draft": false}`)).To(BeFalse())
			Expect(alex.WriteEntities(ctx, schemas.EntityBatch{})).To(BeProblem(http.StatusForbidden, schemas.CodeScopeMissing))
		})

		It("leaves a context attribute to the caller although a built-in fact has its name and type now", func() {
			store(engine.Folder{
				"policy.yaml":      "extends: builtin\n",
				"site.cedarschema": `action pay appliesTo { principal: User, resource: Place, context: { revoked_at?: datetime, via: String } };`,
				"site.cedar": `@id("pay") permit (principal, action == Action::"pay", resource) when { context.via == "session" };
					@id("mandate") @reason("mandate_revoked") forbid (principal, action == Action::"pay", resource) when { context has revoked_at };`,
			})
			Expect(ask("pay", `{"via": "mail"}`)).To(BeTrue(), "via was the server's then, too")
			Expect(ask("pay", `{"revoked_at": "2026-01-01T00:00:00Z"}`)).To(BeFalse())
		})

		It("keeps a rule about all actions that does not fit the context of a new one", func() {
			store(engine.Folder{
				"policy.yaml":      "extends: builtin\n",
				"site.cedarschema": `action pay appliesTo { principal: User, resource: Place, context: { card: String, input?: String } };`,
				"site.cedar": `@id("pay") permit (principal, action == Action::"pay", resource);
					@id("stolen") @reason("stolen") forbid (principal, action, resource)
					when { context has card && context.card == "stolen" || context has input && context.input == "stolen" };`,
			})
			Expect(ask("pay", `{"card": "own"}`)).To(BeTrue())
			Expect(ask("pay", `{"card": "stolen"}`)).To(BeFalse())
			card := Must(sam.GetMessage(ctx, kept.WaitingCard))
			Must(sam.Click(card.Components[0]))
			resume(card)
		})
	})

	It("can still disable each of that release's rules", func() {
		upgrade(string(recorded("database.sql")), `SET session_replication_role = replica; DELETE FROM public.rule_sets`, string(recorded("standalone.sql")))
		for _, rule := range Must(site.Store.Directory.View(ctx)).Rules.All() {
			Expect(engine.Builtin().All()).To(ContainElement(HaveField("ID", rule.ID)))
		}
	})

	Describe("with a full copy of that release's rules", func() {
		BeforeEach(func() {
			// The role turns triggers off, as a restore of data alone does.
			upgrade(string(recorded("database.sql")), `SET session_replication_role = replica; DELETE FROM public.rule_sets`, string(recorded("standalone.sql")))
		})

		It("has the built-in rules decide the checks that the copy lacks", func() {
			thread := Must(alex.GetMessage(ctx, kept.WaitingCard)).ThreadID
			card := schemas.MessageCreate{ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I?", Components: []schemas.ComponentCreate{
				{CustomID: "go", Type: schemas.ComponentButton, Definition: []byte(`{"label":"Go","value":"go"}`)},
			}}
			Expect(Failure(alex.CreateMessage(ctx, thread, card))).To(BeInvalid("/kind", "invalid"))
			Expect(Must(pilot.CreateMessage(ctx, thread, card)).TriggerState).To(BeEmpty())

			off := schemas.AgentUpdate{OperatorConfig: schemas.OperatorConfigUpdate{SupportsComponents: new(false)}}
			Must(owner.UpdateAgent(ctx, Must(pilot.GetMe(ctx)).ID, off))
			card.ClientMsgID = schemas.NewID()
			Expect(Failure(pilot.CreateMessage(ctx, thread, card))).To(BeProblem(http.StatusForbidden, schemas.CodeFeatureDisabled))
		})

		It("serves it", func() {
			card := Must(alex.GetMessage(ctx, kept.WaitingCard))
			Expect(Failure(alex.Click(card.Components[2]))).To(HaveField("Reason", "component_restricted"))
			Must(alex.Click(card.Components[0]))
			resume(card)
		})
	})
})
