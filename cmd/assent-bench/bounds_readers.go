package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// measureReaders posts messages that none of the waiting readers may see, and then one that all receive.
func measureReaders(ctx context.Context, b *bench, n bounded) {
	alone := messageCPU(ctx, n)
	var eachOfFew float64
	for _, readers := range []int{1_000, 10_000} {
		beside, each := besideReaders(ctx, b, n, readers)
		b.compare("Node CPU for a message beside "+figure(float64(readers))+" idle readers, ms", beside, "without them", alone, atMost(2))
		if eachOfFew == 0 {
			eachOfFew = each
		} else {
			b.compare("Node CPU for each of them who receives an event, ms", each, "of 1,000", eachOfFew, atMost(2))
		}
	}
}

func messageCPU(ctx context.Context, n bounded) float64 {
	const messages = 500
	before := n.cpu()
	repeat(ctx, messages, func(int) error {
		_, err := n.say(ctx, "Hello")
		return err
	})
	return ms(n.cpu()-before) / messages
}

// besideReaders returns the node's time for a message that none of them receives, and for each of them when all do.
func besideReaders(ctx context.Context, b *bench, n bounded, readers int) (beside, each float64) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	shared := n
	shared.channel = channelOfAll(ctx, b, n)
	end := must(n.as(n.owner).ListEvents(ctx, client.Query("after", "now")))
	var polls errgroup.Group
	for i := range readers {
		conn := must(dial(ctx, n.process))
		poll := head(http.MethodGet, fmt.Sprintf("/api/v1/events?wait=60&after=%d", end.NextAfter), n.bearers[n.people[i%signedInPeople].id])
		polls.Go(func() error {
			answer, err := conn.send(poll, nil)
			if err == nil && !bytes.Contains(answer, []byte("To all")) {
				err = errors.New("a reader did not get the message")
			}
			return err
		})
	}
	// The polls all wait once the node has next to nothing to do.
	for used := -time.Second; n.cpu()-used > 20*time.Millisecond; time.Sleep(500 * time.Millisecond) {
		used = n.cpu()
	}
	beside = messageCPU(ctx, n)
	before := n.cpu()
	must(shared.say(ctx, "To all"))
	// A request that is shed meanwhile ends the run.
	for range 50 {
		must(n.as(n.owner).GetMe(ctx))
	}
	ok(polls.Wait())
	return beside, ms(n.cpu()-before) / float64(readers)
}

// channelOfAll returns a new channel that everyone who is signed in may read.
func channelOfAll(ctx context.Context, b *bench, n bounded) schemas.Channel {
	owner := n.as(n.owner)
	group := must(owner.CreateGroup(ctx, schemas.GroupCreate{Name: schemas.NewID().String()}))
	ok(b.exec(ctx, n.database, `
		INSERT INTO memberships (id, group_id, user_id, created_at)
		SELECT gen_random_uuid(), '`+group.ID.String()+`', principal_id, now() FROM credentials WHERE kind = 'session'`))
	channel := must(owner.CreateChannel(ctx, n.channel.SpaceID, schemas.ChannelCreate{Name: "All", Kind: schemas.ChannelText}))
	body := grantBody(group.ID, schemas.TargetChannel, channel.ID, schemas.LevelRead)
	body.Subject.Kind = schemas.SubjectGroup
	must(owner.CreateGrant(ctx, body))
	return channel
}
