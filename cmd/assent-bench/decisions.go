package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"
)

// trial is one load on one server, with its result in each round.
type trial struct {
	name   string
	server *process
	load   load
	// beside, if set, runs for as long as the load does.
	beside  func(done <-chan struct{}) error
	results []result
}

// result returns the zero result of a trial that was left out.
func (t *trial) result() result {
	if t == nil {
		return result{}
	}
	return median(t.results)
}

func (t *trial) round(ctx context.Context, duration time.Duration) (result, error) {
	done, ended := make(chan struct{}), make(chan error, 1)
	if t.beside == nil {
		ended <- nil
	} else {
		go func() { ended <- t.beside(done) }()
	}
	t.load.duration = duration
	before := t.server.cpu()
	r, err := t.load.run(ctx)
	r.cpu = (t.server.cpu() - before) / time.Duration(max(len(r.latencies), 1))
	t.load.first += len(r.latencies)
	close(done)
	if err := errors.Join(err, <-ended); err != nil {
		return r, fmt.Errorf("%s: %w", t.name, err)
	}
	return r, nil
}

// contest is the trials of decisions. They take turns within each round, so that all meet the same machine.
type contest struct {
	trials  []*trial
	servers []*process

	many, few, changing, siteRule, shadow, secure, large, batches, search *trial
	opaTuned, opaFew, opaSecure, opaDefault, spiceFew, spiceLookup        *trial
	changes                                                               int
	changedFor                                                            time.Duration
}

func (c *contest) add(name string, server *process, connections int, open caller) *trial {
	t := &trial{name: name, server: server, load: load{connections: connections, open: open}}
	c.trials = append(c.trials, t)
	return t
}

// round gives each trial a turn, and keeps the results if they count.
func (c *contest) round(ctx context.Context, duration time.Duration, counts bool) error {
	for _, t := range c.trials {
		r, err := t.round(ctx, duration)
		if err != nil {
			return err
		}
		if counts {
			t.results = append(t.results, r)
		}
	}
	return nil
}

// takeTurns runs every round. A shared machine's speed drifts within seconds, so many short turns are
// fairer than a few long ones.
func takeTurns(ctx context.Context, b *bench, part string, c *contest) error {
	rounds := 3 * b.rounds
	for round := range rounds + 1 {
		log.Printf("%s: round %d of %d, after one to warm up", part, round, rounds)
		if err := c.round(ctx, b.duration, round > 0); err != nil {
			return err
		}
	}
	return nil
}

func measureDecisions(ctx context.Context, b *bench) {
	var c contest
	defer func() {
		for _, server := range c.servers {
			server.stop()
		}
	}()
	addTrials(ctx, b, &c)
	c.trials = slices.DeleteFunc(c.trials, func(t *trial) bool {
		return !b.only.MatchString(fmt.Sprintf("%s/%d", t.name, t.load.connections))
	})
	ok(takeTurns(ctx, b, "decisions", &c))
	if printTrials(c.trials); b.only.String() != "" {
		return
	}
	summarize(b, &c)
	if b.chart != "" {
		ok(os.WriteFile(b.chart, chart(c.many, c.siteRule, c.changing, c.large, c.opaTuned, c.opaDefault, c.secure, c.opaSecure, c.few, c.opaFew, c.spiceFew), 0o644))
	}
}

// addTrials starts the servers, and adds their trials.
func addTrials(ctx context.Context, b *bench, c *contest) {
	serve := func(spaces int, prepare func(instance) error) *node {
		in := must(b.instance(ctx, spaces))
		ok(prepare(in))
		n := must(b.serve(ctx, in))
		c.servers = append(c.servers, n.process)
		return n
	}
	promoteStaff := func(in instance) error {
		return b.exec(ctx, in.database, `UPDATE principals SET owner_since = now() WHERE handle LIKE 'staff-%'`)
	}
	if b.scale > 1 {
		large := serve(baseSpaces*b.scale, promoteStaff)
		c.large = c.add(fmt.Sprintf("Assent, %d times the data", b.scale), large.process, 64, large.evaluate(large.pairs(distinctPairs)))
	}
	n := serve(baseSpaces, promoteStaff)
	pairs := n.pairs(distinctPairs)
	c.many = c.add("Assent", n.process, 64, n.evaluate(pairs))
	c.changing = c.add("Assent, while grants change", n.process, 64, n.evaluate(pairs))
	c.changing.beside = func(done <-chan struct{}) error {
		if err := b.confirmSessions(ctx, n.instance); err != nil {
			return err
		}
		changes, err := n.changeGrants(ctx, done)
		c.changes, c.changedFor = c.changes+changes, c.changedFor+b.duration
		return err
	}
	ruled := serve(baseSpaces, func(in instance) error { return b.apply(ctx, in, siteFiles) })
	c.siteRule = c.add("Assent, with a site rule", ruled.process, 64, ruled.evaluate(n.underSiteRule(pairs)))
	shadowed := serve(baseSpaces, func(in instance) error { return b.apply(ctx, in, siteFiles, "--shadow") })
	c.shadow = c.add("Assent, with that rule as a shadow", shadowed.process, 64, shadowed.evaluate(pairs))
	secure := must(b.serveHTTPS(ctx, n.instance))
	c.servers = append(c.servers, secure.process)
	c.secure = c.add("Assent, over HTTPS", secure.process, 64, secure.evaluate(pairs))
	c.few = c.add("Assent", n.process, 16, n.evaluate(pairs))
	c.batches = c.add("Assent, batches of 100", n.process, 16, n.evaluateBatches(pairs))
	c.search = c.add("Assent, readable channels", n.process, 16, n.searchChannels())
	addPeerTrials(ctx, b, c, n.dataset, pairs)
}

func addPeerTrials(ctx context.Context, b *bench, c *contest, d *dataset, pairs []pair) {
	if b.opa != "" {
		var opa [opaTunedHTTPS + 1]*process
		for mode := range opa {
			opa[mode] = startOPA(ctx, b, d, opaMode(mode))
			c.servers = append(c.servers, opa[mode])
		}
		add := func(name string, mode opaMode, connections int) *trial {
			return c.add(name, opa[mode], connections, askOPA(opa[mode], d, pairs))
		}
		c.opaTuned = add("OPA", opaTuned, 64)
		c.opaSecure = add("OPA, over HTTPS", opaTunedHTTPS, 64)
		c.opaFew = add("OPA", opaTuned, 16)
		c.opaDefault = add("OPA, default runtime", opaDefault, 64)
	}
	if b.spicedb != "" {
		log.Print("loading SpiceDB")
		spice := must(startSpiceDB(ctx, b, d))
		c.servers = append(c.servers, spice.process)
		c.spiceFew = c.add("SpiceDB", spice.process, 16, spice.check(pairs))
		c.spiceLookup = c.add("SpiceDB, readable channels", spice.process, 16, spice.lookup)
	}
}

func summarize(b *bench, c *contest) {
	many, few, opa := c.many.result(), c.few.result(), c.opaTuned.result()
	b.compare("Single decisions a second, 64 connections", many.rate, "OPA", opa.rate, atLeast(2))
	b.compare("Their p99, ms", ms(many.p99()), "OPA", ms(opa.p99()), atMost(0.5))
	b.compare("Single decisions a second over HTTPS, 64 connections", c.secure.result().rate, "OPA", c.opaSecure.result().rate, atLeast(2))
	b.compare("Single decisions a second, 64 connections", many.rate, "OPA, default runtime", c.opaDefault.result().rate, target{})
	b.compare("Single decisions a second, 16 connections", few.rate, "OPA", c.opaFew.result().rate, atLeast(1.5))
	b.compare("The same", few.rate, "SpiceDB", c.spiceFew.result().rate, atLeast(20))
	b.compare("With a site rule on groups, labels and the time", c.siteRule.result().rate, "without", many.rate, target{})
	b.compare("With that rule as a shadow", c.shadow.result().rate, "without", many.rate, target{})
	changing := fmt.Sprintf("With %.0f grant changes a second", float64(c.changes)/c.changedFor.Seconds())
	b.compare(changing, c.changing.result().rate, "quiet", many.rate, atLeast(0.8))
	memory := c.many.server.peakMB()
	b.compare("Peak memory, MB", memory, "limit", 300, atMost(1))
	if c.large != nil {
		b.compare(fmt.Sprintf("%d times the data, decisions a second", b.scale), c.large.result().rate, "the base data", many.rate, atLeast(0.7))
		b.compare("Its peak memory, MB", c.large.server.peakMB(), "the base data", memory, atMost(float64(b.scale)))
	}
	b.compare("Decisions a second in batches of 100", c.batches.result().rate*batchSize, "OPA, single", max(opa.rate, c.opaFew.result().rate), atLeast(8))
	b.compare("Searches a second for a person's channels", c.search.result().rate, "SpiceDB", c.spiceLookup.result().rate, atLeast(5))
}
