package threads_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// These specs call the package's functions, with no handler and no decision of a request in between.
func TestThreads(t *testing.T) { RunSuite(t, "Threads") }

var (
	ctx  = context.Background()
	site *Site
)

// hold is how long a hand-over holds a delivery.
const hold = 30 * time.Second

// conversation is a thread in which Alex has set Pilot to work.
type conversation struct{ thread, run schemas.ID }

func transact(actor string, work func(backend.Unit) error) error {
	origin := store.Origin{Actor: site.Store.Directory.Latest(site.Store.DB.Now()).Principal(site.ID(actor)).PrincipalRef}
	return site.Store.Transact(ctx, origin, work)
}

// locked does work on a resource under its thread's lock.
func locked(actor string, kind threads.Kind, id schemas.ID, work func(backend.Unit, *threads.Resource) error) error {
	return transact(actor, func(u backend.Unit) error { return work(u, Must(threads.Lock(ctx, u.Tx, u.Dir, kind, id))) })
}

func find(kind threads.Kind, id schemas.ID) (res *threads.Resource) {
	GinkgoHelper()
	Expect(locked("alex", kind, id, func(_ backend.Unit, found *threads.Resource) error {
		res = found
		return nil
	})).To(Succeed())
	return res
}

// refusal returns the kind of a refusal, or zero for success.
func refusal(err error) store.ErrorKind {
	GinkgoHelper()
	if refused, ok := errors.AsType[*store.Error](err); ok {
		return refused.Kind
	}
	Expect(err).NotTo(HaveOccurred())
	return 0
}

func queued() (c conversation) {
	GinkgoHelper()
	Expect(transact("alex", func(u backend.Unit) error {
		c.thread = threads.Create(u.Tx, u.Dir, site.ID("General"), "Task").ID
		return nil
	})).To(Succeed())
	c.run = c.say().TriggeredRunID
	return c
}

func running() conversation {
	GinkgoHelper()
	c := queued()
	Expect(c.handOver()).To(HaveLen(1))
	c.proceed()
	return c
}

// waiting returns a run that waits for a card with two buttons.
func waiting() (conversation, *schemas.Message) {
	GinkgoHelper()
	c := running()
	card := c.postCard()
	Expect(c.await()).To(Succeed())
	return c, card
}

func request() *threads.Request {
	return threads.RequestOf(directory.Question{Caller: directory.ServerCheck(site.ID("alex")), Mentioned: true})
}

func (c conversation) post(author string, post threads.NewMessage) (m *schemas.Message) {
	GinkgoHelper()
	post.ClientMsgID, post.ContentMD, post.Author = schemas.NewID(), "Hello", directory.ServerCheck(site.ID(author))
	Expect(locked(author, threads.KindThread, c.thread, func(u backend.Unit, res *threads.Resource) (err error) {
		m, err = threads.Post(ctx, u.Authz, res, post)
		return err
	})).To(Succeed())
	return m
}

func (c conversation) say() *schemas.Message {
	GinkgoHelper()
	return c.post("alex", threads.NewMessage{Agent: site.ID("pilot"), Request: request()})
}

func (c conversation) postCard() *schemas.Message {
	GinkgoHelper()
	post := threads.NewMessage{MessageCreate: schemas.MessageCreate{RunID: c.run}}
	for i, id := range []string{"yes", "no"} {
		post.Card = append(post.Card, schemas.Component{
			ID: schemas.NewID(), Position: i + 1, CustomID: id, Type: schemas.ComponentButton, SingleUse: true, Version: 1,
			Definition:   store.JSON(schemas.ButtonDefinition{Label: id, Value: id, Style: "secondary"}),
			RestrictedTo: schemas.RestrictedAny, State: schemas.ComponentActive, ExpiresAt: site.Clock.In(time.Hour),
		})
	}
	return c.post("pilot", post)
}

func click(button schemas.Component) error {
	return locked("alex", threads.KindComponent, button.ID, func(u backend.Unit, res *threads.Resource) error {
		return Failure(threads.Click(u.Tx, u.Dir, res, schemas.InteractionCreate{ClientInteractionID: schemas.NewID(), Values: []byte(`{}`)}, request()))
	})
}

// handOver returns the events that go out of those that are due.
func (c conversation) handOver() (events []schemas.Event) {
	GinkgoHelper()
	Expect(site.Store.Events.CatchUp(ctx)).To(Succeed())
	Expect(transact("pilot", func(u backend.Unit) error {
		res, due, err := threads.LockDue(ctx, u.Tx, u.Dir, site.ID("pilot"), c.thread, 10, nil)
		for _, d := range due {
			if event := Must(threads.HandOver(ctx, u.Authz, res, d, hold)); event != nil {
				events = append(events, *event)
			}
		}
		return err
	})).To(Succeed())
	return events
}

func (c conversation) change(work func(backend.Unit, *threads.Resource) error) error {
	return locked("pilot", threads.KindRun, c.run, work)
}

func (c conversation) proceed() {
	GinkgoHelper()
	Expect(c.change(func(u backend.Unit, res *threads.Resource) error { return threads.Proceed(ctx, u.Tx, res) })).To(Succeed())
}

func (c conversation) await() error {
	return c.change(func(u backend.Unit, res *threads.Resource) error {
		return threads.AwaitInput(ctx, u.Tx, res, schemas.RunAwait{})
	})
}

func (c conversation) cancel() error {
	return c.change(func(u backend.Unit, res *threads.Resource) error { return threads.CancelRun(ctx, u.Tx, res, "asked") })
}

func (c conversation) finish(state schemas.RunState) error {
	return c.change(func(u backend.Unit, res *threads.Resource) error {
		return threads.FinishRun(ctx, u.Tx, u.Dir, res, schemas.RunFinish{State: state})
	})
}

// timeOut runs the run's job after some time.
func (c conversation) timeOut(after time.Duration) {
	GinkgoHelper()
	site.Clock.Advance(after)
	Expect(site.Store.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return threads.TimeOutRun(ctx, u.Tx, u.Dir, c.run) })).To(Succeed())
}

// state is the run's, or "cancelling" while it is asked to cancel.
func (c conversation) state() string {
	run := find(threads.KindRun, c.run).Run
	if run.EndedAt.IsZero() && !run.CancelRequestedAt.IsZero() {
		return "cancelling"
	}
	return string(run.State)
}

// deliveries returns the types and states of the run's deliveries, oldest first.
func (c conversation) deliveries() []string {
	return site.Texts(`SELECT type || ' ' || state FROM deliveries WHERE run_id = $1 ORDER BY pos`, c.run)
}

func newSite() {
	site = New()
	site.Clock.Stop()
}
