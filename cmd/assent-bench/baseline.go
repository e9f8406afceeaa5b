package main

import (
	"context"
	"log"
	"time"

	"github.com/jackc/pgx/v5"
)

// build is a program with a database of its own, and the trials of it.
type build struct {
	instance
	cards             []card
	decisions, clicks *trial
}

// compareBuilds has two builds take turns at the same decisions and clicks. Each goes first in
// every other round.
func compareBuilds(ctx context.Context, b *bench) {
	var builds [2]build
	for i, program := range []string{b.assent, b.baseline} {
		in := instanceOf(ctx, b, program)
		log.Printf("%s: preparing %d cards", program, b.cards)
		cards := must(prepareCards(ctx, b, in))
		n := must(b.serve(ctx, must(b.copyOf(ctx, in))))
		defer n.stop()
		builds[i] = build{
			instance: in, cards: cards,
			decisions: &trial{name: "Decisions, " + program, server: n.process, load: load{connections: 64, open: n.evaluate(n.pairs(distinctPairs))}},
			clicks:    &trial{name: "Clicks, " + program, load: load{connections: 16}},
		}
	}
	const decisionTurns = 3 // in a round, as they are short
	for round := range 3 * b.rounds {
		log.Printf("round %d of %d", round+1, 3*b.rounds)
		// The first turn of each build warms it up, after the other work.
		for turn := range 2 * (decisionTurns + 1) {
			t := builds[(round+turn)%2].decisions
			r := must(t.round(ctx, b.duration))
			if turn >= 2 {
				t.results = append(t.results, r)
			}
		}
		for turn := range 2 {
			next := builds[(round+turn)%2]
			ok(clickOnce(ctx, b, next.clicks, next.instance, next.cards))
		}
	}
	own, base := builds[0], builds[1]
	printTrials([]*trial{own.decisions, base.decisions, own.clicks, base.clicks})
	b.compare("Single decisions a second, 64 connections", own.decisions.result().rate, "baseline", base.decisions.result().rate, atLeast(0.95))
	b.compare("Clicks a second, 16 connections", own.clicks.result().rate, "baseline", base.clicks.result().rate, atLeast(0.95))
	b.summary.print()
}

// instanceOf returns the base dataset in a database that program has migrated, and that so has its
// version of the schema. Only this build's store can make credentials, so they are copied.
func instanceOf(ctx context.Context, b *bench, program string) instance {
	in := must(b.instance(ctx, baseSpaces))
	source := must(pgx.Connect(ctx, b.url(in.database)))
	defer source.Close(ctx)
	var credentials string
	ok(source.QueryRow(ctx, `SELECT json_agg(c) FROM credentials c`).Scan(&credentials))

	in.program, in.database = program, in.database+"_migrated"
	ok(b.exec(ctx, "postgres", "CREATE DATABASE "+in.database))
	ok(runToEnd(b.command(ctx, in, "migrate")))
	conn := must(pgx.Connect(ctx, b.url(in.database)))
	defer conn.Close(ctx)
	c := copier{ctx: ctx, conn: conn, now: time.Now()}
	c.principals(&in)
	c.places(&in)
	c.rights(&in)
	ok(c.err)
	var columns string
	ok(conn.QueryRow(ctx, `
		SELECT string_agg(column_name, ', ') FROM information_schema.columns
		WHERE table_name = 'credentials' AND is_generated = 'NEVER'`).Scan(&columns))
	must(conn.Exec(ctx, `INSERT INTO credentials (`+columns+`) SELECT `+columns+` FROM json_populate_recordset(NULL::credentials, $1)`, credentials))
	return in
}
