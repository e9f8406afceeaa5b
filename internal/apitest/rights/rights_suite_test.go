package rights_test

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

func TestRights(t *testing.T) { RunSuite(t, "Rights, projects and the audit log") }

const (
	reason = "For a test"

	read, write, trigger = schemas.LevelRead, schemas.LevelWrite, schemas.LevelTrigger
	manage, upload       = schemas.CapabilityManage, schemas.CapabilityUpload
	approve              = schemas.CapabilityApproveActions
)

var (
	ctx = context.Background()
	why = schemas.ReasonBody{Reason: reason}

	site                    *Site
	owner, alex, sam, robin *Actor
)

var _ = BeforeEach(func() {
	site = New()
	owner, alex, sam, robin = site.As("owner"), site.As("alex"), site.As("sam"), site.As("robin")
})

func id(name string) schemas.ID { return site.ID(name) }

func beHidden() types.GomegaMatcher { return BeProblem(http.StatusNotFound, schemas.CodeNotFound, "") }

func beForbidden(reason string) types.GomegaMatcher {
	return BeProblem(http.StatusForbidden, schemas.CodeForbidden, reason)
}

func beConflict(reason string) types.GomegaMatcher {
	return BeProblem(http.StatusConflict, schemas.CodeConflict, reason)
}

func beSignedOut() types.GomegaMatcher {
	return BeProblem(http.StatusUnauthorized, schemas.CodeUnauthenticated, "")
}

func needStepUp() types.GomegaMatcher {
	return BeProblem(http.StatusUnauthorized, schemas.CodeStepUpRequired)
}

func beStale() types.GomegaMatcher {
	return BeProblem(http.StatusPreconditionFailed, schemas.CodeVersionConflict)
}

func have(field string, value any) types.GomegaMatcher { return HaveField(field, value) }

func etag(version int64) string { return `"` + strconv.FormatInt(version, 10) + `"` }

// letStepUpsLapse moves the clock to just after every session's confirmation has run out.
func letStepUpsLapse() { site.Clock.Advance(site.Store.Settings.Auth.StepUpMaxAge + 1e9) }

// on returns an actor's credential in use at another node.
func on(node *Site, actor *Actor) *Actor {
	moved := node.With(actor.Bearer)
	moved.ID = actor.ID
	return moved
}

// tokenOf returns a person with a personal token instead of their session.
func tokenOf(person *Actor) *Actor {
	GinkgoHelper()
	actor := site.With(Must(person.CreateToken(ctx, person.ID, schemas.TokenCreate{Name: "Script"})).Token)
	actor.ID = person.ID
	return actor
}

func newChannel(space schemas.ID, kind schemas.ChannelKind) schemas.Channel {
	GinkgoHelper()
	return Must(owner.CreateChannel(ctx, space, schemas.ChannelCreate{Name: "New", Kind: kind}))
}

func newThread(channel schemas.ID) schemas.ID {
	GinkgoHelper()
	return Must(owner.CreateThread(ctx, channel, schemas.ThreadCreate{Title: "A topic"})).ID
}

func fixed(agent string) schemas.OperatorUpdate {
	return schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: id(agent), Reason: reason}
}

func mode(m schemas.OperatorMode) schemas.OperatorUpdate {
	return schemas.OperatorUpdate{Mode: m, Reason: reason}
}

func readOnly(closed bool) schemas.ReadOnlyUpdate {
	return schemas.ReadOnlyUpdate{ReadOnly: closed, Reason: reason}
}

func labels(names ...string) schemas.LabelsUpdate {
	return schemas.LabelsUpdate{Labels: names, Reason: reason}
}

func member(person *Actor) schemas.MembershipCreate {
	return schemas.MembershipCreate{UserID: person.ID}
}

func asOwner(person *Actor) schemas.OwnerCreate {
	return schemas.OwnerCreate{UserID: person.ID, Reason: reason}
}

// grantUntil is Site.Grant with an expiry.
func grantUntil(end schemas.Time, subject, place schemas.ID, level schemas.Level, capabilities ...schemas.Capability) schemas.Grant {
	GinkgoHelper()
	body := site.GrantBody(subject, place, level, capabilities...)
	body.ExpiresAt = end
	return Must(owner.CreateGrant(ctx, body))
}

// post tries to write a message.
func post(actor *Actor, thread schemas.ID, options ...client.Option) error {
	return Failure(actor.CreateMessage(ctx, thread, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: "Hello"}, options...))
}

const triggered, quiet = "triggered", ""

// outcome has a person post text, and returns triggered, quiet or the reason of the refusal. A run
// that it opened is cancelled, so the thread is idle again.
func outcome(person *Actor, thread schemas.ID, text string) string {
	GinkgoHelper()
	message := person.Say(thread, text)
	if message.TriggerState != schemas.TriggerReceived {
		return message.TriggerStateReason
	}
	Must(person.CancelRun(ctx, message.TriggeredRunID))
	return triggered
}

func invoke(person *Actor, agent string, thread schemas.ID) string {
	GinkgoHelper()
	return outcome(person, thread, Mention(id(agent))+" please")
}

// watch returns a function that gives the events in an actor's feed since its last call.
func watch(actor *Actor) func(only ...schemas.EventType) []schemas.Event {
	GinkgoHelper()
	var after int64
	next := func(only ...schemas.EventType) []schemas.Event {
		GinkgoHelper()
		page := Must(actor.ListEvents(ctx, client.Query("after", strconv.FormatInt(after, 10)), client.Query("limit", "1000")))
		after = page.NextAfter
		return slices.DeleteFunc(page.Items, func(e schemas.Event) bool { return only != nil && !slices.Contains(only, e.Type) })
	}
	next()
	return next
}

// pluck returns one member of each item.
func pluck[T, V any](items []T, get func(T) V) (values []V) {
	for _, item := range items {
		values = append(values, get(item))
	}
	return values
}

func typesOf(events []schemas.Event) []string {
	return pluck(events, func(e schemas.Event) string { return string(e.Type) })
}

func causesOf(events []schemas.Event) []string {
	return pluck(events, func(e schemas.Event) string { return Parse[schemas.AccessChangedPayload](e.Payload).Cause })
}

// written counts events and audit entries, to show that something left neither.
func written() [2]int { return [2]int{site.Count("events"), site.Count("audit_entries")} }
