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
func measureReaders(ctx context.Context, b *bench, n bounded) error {
	alone, err := messageCPU(ctx, n)
	if err != nil {
		return err
	}
	var eachOfFew float64
	for _, readers := range []int{1_000, 10_000} {
		beside, each, err := besideReaders(ctx, b, n, readers)
		if err != nil {
			return err
		}
		b.compare("Node CPU for a message beside "+figure(float64(readers))+" idle readers, ms", beside, "without them", alone, atMost(2))
		if eachOfFew == 0 {
			eachOfFew = each
		} else {
			b.compare("Node CPU for each of them who receives an event, ms", each, "of 1,000", eachOfFew, atMost(2))
		}
	}
	return nil
}

func messageCPU(ctx context.Context, n bounded) (float64, error) {
	const messages = 500
	before := n.cpu()
	_, err := repeat(ctx, messages, func() error {
		_, err := n.say(ctx, "Hello")
		return err
	})
	return ms(n.cpu()-before) / messages, err
}

// besideReaders returns the node's time for a message that none of them receives, and for each of them when all do.
func besideReaders(ctx context.Context, b *bench, n bounded, readers int) (beside, each float64, err error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	shared := n
	if shared.channel, err = channelOfAll(ctx, b, n); err != nil {
		return 0, 0, err
	}
	end, err := n.as(n.owner).ListEvents(ctx, client.Query("after", "now"))
	if err != nil {
		return 0, 0, err
	}
	var polls errgroup.Group
	for i := range readers {
		conn, err := dial(ctx, n.process)
		if err != nil {
			return 0, 0, err
		}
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
	if beside, err = messageCPU(ctx, n); err != nil {
		return 0, 0, err
	}
	before := n.cpu()
	_, err = shared.say(ctx, "To all")
	// A request that is shed meanwhile ends the run.
	for i := 0; i < 50 && err == nil; i++ {
		_, err = n.as(n.owner).GetMe(ctx)
	}
	if err == nil {
		err = polls.Wait()
	}
	return beside, ms(n.cpu()-before) / float64(readers), err
}

// channelOfAll returns a new channel that everyone who is signed in may read.
func channelOfAll(ctx context.Context, b *bench, n bounded) (channel schemas.Channel, err error) {
	owner := n.as(n.owner)
	group, err := owner.CreateGroup(ctx, schemas.GroupCreate{Name: schemas.NewID().String()})
	if err != nil {
		return channel, err
	}
	if err := b.exec(ctx, n.database, `
		INSERT INTO memberships (id, group_id, user_id, created_at)
		SELECT gen_random_uuid(), '`+group.ID.String()+`', principal_id, now() FROM credentials WHERE kind = 'session'`); err != nil {
		return channel, err
	}
	if n.channel, err = owner.CreateChannel(ctx, n.channel.SpaceID, schemas.ChannelCreate{Name: "All", Kind: schemas.ChannelText}); err != nil {
		return channel, err
	}
	return n.channel, n.grant(ctx, schemas.Subject{Kind: schemas.SubjectGroup, ID: group.ID}, schemas.LevelRead)
}
