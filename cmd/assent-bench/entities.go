package main

import (
	"context"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

const (
	driveSchema = `namespace Drive {
		entity Folder in [Folder];
		entity Person { level: Long };
		entity Doc in [Folder] { owner: Person, level: Long };
		action open appliesTo { principal: Person, resource: Doc };
	}`
	driveRules = `
		@id("owners") permit (principal, action == Drive::Action::"open", resource) when { resource.owner == principal && resource.level <= principal.level };
		@id("vault") @reason("vault") forbid (principal, action == Drive::Action::"open", resource in Drive::Folder::"vault");`

	manyEntities, fewEntities = 1_000_000, 1000
	// Of each hundred entities one is a person and one a folder. That person owns the rest, which lie in that folder.
	entityGroup = 100
)

func driveEntity(i int) schemas.SiteEntity {
	uid := func(kind string, i int) schemas.EntityUID {
		return schemas.EntityUID{Type: "Drive::" + kind, ID: strconv.Itoa(i)}
	}
	group := i / entityGroup
	switch i % entityGroup {
	case 0:
		return schemas.SiteEntity{UID: uid("Person", group), Attrs: []byte(`{"level":3}`)}
	case 1:
		return schemas.SiteEntity{UID: uid("Folder", group), Attrs: []byte(`{}`), Parents: []schemas.EntityUID{uid("Folder", group/10)}}
	}
	attrs := fmt.Appendf(nil, `{"owner":{"type":"Drive::Person","id":"%d"},"level":%d}`, group, i%3)
	return schemas.SiteEntity{UID: uid("Doc", i), Attrs: attrs, Parents: []schemas.EntityUID{uid("Folder", group)}}
}

// openDocs asks about documents all over the first count entities. Every other question is by the owner.
func (n *node) openDocs(count int) caller {
	return posting(n.process, n.asking("evaluation"),
		func(body []byte, i int) []byte {
			doc := i * 7919 % count
			if doc%entityGroup < 2 {
				doc += 2
			}
			return appendAll(body, `{"action":{"name":"open"},"subject":{"type":"person","id":"`, strconv.Itoa((doc/entityGroup+i%2)%(count/entityGroup)),
				`"},"resource":{"type":"doc","id":"`, strconv.Itoa(doc), `"}}`)
		},
		func(answer []byte, i int) error {
			return checkVerdicts(answer, `"decision":`, []pair{{allowed: i%2 == 0}})
		})
}

// driveInstance returns an instance with the rules above, and with this many entities in its entities.json.
func driveInstance(ctx context.Context, b *bench, listed int) instance {
	in := must(b.instance(ctx, baseSpaces))
	entities := make([]map[string]any, listed)
	for i := range entities {
		e := driveEntity(i)
		entities[i] = map[string]any{"uid": e.UID, "attrs": e.Attrs, "parents": e.Parents}
	}
	ok(b.apply(ctx, in, map[string]string{"drive.cedarschema": driveSchema, "drive.cedar": driveRules, "entities.json": string(must(json.Marshal(entities)))}))
	ok(b.exec(ctx, in.database, `UPDATE principals SET scopes = scopes || '{entities:write}' WHERE kind = 'app'`))
	return in
}

// writeEntities stores them through the API, and returns how many a second.
func writeEntities(ctx context.Context, b *bench, in instance) float64 {
	n := must(b.serve(ctx, in, unlimited()...))
	defer n.stop()
	began := time.Now()
	var batch schemas.EntityBatch
	for i := range manyEntities {
		if batch.Write = append(batch.Write, driveEntity(i)); len(batch.Write) == 1000 {
			ok(n.as(n.gateway.id).WriteEntities(ctx, batch))
			batch.Write = batch.Write[:0]
		}
	}
	return manyEntities / time.Since(began).Seconds()
}

// measureEntities compares decisions on a million stored entities with those on a thousand in entities.json.
func measureEntities(ctx context.Context, b *bench) {
	small := driveInstance(ctx, b, fewEntities)
	large := driveInstance(ctx, b, 0)
	log.Print("writing entities")
	written := writeEntities(ctx, b, large)
	var c contest
	var startUp []float64
	for i, in := range []instance{small, large} {
		began, count := time.Now(), []int{fewEntities, manyEntities}[i]
		n := must(b.serve(ctx, in))
		defer n.stop()
		startUp = append(startUp, time.Since(began).Seconds())
		c.add(fmt.Sprintf("Assent, %s entities", figure(float64(count))), n.process, 64, n.openDocs(count))
	}
	ok(takeTurns(ctx, b, "entities", &c))
	printTrials(c.trials)
	few, many := c.trials[0], c.trials[1]
	const peer = "1,000 in entities.json"
	b.compare("A million stored entities, decisions a second", many.result().rate, peer, few.result().rate, atLeast(0.7))
	b.compare("Their peak memory, MB", many.server.peakMB(), peer, few.server.peakMB(), target{})
	b.compare("Their start-up, s", startUp[1], peer, startUp[0], target{})
	b.summary = append(b.summary, []string{"Entities written a second, in batches of 1,000", figure(written), "", "", "", ""})
}
