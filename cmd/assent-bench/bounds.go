package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// bounded is a node with a channel that only the owner and an agent can read.
type bounded struct {
	*node
	owner   schemas.ID
	channel schemas.Channel
}

// measureBounds sees what idle, clumsy and heavy use costs, at a usual size and at ten times that.
func measureBounds(ctx context.Context, b *bench) {
	in := must(b.instance(ctx, baseSpaces))
	for _, measure := range []struct {
		name string
		run  func(context.Context, *bench, bounded)
	}{
		{"idle readers", measureReaders},
		{"refused changes", measureRefusals},
		{"large pages", measurePages},
		{"stalled uploads", measureUploads},
		{"cards for others", measureBystander},
		{"denials", measureDenials},
	} {
		log.Print("bounds: ", measure.name)
		onFreshNode(ctx, b, in, measure.run)
	}
}

// onFreshNode gives each measure a process of its own, since the peak of memory never falls.
func onFreshNode(ctx context.Context, b *bench, in instance, measure func(context.Context, *bench, bounded)) {
	ok(b.confirmSessions(ctx, in))
	n := must(b.serve(ctx, in, unlimited()...))
	defer n.stop()
	owner := n.as(in.staff[0].id)
	space := must(owner.CreateSpace(ctx, schemas.SpaceCreate{Name: "Bounds"}))
	must(owner.SetSpaceOperator(ctx, space.ID, schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: in.agents[0].id, Reason: "Benchmark"}))
	channel := must(owner.CreateChannel(ctx, space.ID, schemas.ChannelCreate{Name: "Bounds", Kind: schemas.ChannelText}))
	measure(ctx, b, bounded{n, in.staff[0].id, channel})
}

func (n bounded) say(ctx context.Context, text string) (schemas.Message, error) {
	return n.as(n.owner).CreateMessage(ctx, n.channel.MainThreadID, schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: text, NoTrigger: true})
}

// repeat makes requests one after the other, and returns their median time in milliseconds.
func repeat(ctx context.Context, requests int, request func(int) error) float64 {
	return ms(percentile(must(load{connections: 1, requests: requests, open: unconnected(request)}.run(ctx)).latencies, 50))
}

// refused returns a caller whose every request must get a problem with that code.
func refused(n bounded, code schemas.ProblemCode, head func() string, body string) caller {
	return func(ctx context.Context) (func(int) error, error) {
		conn, err := dial(ctx, n.process)
		return func(int) error {
			answer, err := conn.send(head(), []byte(body))
			if bytes.Contains(answer, []byte(`"code":"`+code+`"`)) {
				return nil
			}
			return cmp.Or(err, errors.New("a request was not refused"))
		}, err
	}
}

// measureRefusals times the owner's changes while others are refused changes, and while they are refused reads.
func measureRefusals(ctx context.Context, b *bench, n bounded) {
	outsider := n.bearers[n.staff[1].id]
	beside := func(connections int, method, body string) float64 {
		flooding, stop := context.WithCancel(ctx)
		defer stop()
		flood := make(chan error, 1)
		go func() {
			request := head(method, "/api/v1/groups", outsider)
			_, err := load{connections: connections, open: refused(n, schemas.CodeForbidden, func() string { return request }, body)}.run(flooding)
			flood <- err
		}()
		took := repeat(ctx, 20, func(int) error {
			_, err := n.as(n.owner).CreateGroup(ctx, schemas.GroupCreate{Name: schemas.NewID().String()})
			return err
		})
		if len(flood) > 0 {
			ok(<-flood)
		}
		return took
	}
	for _, connections := range []int{25, 250} {
		changes, reads := beside(connections, http.MethodPost, `{"name":"Mine"}`), beside(connections, http.MethodGet, "")
		b.compare(fmt.Sprintf("A change beside %d connections of refused changes, ms", connections), changes, "of refused reads", reads, atMost(2))
	}
}

// copies returns the SQL that copies a message, with its components, until its thread has that many.
func copies(message schemas.Message, total int) []string {
	return []string{fmt.Sprintf(`
		WITH made AS (
			INSERT INTO messages SELECT copy.* FROM messages m,
				generate_series((SELECT max(thread_seq) + 1 FROM messages WHERE thread_id = '%[2]s'), %[3]d) seq,
				jsonb_populate_record(m, jsonb_build_object('id', gen_random_uuid(), 'client_msg_id', md5(m.id::text || seq)::uuid, 'thread_seq', seq)) copy
			WHERE m.id = '%[1]s' RETURNING id)
		INSERT INTO components SELECT copy.* FROM components c, made,
			jsonb_populate_record(c, jsonb_build_object('id', md5(made.id || c.custom_id)::uuid, 'message_id', made.id)) copy
		WHERE c.message_id = '%[1]s'`, message.ID, message.ThreadID, total), `ANALYZE messages, components`}
}

// measureBystander times the empty list of an approver in the channel, while the cards are for whoever started a run.
func measureBystander(ctx context.Context, b *bench, n bounded) {
	bystander := n.staff[1].id
	must(n.as(n.owner).CreateGrant(ctx, grantBody(bystander, schemas.TargetChannel, n.channel.ID, schemas.LevelTrigger, schemas.CapabilityApproveActions)))
	card := must(n.as(n.agents[0].id).CreateMessage(ctx, n.channel.MainThreadID, schemas.MessageCreate{
		ClientMsgID: schemas.NewID(), Kind: schemas.MessageCard, ContentMD: "May I go on?", Components: schemas.ApprovalButtons(),
	}))
	list := func(reader schemas.ID, want int) float64 {
		return repeat(ctx, 9, func(int) error {
			page, err := n.as(reader).ListApprovals(ctx)
			if err == nil && len(page.Items) != want {
				err = fmt.Errorf("the list has %d cards, not %d", len(page.Items), want)
			}
			return err
		})
	}
	for _, cards := range []int{5_000, 50_000} {
		ok(b.exec(ctx, n.database, copies(card, cards)...))
		empty, full := list(bystander, 0), list(n.owner, 100)
		b.compare("A bystander's approvals with "+figure(float64(cards))+" cards open, ms", empty, "an owner's first page", full, atMost(1))
	}
}

// measureDenials counts what one member's denials on ever new IDs, and a stranger's requests, leave on disk.
func measureDenials(ctx context.Context, b *bench, n bounded) {
	outsider, sent, began := n.staff[1].id, 0, time.Now()
	for _, total := range []int{1_000, 10_000} {
		for _, request := range []func() string{
			func() string {
				return head(http.MethodGet, "/api/v1/spaces/"+schemas.NewID().String(), n.bearers[outsider])
			},
			func() string { return head(http.MethodGet, "/api/v1/nothing", "") },
		} {
			must(load{connections: 32, requests: total - sent, open: refused(n, schemas.CodeNotFound, request, "")}.run(ctx))
		}
		sent = total
		entries := must(client.Collect(ctx, n.as(n.owner).ListAudit, client.Query("actor_id", outsider.String()), client.Query("action", "space.read")))
		logged := must(os.ReadFile(n.log))
		limits, denials := settings.Default(), figure(float64(total))
		// The limits are for each caller, and the entry on top counts the rest.
		lines := 2 * limits.Log.MaxRepeatsPerMinute * (int(time.Since(began).Minutes()) + 2)
		b.compare("Audit entries after "+denials+" denials on new IDs", float64(len(entries)), "limit", float64(limits.Audit.MaxDenialsPerHour+1), atMost(1))
		b.compare("Log lines after those, and as many requests of a stranger", float64(bytes.Count(logged, []byte(`"status":404`))), "limit", float64(lines), atMost(1))
	}
}
