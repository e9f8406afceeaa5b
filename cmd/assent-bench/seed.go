package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// instance is a database that holds a dataset, with the credentials of those who act in it.
type instance struct {
	*dataset
	database string
	program  string // the build of assent that serves it
	// The first of staff is the owner. The others hold nothing.
	staff   []named
	gateway named // an app that may ask about anyone
	bearers map[schemas.ID]string
}

const (
	staffSize      = 10
	signedInPeople = 2000
)

// instance returns a copy of the dataset with that many spaces, which it seeds on first use.
func (b *bench) instance(ctx context.Context, spaces int) (instance, error) {
	if b.seeded[spaces] == nil {
		log.Printf("seeding %d spaces", spaces)
		in := &instance{
			dataset: newDataset(spaces), database: fmt.Sprintf("dataset_%d", spaces), program: b.assent,
			staff: names(staffSize), gateway: names(1)[0], bearers: map[schemas.ID]string{},
		}
		if err := b.seed(ctx, in); err != nil {
			return instance{}, fmt.Errorf("seed: %w", err)
		}
		b.seeded[spaces] = in
	}
	return b.copyOf(ctx, *b.seeded[spaces])
}

// copyOf copies a database that nobody is connected to.
func (b *bench) copyOf(ctx context.Context, in instance) (instance, error) {
	b.copies++
	source := in.database
	in.database = fmt.Sprintf("copy_%d", b.copies)
	return in, b.exec(ctx, "postgres", "CREATE DATABASE "+in.database+" TEMPLATE "+source+" STRATEGY file_copy")
}

// confirmSessions gives the staff a fresh step-up.
func (b *bench) confirmSessions(ctx context.Context, in instance) error {
	return b.exec(ctx, in.database,
		`UPDATE credentials SET stepped_up_at = now() WHERE principal_id IN (SELECT id FROM principals WHERE handle LIKE 'staff-%')`)
}

func (b *bench) url(database string) string {
	return strings.Replace(b.services.DatabaseURL, "/postgres?", "/"+database+"?", 1)
}

func (b *bench) exec(ctx context.Context, database string, statements ...string) error {
	conn, err := pgx.Connect(ctx, b.url(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, sql := range statements {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) seed(ctx context.Context, in *instance) error {
	if err := b.exec(ctx, "postgres", "CREATE DATABASE "+in.database); err != nil {
		return err
	}
	s := settings.Default()
	s.Database.URL, s.SecretKey = b.url(in.database), b.services.SecretKey
	st, err := backend.Open(ctx, backend.Options{Settings: s})
	if err != nil {
		return err
	}
	defer st.Close()
	conn, err := pgx.Connect(ctx, s.Database.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	c := copier{ctx: ctx, conn: conn, now: time.Now()}
	if c.principals(in); c.err != nil {
		return c.err
	}
	if err := st.Transact(ctx, store.Origin{}, func(u backend.Unit) error { return in.signIn(ctx, u) }); err != nil {
		return err
	}
	c.places(in)
	c.rights(in)
	if c.err != nil {
		return c.err
	}
	if _, err := st.Audit.Verify(ctx); err != nil { // which first chains the entries
		return err
	}
	return b.exec(ctx, in.database, history, `SELECT number_events()`, `VACUUM ANALYZE`)
}

// signIn makes what only the store can: credentials, and one audit entry for each person.
func (in *instance) signIn(ctx context.Context, u backend.Unit) error {
	change, err := directory.Lock(ctx, u.Tx, u.Dir)
	if err != nil {
		return err
	}
	for _, people := range [][]named{in.staff, in.people[:min(signedInPeople, len(in.people))]} {
		for _, person := range people {
			in.bearers[person.id] = signin.OpenSession(change, person.id, signin.SessionOptions{SteppedUpAt: u.Tx.Now}).SessionToken
		}
	}
	for _, machine := range append([]named{in.gateway}, in.agents...) {
		in.bearers[machine.id] = signin.CreateToken(change, machine.id, schemas.TokenCreate{Name: "Benchmark"}).Token
	}
	for _, person := range in.people {
		change.Audit("user.create", schemas.AuditResource{Kind: "user", ID: person.id}, schemas.AuditDetails{})
	}
	return nil
}

// history gives the feed something to search: five events in each channel.
const history = `
	INSERT INTO events (id, occurred_at, feed_key, envelope, payload)
	SELECT e.id, now(), c.id,
		json_build_object('id', e.id, 'type', 'channel.settings_changed', 'occurred_at', now(), 'correlation_id', e.id,
			'scope', json_build_object('space_id', c.space_id, 'channel_id', c.id), 'resource', json_build_object('kind', 'channel', 'id', c.id)),
		json_build_object('channel_id', c.id, 'settings_version', 1)
	FROM generate_series(1, 5) n, channels c, LATERAL (SELECT md5(c.id::text || n)::uuid AS id) e ORDER BY n`

// copier keeps the first error, after which it does nothing.
type copier struct {
	ctx  context.Context
	conn *pgx.Conn
	now  time.Time
	err  error
}

func (c *copier) copy(table, columns string, rows int, row func(i int) []any) {
	if c.err == nil {
		_, c.err = c.conn.CopyFrom(c.ctx, pgx.Identifier{table}, strings.Fields(columns),
			pgx.CopyFromSlice(rows, func(i int) ([]any, error) { return row(i), nil }))
	}
}

func (c *copier) principals(in *instance) {
	add := func(kind, prefix string, all []named, columns string, values func(i int) []any) {
		c.copy("principals", "id kind handle display_name created_at "+columns, len(all), func(i int) []any {
			handle := fmt.Sprintf("%s-%d", prefix, i)
			return append([]any{all[i].id, kind, handle, handle, c.now}, values(i)...)
		})
	}
	add("user", "person", in.people, "enrolled", func(int) []any { return []any{true} })
	add("user", "staff", in.staff, "enrolled owner_since", func(i int) []any {
		if i == 0 {
			return []any{true, c.now}
		}
		return []any{true, nil}
	})
	add("agent", "agent", in.agents, "billing_mode tool_class operator_config", func(int) []any {
		return []any{"organization", "scoped", `{"supports_components": true}`}
	})
	add("app", "gateway", []named{in.gateway}, "scopes", func(int) []any { return []any{[]string{"access:evaluate"}} })
}

func (c *copier) places(in *instance) {
	c.copy("spaces", "id name labels operator_mode operator_id created_at", len(in.spaces), func(i int) []any {
		labels := []string{}
		if isProduction(i) {
			labels = append(labels, "production")
		}
		return []any{in.spaces[i].id, fmt.Sprint("space-", i), labels, "fixed", in.agents[i].id, c.now}
	})
	threads := names(len(in.channels))
	c.copy("channels", "id space_id kind name main_thread_id created_at", len(in.channels), func(i int) []any {
		return []any{in.channels[i].id, in.spaces[spaceOf(i)].id, "text", fmt.Sprint("channel-", i), threads[i].id, c.now}
	})
	c.copy("channel_settings", "channel_id", len(in.channels), func(i int) []any { return []any{in.channels[i].id} })
	c.copy("threads", "id channel_id title main created_at", len(threads), func(i int) []any {
		return []any{threads[i].id, in.channels[i].id, "Main", true, c.now}
	})
}

func (c *copier) rights(in *instance) {
	c.copy("groups", "id name created_at", len(in.groups), func(i int) []any {
		return []any{in.groups[i].id, fmt.Sprint("group-", i), c.now}
	})
	c.copy("memberships", "id group_id user_id created_at", len(in.people)*groupsPerPerson, func(i int) []any {
		person := i / groupsPerPerson
		return []any{schemas.NewID(), in.groups[in.groupsOf[person][i%groupsPerPerson]].id, in.people[person].id, c.now}
	})
	const columns = "id subject_kind subject_id target_kind target_id level capabilities reason created_by created_at"
	c.copy("grants", columns, len(in.grants), func(i int) []any {
		g, capabilities := in.grants[i], []string{}
		if g.level == trigger {
			capabilities = append(capabilities, "approve_actions")
		}
		subjectKind, subject := in.subject(g.subject)
		targetKind, target := in.target(g.target)
		return []any{schemas.NewID(), subjectKind, subject.id, targetKind, target.id, levels[g.level], capabilities, "Benchmark", in.staff[0].id, c.now}
	})
}
