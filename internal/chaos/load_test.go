package chaos_test

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// load is the people, the agents and a reader of the feed, all at work.
type load struct {
	*ledger

	owner   actor
	began   time.Time
	closing atomic.Bool
	talking sync.WaitGroup
	// listening is the polls of the agents and of the feed's reader, which hangUp ends.
	listening sync.WaitGroup
	hangUp    context.CancelFunc
	feedAt    atomic.Int64
}

type actor struct {
	*client.Client
	id schemas.ID
}

const why = "For a test"

// startLoad sets up four agents, of which two poll, and starts conversations that each rest for
// pause before a question.
func startLoad(c *cluster, conversations int, pause time.Duration) *load {
	settings := apitest.Settings(c.DatabaseURL)
	settings.SecretKey = c.SecretKey
	st := apitest.Must(backend.Open(ctx, backend.Options{Settings: settings}))
	defer st.Close()
	Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		_, err := signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "owner", DisplayName: "Owner"})
		return cmp.Or(err, directory.ApplyRules(ctx, u.Tx, u.Dir, bank))
	})).To(Succeed())
	signIn := func(id schemas.ID) actor {
		a := actor{client.New("http://127.0.0.1", apitest.Must(demo.SignIn(ctx, st, id))), id}
		a.HTTP.Transport, a.HTTP.Timeout = c, patience
		return a
	}
	l := &load{ledger: &ledger{tallies: map[tally]int{}}, owner: signIn(apitest.Must(st.Directory.View(ctx)).Owners()[0])}
	hire := func(handle string) *person {
		return &person{actor: signIn(apitest.Must(l.owner.CreateUser(ctx, schemas.UserCreate{Handle: handle, DisplayName: handle})).ID)}
	}

	agents := make([]*agent, 4)
	for i := range agents {
		handle := fmt.Sprint("agent", i)
		created := apitest.Must(l.owner.CreateAgent(ctx, schemas.AgentCreate{
			Handle: handle, DisplayName: handle, BillingMode: schemas.BillingOrganization, ToolClass: schemas.ToolChat,
		}))
		agents[i] = &agent{actor: signIn(created.ID), load: l, byWebhook: i%2 == 1, chance: dice(-1 - i), mailboxes: map[schemas.ID]chan schemas.Event{}}
	}
	space, grantee := apitest.Must(l.owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Chaos"})), hire("robin")
	talks := make([]*conversation, conversations)
	for i := range talks {
		a := agents[i%len(agents)]
		channel := apitest.Must(l.owner.CreateChannel(ctx, space.ID, schemas.ChannelCreate{Name: fmt.Sprint("Channel ", i), Kind: schemas.ChannelText}))
		apitest.Must(l.owner.SetChannelOperator(ctx, channel.ID, schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: a.id, Reason: why}))
		a.mailboxes[channel.MainThreadID] = make(chan schemas.Event, 1024)
		talks[i] = &conversation{
			load: l, agent: a, channel: channel.ID, thread: channel.MainThreadID, chance: dice(1 + i), pause: pause,
			starter: hire(fmt.Sprint("alex", i)), approver: hire(fmt.Sprint("sam", i)), grantee: grantee.id,
		}
	}

	aside := apitest.Must(l.owner.CreateThread(ctx, talks[0].channel, schemas.ThreadCreate{Title: "Unanswered"}))
	l.listenForNotices(talks[0].channel, talks[1].channel)
	payers := make([]*payer, 3)
	for i := range payers {
		person := hire(fmt.Sprint("payer", i))
		apitest.Must(l.owner.CreateGrant(ctx, schemas.GrantCreate{
			Subject: schemas.Subject{Kind: schemas.SubjectUser, ID: person.id}, Target: schemas.Target{Kind: schemas.TargetSpace, ID: space.ID},
			Level: schemas.LevelTrigger, Capabilities: []schemas.Capability{schemas.CapabilityApproveActions}, Reason: why,
		}))
		token := apitest.Must(person.CreateCallToken(ctx, schemas.CallTokenCreate{AgentID: talks[0].agent.id, ChannelID: talks[0].channel, Name: "Chaos"}))
		payers[i] = &payer{
			load: l, token: person.As(token.Token), person: person.Client, agent: talks[0].agent.actor, thread: aside.ID,
			chance: dice(1000 + i), pause: pause,
		}
	}

	var listen context.Context
	listen, l.hangUp = context.WithCancel(ctx)
	for _, a := range agents {
		a.listen(listen)
	}
	l.listening.Go(func() { l.follow(listen) })
	l.began = time.Now()
	for _, talk := range talks {
		l.talking.Go(talk.carryOn)
	}
	for _, p := range payers {
		l.talking.Go(p.carryOn)
	}
	DeferCleanup(func() {
		l.finish()
		l.stopListening()
	})
	return l
}

// finish lets each conversation bring its run to an end.
func (l *load) finish() {
	l.closing.Store(true)
	l.talking.Wait()
}

func (l *load) stopListening() {
	l.hangUp()
	l.listening.Wait()
}

// keepPolling repeats a long poll until listen ends, and hands each answer to use.
func keepPolling[T any](listen context.Context, l *ledger, poll func(wait client.Option) (T, error), use func(T)) {
	for listen.Err() == nil {
		answer, err := insist(l, func() (none T, _ error) {
			if answer, err := poll(client.Query("wait", "5")); listen.Err() == nil {
				return answer, err
			}
			return none, nil
		})
		if err != nil {
			l.complain(fmt.Errorf("a long poll: %w", err))
			return
		}
		use(answer)
	}
}

// follow reads the feed as the owner, from its start, always close behind the writers.
func (l *load) follow(listen context.Context) {
	keepPolling(listen, l.ledger, func(wait client.Option) (schemas.EventPage, error) {
		return l.owner.ListEvents(listen, wait, client.Query("after", strconv.FormatInt(l.feedAt.Load(), 10)), client.Query("limit", "1000"))
	}, func(page schemas.EventPage) {
		l.write(func() { l.feed = append(l.feed, page.Items...) })
		l.feedAt.Store(max(page.NextAfter, l.feedAt.Load()))
	})
}

// once makes a call take effect once, however often it has to be repeated.
func once[In, Out any](l *load, call func(context.Context, schemas.ID, In, ...client.Option) (Out, error), id schemas.ID, in In) (Out, error) {
	key := client.IdempotencyKey(schemas.NewID().String())
	return insist(l.ledger, func() (Out, error) { return call(ctx, id, in, key) })
}
