package main

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/assent/schemas"
)

const batchSize = 100

func (n *node) asking(path string) func(int) string {
	return always(head(http.MethodPost, "/access/v1/"+path, n.bearers[n.gateway.id]))
}

func (n *node) appendParties(body []byte, p pair) []byte {
	return appendAll(body, `"subject":{"type":"user","id":"`, n.people[p.person].text,
		`"},"resource":{"type":"channel","id":"`, n.channels[p.channel].text, `"}`)
}

const invoke = `{"action":{"name":"agent.invoke"},`

func (n *node) evaluate(pairs []pair) caller {
	return posting(n.process, n.asking("evaluation"),
		func(body []byte, i int) []byte {
			return append(n.appendParties(append(body, invoke...), pairs[i%len(pairs)]), '}')
		},
		func(answer []byte, i int) error {
			return checkVerdicts(answer, `"decision":`, pairs[i%len(pairs):][:1])
		})
}

func (n *node) evaluateBatches(pairs []pair) caller {
	batch := func(i int) []pair { return pairs[i*batchSize%len(pairs):][:batchSize] }
	return posting(n.process, n.asking("evaluations"),
		func(body []byte, i int) []byte {
			body = appendAll(body, invoke, `"evaluations":[`)
			for _, p := range batch(i) {
				body = append(n.appendParties(append(body, '{'), p), "},"...)
			}
			return append(body[:len(body)-1], "]}"...)
		},
		func(answer []byte, i int) error { return checkVerdicts(answer, `"decision":`, batch(i)) })
}

func (n *node) searchChannels() caller {
	return posting(n.process, n.asking("search/resource"),
		func(body []byte, i int) []byte {
			return appendAll(body, `{"subject":{"type":"user","id":"`, n.people[i%len(n.people)].text,
				`"},"action":{"name":"channel.read"},"resource":{"type":"channel"}}`)
		},
		func(answer []byte, i int) error {
			found := bytes.Split(answer, []byte(`"id":"`))[1:]
			for i := range found {
				found[i], _, _ = bytes.Cut(found[i], []byte(`"`))
			}
			return n.checkReadable(i%len(n.people), found)
		})
}

const changesPerSecond = 50

var because = schemas.ReasonBody{Reason: "Benchmark"}

// changeGrants gives and revokes grants until done is closed, and returns how many changes it made.
// They are of read, so the oracle's answers about trigger stand. All of staff must be owners, since
// one alone would pass the rate limit.
func (n *node) changeGrants(ctx context.Context, done <-chan struct{}) (changes int, err error) {
	var group errgroup.Group
	// One that is still under way does not hold up the next.
	for tick := time.Tick(2 * time.Second / changesPerSecond); ; changes += 2 {
		select {
		case <-done:
			return changes, group.Wait()
		case <-tick:
		}
		owner := n.as(n.staff[changes/2%staffSize].id)
		body := grantBody(n.people[changes%len(n.people)].id, schemas.TargetChannel, n.channels[changes%len(n.channels)].id, schemas.LevelRead)
		group.Go(func() error {
			made, err := owner.CreateGrant(ctx, body)
			if err == nil {
				time.Sleep(time.Second / changesPerSecond)
				_, err = owner.RevokeGrant(ctx, made.ID, because)
			}
			return err
		})
	}
}

func grantBody(person schemas.ID, kind schemas.TargetKind, place schemas.ID, level schemas.Level, capabilities ...schemas.Capability) schemas.GrantCreate {
	return schemas.GrantCreate{
		Subject: schemas.Subject{Kind: schemas.SubjectUser, ID: person}, Target: schemas.Target{Kind: kind, ID: place},
		Level: level, Capabilities: capabilities, Reason: because.Reason,
	}
}
