package cards_test

import (
	"context"
	"net/http"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func TestCards(t *testing.T) { RunSuite(t, "Cards and runs") }

var (
	ctx     = context.Background()
	because = schemas.ReasonBody{Reason: "For a test"}

	// Most specs play in Support/General, where Pilot operates and Alex may trigger and approve.
	site        *Site
	alex, pilot *Actor
	general     schemas.ID
)

func setUp() { setUpWith() }

func setUpWith(configure ...func(*settings.Settings)) {
	site = New(configure...)
	alex, pilot, general = site.As("alex"), site.As("pilot"), site.Thread("General")
}

// The positions of an approval card's buttons.
const (
	once = iota
	session
	always
	deny
)

func component(id string, kind schemas.ComponentType, definition string) schemas.ComponentCreate {
	return schemas.ComponentCreate{CustomID: id, Type: kind, Definition: jsontext.Value(definition)}
}

func button(id string) schemas.ComponentCreate {
	return component(id, schemas.ComponentButton, `{"label":"Go","value":"`+id+`"}`)
}

func reusable(c schemas.ComponentCreate) schemas.ComponentCreate {
	c.SingleUse = new(false)
	return c
}

var (
	regions = component("regions", schemas.ComponentSelect,
		`{"options":[{"label":"A","value":"a"},{"label":"B","value":"b"},{"label":"C","value":"c"}],"min_values":1,"max_values":2}`)
	ticket = component("ticket", schemas.ComponentForm, `{"title":"Ticket","fields":[
		{"name":"title","label":"Title","type":"text","required":true,"max_length":20},
		{"name":"notes","label":"Notes","type":"textarea"},
		{"name":"count","label":"Count","type":"number"},
		{"name":"urgent","label":"Urgent","type":"boolean"},
		{"name":"team","label":"Team","type":"choice","choices":["red","blue"]}]}`)
	noRun schemas.ID
)

func cardOf(run schemas.ID, components ...schemas.ComponentCreate) schemas.MessageCreate {
	return schemas.MessageCreate{ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I?", RunID: run, Components: components}
}

func post(who *Actor, message any) Answer {
	GinkgoHelper()
	return who.Do(http.MethodPost, "threads/"+general.String()+"/messages", message)
}

// submit sends values as they are written.
func submit(who *Actor, c schemas.Component, clientID schemas.ID, values string) Answer {
	GinkgoHelper()
	return who.Do(http.MethodPost, "components/"+c.ID.String()+"/interactions", `{"client_interaction_id":"`+clientID.String()+`","values":`+values+`}`)
}

func newThread() schemas.ID {
	GinkgoHelper()
	return Must(alex.CreateThread(ctx, site.ID("General"), schemas.ThreadCreate{Title: "Another matter"})).ID
}

// trigger has Alex mention Pilot in General.
func trigger() schemas.Message {
	GinkgoHelper()
	return alex.Say(general, Mention(pilot.ID)+" please")
}

func current(message schemas.Message) schemas.Message {
	GinkgoHelper()
	return Must(site.As("owner").GetMessage(ctx, message.ID))
}

func statesOf(card schemas.Message) (states []string) {
	GinkgoHelper()
	for _, c := range current(card).Components {
		states = append(states, string(c.State))
	}
	return states
}

// runOf reads as the owner, since the agent's own reading is a sign of life.
func runOf(id schemas.ID) schemas.Run {
	GinkgoHelper()
	return Must(site.As("owner").GetRun(ctx, id))
}

func interactionOf(click schemas.Interaction) schemas.Interaction {
	GinkgoHelper()
	return Must(pilot.GetInteraction(ctx, click.ID))
}

func await(run schemas.Run, card ...schemas.Message) schemas.Run {
	GinkgoHelper()
	var in schemas.RunAwait
	for _, c := range card {
		in.MessageID = c.ID
	}
	return Must(pilot.AwaitRunInput(ctx, run.ID, in))
}

func resume(run schemas.Run, token string) error {
	return Failure(pilot.ResumeRun(ctx, run.ID, Using(token)))
}

func renew(run schemas.ID, token string) (schemas.InvocationToken, error) {
	return pilot.RenewInvocationToken(ctx, run, schemas.TokenRenewal{InvocationToken: token})
}

func finish(run schemas.ID, state schemas.RunState) (schemas.Run, error) {
	return pilot.FinishRun(ctx, run, schemas.RunFinish{State: state})
}

func ack(events ...schemas.Event) {
	GinkgoHelper()
	var in schemas.EventAck
	for _, event := range events {
		in.EventIDs = append(in.EventIDs, event.ID)
	}
	Expect(pilot.AckEvents(ctx, in)).To(Succeed())
}

// consume takes Pilot's one event and acknowledges it.
func consume(kind schemas.EventType) schemas.Event {
	GinkgoHelper()
	event := pilot.Take(kind)
	ack(event)
	return event
}

// eventsOf returns the types of the events that step stores, in their order.
func eventsOf(step func()) []string {
	GinkgoHelper()
	before := site.Texts(`SELECT max(pos)::text FROM events`)[0]
	step()
	return site.Texts(`SELECT envelope ->> 'type' FROM events WHERE pos > $1 ORDER BY pos`, Must(strconv.Atoi(before)))
}

// feed returns the events of one type in Alex's feed.
func feed(kind schemas.EventType) (events []schemas.Event) {
	GinkgoHelper()
	for _, event := range Must(alex.ListEvents(ctx, client.Query("limit", "1000"))).Items {
		if event.Type == kind {
			events = append(events, event)
		}
	}
	return events
}

// stored returns every row that a request about a card could write, apart from the audit.
func stored() []string {
	GinkgoHelper()
	return site.Texts(`
		SELECT t::text FROM threads t UNION ALL SELECT m::text FROM messages m UNION ALL SELECT c::text FROM components c
		UNION ALL SELECT i::text FROM interactions i UNION ALL SELECT r::text FROM runs r UNION ALL SELECT j::text FROM jobs j
		UNION ALL SELECT d::text FROM deliveries d UNION ALL SELECT id::text FROM events ORDER BY 1`)
}

// changesNothing holds that step leaves all of stored as it was.
func changesNothing(step func()) {
	GinkgoHelper()
	before := stored()
	step()
	Expect(stored()).To(Equal(before))
}

func beIn[S ~string](state S, reason string) types.GomegaMatcher {
	return And(HaveField("State", state), HaveField("StateReason", reason))
}

func haveTrigger(state schemas.TriggerState, reason string) types.GomegaMatcher {
	return And(HaveField("TriggerState", state), HaveField("TriggerStateReason", reason))
}

func beReplay() types.GomegaMatcher {
	return And(HaveField("Status", http.StatusOK), HaveField("Header", HaveKeyWithValue("Idempotent-Replay", []string{"true"})))
}

func beForbidden(reason string) types.GomegaMatcher {
	return BeProblem(http.StatusForbidden, schemas.CodeForbidden, reason)
}

func beDenied(reason string) types.GomegaMatcher {
	return BeProblem(http.StatusForbidden, schemas.CodeAgentInvocationDenied, reason)
}

func beBadToken(reason string) types.GomegaMatcher {
	return BeProblem(http.StatusForbidden, schemas.CodeInvocationTokenInvalid, reason)
}

func beConflict(code schemas.ProblemCode) types.GomegaMatcher {
	return BeProblem(http.StatusConflict, code)
}

func beBadTransition() types.GomegaMatcher { return beConflict(schemas.CodeInvalidStateTransition) }

func beNotFound() types.GomegaMatcher {
	return BeProblem(http.StatusNotFound, schemas.CodeNotFound, "")
}

func beKeyReuse() types.GomegaMatcher {
	return BeProblem(http.StatusUnprocessableEntity, schemas.CodeIdempotencyKeyReuse)
}
