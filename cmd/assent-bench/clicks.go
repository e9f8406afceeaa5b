package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// card is an approval that a run waits for, in a thread of its own.
type card struct {
	person, thread, button schemas.ID
}

var clickConnections = []int{1, 4, 16, 64}

// measureClicks answers the same cards in copies of one database.
func measureClicks(ctx context.Context, b *bench) {
	in := must(b.instance(ctx, baseSpaces))
	log.Printf("clicks: preparing %d cards", b.cards)
	cards := must(prepareCards(ctx, b, in))
	recorded := must(recordClicks(ctx, b, in, cards))
	var trials []*trial
	for _, connections := range clickConnections {
		trials = append(trials, &trial{name: "Clicks", load: load{connections: connections}})
	}
	replayed := &trial{name: "The clicks' SQL, replayed", load: load{connections: 16}}
	replayedOwn := &trial{name: "Only their own transactions, replayed", load: load{connections: 16}}
	// Rounds differ by more than the loads that keep the machine busy do, so those get three times as many.
	rounds := 3 * b.rounds
	for round := range rounds {
		log.Printf("clicks: round %d of %d", round+1, rounds)
		for _, t := range trials {
			if t.load.connections < 16 && round%3 != 0 {
				continue
			}
			ok(clickOnce(ctx, b, t, in, cards))
		}
		all := must(replayClicks(ctx, b, in, recorded, cards))
		own := must(replayClicks(ctx, b, in, recorded.ownTransactions(), cards))
		replayed.results, replayedOwn.results = append(replayed.results, all), append(replayedOwn.results, own)
	}
	printTrials(append(trials, replayed, replayedOwn))
	b.compare("Clicks a second, 16 connections", trials[2].result().rate, "all their SQL", replayed.result().rate, atLeast(0.6))
	b.compare("The same", trials[2].result().rate, "their own transactions", replayedOwn.result().rate, atLeast(0.6))
	for i, t := range trials[1:] {
		b.compare(fmt.Sprintf("Clicks a second, %d connections", t.load.connections), t.result().rate,
			fmt.Sprint("with ", trials[i].load.connections), trials[i].result().rate, atLeast(1))
	}
	for _, connections := range []int{1, 16} {
		ok(b.onCopy(ctx, in, func(n *node) error {
			clicked, arrived, err := n.clickAndWait(ctx, cards, connections)
			b.compare(fmt.Sprintf("Click until the agent has it, %d at a time, p99, ms", connections), ms(arrived), "the click", ms(clicked), atMost(3))
			return err
		}))
	}
}

// clickOnce answers all cards in a copy of an instance, and adds the result to t.
func clickOnce(ctx context.Context, b *bench, t *trial, in instance, cards []card) error {
	return b.onCopy(ctx, in, func(n *node) error {
		before := n.cpu()
		r, err := overCards(cards, t.load.connections, n.click(cards)).run(ctx)
		r.cpu = (n.cpu() - before) / time.Duration(len(cards))
		t.results = append(t.results, r)
		return errors.Join(err, checkClicked(ctx, b, n.instance, cards))
	})
}

// overCards returns a load of one request for each card. The first fifth fill the server's pool of
// connections and have PostgreSQL plan the statements.
func overCards(cards []card, connections int, open caller) load {
	return load{connections: connections, open: open, requests: len(cards), warmUp: len(cards) / 5}
}

// onCopy runs an API node and a worker on a copy of an instance.
func (b *bench) onCopy(ctx context.Context, in instance, use func(*node) error) error {
	in, err := b.copyOf(ctx, in)
	if err != nil {
		return err
	}
	worker, err := b.work(ctx, in)
	if err != nil {
		return err
	}
	n, err := b.serve(ctx, in)
	if err == nil {
		// A new process pays the kernel for each page as its heap grows, which one that has run a while does not.
		if _, err = (load{connections: 16, requests: 50_000, open: n.evaluate(n.pairs(1000))}).run(ctx); err == nil {
			err = use(n)
		}
		n.stop()
	}
	worker.stop()
	return errors.Join(err, b.drop(ctx, in))
}

func (b *bench) drop(ctx context.Context, in instance) error {
	return b.exec(ctx, "postgres", "DROP DATABASE "+in.database+" WITH (FORCE)")
}

// prepareCards takes each card through the API, from the person's message to the waiting run.
func prepareCards(ctx context.Context, b *bench, in instance) ([]card, error) {
	n, err := b.serve(ctx, in, unlimited()...)
	if err != nil {
		return nil, err
	}
	defer n.stop()
	cards, busy := make([]card, b.cards), make([]sync.Mutex, len(in.agents))
	_, err = load{connections: 8, requests: len(cards), open: func(ctx context.Context) (func(int) error, error) {
		return func(i int) error {
			reach := in.reach(i%signedInPeople, trigger)
			channel, person := reach[i%len(reach)], in.people[i%signedInPeople].id
			busy[spaceOf(channel)].Lock() // so that the poll finds this run's event and no other
			defer busy[spaceOf(channel)].Unlock()
			return attempt(func() {
				thread := must(n.as(person).CreateThread(ctx, in.channels[channel].id, schemas.ThreadCreate{Title: "Task"}))
				_, asked := askApproval(ctx, n.as(person), n.as(in.agents[spaceOf(channel)].id), thread.ID)
				cards[i] = card{person, thread.ID, asked.Components[0].ID}
			})
		}, nil
	}}.run(ctx)
	return cards, errors.Join(err, b.exec(ctx, in.database, "VACUUM ANALYZE"))
}

func (n *node) click(cards []card) caller {
	return posting(n.process,
		func(i int) string {
			return head(http.MethodPost, "/api/v1/components/"+cards[i].button.String()+"/interactions", n.bearers[cards[i].person])
		},
		func(body []byte, _ int) []byte {
			return appendAll(body, `{"client_interaction_id":"`, schemas.NewID().String(), `"}`)
		},
		func(answer []byte, i int) error {
			if !bytes.Contains(answer, []byte(cards[i].thread.String())) {
				return fmt.Errorf("not the click on card %d: %s", i, answer)
			}
			return nil
		})
}

func checkClicked(ctx context.Context, b *bench, in instance, cards []card) error {
	return b.exec(ctx, in.database, fmt.Sprintf(
		`DO $$ BEGIN ASSERT (SELECT count(*) FROM components WHERE state = 'used') = %d, 'not every card was answered once'; END $$`, len(cards)))
}

// clickAndWait has every agent poll and acknowledge. It returns the p99 from the sending of a click
// until its answer, and until the agent has the event.
func (n *node) clickAndWait(ctx context.Context, cards []card, connections int) (clicked, arrived time.Duration, err error) {
	arrivals := map[schemas.ID]chan time.Time{}
	for _, c := range cards {
		arrivals[c.thread] = make(chan time.Time, 1)
	}
	ctx, stop := context.WithCancel(ctx)
	agents, ctx := errgroup.WithContext(ctx)
	for _, agent := range n.agents {
		agents.Go(func() error { return receive(ctx, n.as(agent.id), arrivals) })
	}
	clicks, waits := make([]time.Duration, len(cards)), make([]time.Duration, len(cards))
	l := overCards(cards, connections, func(ctx context.Context) (func(int) error, error) {
		click, err := n.click(cards)(ctx)
		return func(i int) error {
			began := time.Now()
			if err := click(i); err != nil {
				return err
			}
			clicks[i] = time.Since(began)
			select {
			case at := <-arrivals[cards[i].thread]:
				waits[i] = at.Sub(began)
			case <-ctx.Done():
			}
			return nil
		}, err
	})
	_, err = l.run(ctx)
	stop()
	if failure := agents.Wait(); !errors.Is(failure, context.Canceled) {
		err = failure
	}
	return percentile(clicks[l.warmUp:], 99), percentile(waits[l.warmUp:], 99), err
}

func receive(ctx context.Context, agent *client.Client, arrivals map[schemas.ID]chan time.Time) error {
	for {
		inbox, err := agent.PollInbox(ctx, client.Query("wait", "30"))
		var ack schemas.EventAck
		for _, event := range inbox.Items {
			if event.Type != schemas.EventInteractionCreated || event.InvocationToken == "" {
				return fmt.Errorf("an agent got %s in place of a click with its token", event.Type)
			}
			select {
			case arrivals[event.Scope.ThreadID] <- time.Now():
			default: // it came again, as its token expired unused
			}
			ack.EventIDs = append(ack.EventIDs, event.ID)
		}
		if ack.EventIDs != nil {
			err = agent.AckEvents(ctx, ack)
		}
		if err != nil {
			return err
		}
	}
}
