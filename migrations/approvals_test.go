package migrations_test

import (
	"database/sql"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pressly/goose/v3"

	"example.com/assent/migrations"
)

// Cards of one button each, as schema version 4 held them, named by what became of them.
const cardsOfVersion4 = `
	INSERT INTO principals (id, kind, handle, display_name, created_at)
	VALUES (@alex, 'user', 'alex', 'Alex', now()), (@author, 'app', 'author', 'Author', now());
	INSERT INTO spaces (id, name, created_at) VALUES (@space, 'Support', now());
	INSERT INTO channels (id, space_id, kind, name, created_at) VALUES (@channel, @space, 'forum', 'General', now());
	INSERT INTO threads (id, channel_id, title, main, created_at) VALUES (@thread, @channel, 'Printer', false, now());
	INSERT INTO runs (id, thread_id, channel_id, agent_id, triggered_by, trigger_kind, state, acts_for, idle_since, created_at, waiting_on_message_id)
	VALUES (@run, @thread, @channel, @author, @alex, 'message', 'waiting_input', '{}', now(), now(), @waiting);
	INSERT INTO jobs VALUES ('run.timeout', @run, '2030-01-03Z', '2030-01-03Z');

	CREATE TEMPORARY TABLE old AS SELECT md5(name)::uuid AS id, * FROM (VALUES
		('waiting', 'once', 'approve_actions', 'active', 1, NULL),
		('rewritten', 'once', 'approve_actions', 'active', 1, NULL),
		('relabelled', 'once', 'approve_actions', 'active', 2, NULL),
		('allowed', 'once', 'approve_actions', 'used', 2, 'once'),
		('denied', 'deny', NULL, 'used', 2, 'deny'),
		('raised', 'always', 'approve_actions', 'used', 3, 'once'),
		('reversed', 'once', NULL, 'used', 3, 'deny'),
		('forged', 'always', NULL, 'used', 2, 'always')) v (name, value, capability, state, version, clicked);
	INSERT INTO messages (id, thread_id, thread_seq, author_id, client_msg_id, request_hash, origin, kind, content_md, created_at, edited_at)
	SELECT id, @thread, row_number() OVER (), @author, id, '', 'agent', 'card', name, now(), CASE name WHEN 'rewritten' THEN now() END FROM old;
	INSERT INTO components (id, message_id, channel_id, run_id, position, custom_id, type, definition, single_use,
		required_capability, restricted_to, state, version, expires_at)
	SELECT id, id, @channel, @run, 1, name, 'button', json_build_object('value', value), true, capability, 'any', state, version, '2030-01-08Z' FROM old;

	DELETE FROM old WHERE clicked IS NULL;
	INSERT INTO interactions (id, component_id, message_id, principal_id, client_interaction_id, "values", state, created_at, updated_at)
	SELECT id, id, id, @alex, id, '{}', 'received', now(), now() FROM old;
	INSERT INTO events (id, occurred_at, envelope, payload) SELECT id, now(), '{}', '{}' FROM old;
	INSERT INTO deliveries (event_id, type, agent_id, lane, run_id, request, message_id, interaction_id, opens, due_at)
	SELECT id, 'interaction.created', @author, @thread, @run, json_build_object('component_id', id, 'choice', clicked), id, id, false, now() FROM old;
	INSERT INTO audit_entries (seq, occurred_at, action, resource_kind, resource_id, decision, deny_reason, count, policy_ids,
		policy_digest, correlation_id, details, nonce, after_seq, mac)
	SELECT row_number() OVER (), now(), 'interaction.create', 'component', id, 'allow', '', 1, '{}', '', '', json_build_object('choice', clicked), id, 0, ''
	FROM old WHERE capability IS NOT NULL`

var _ = It("carries over the cards that were stored before approvals were kept as shown", func() {
	old := newDatabase()
	provider, err := goose.NewProvider(goose.DialectPostgres, old, migrations.Files)
	Expect(err).NotTo(HaveOccurred())
	Expect(provider.UpTo(ctx, 4)).To(HaveLen(4))
	Expect(old.ExecContext(ctx, withIDs(cardsOfVersion4))).Error().NotTo(HaveOccurred())
	Expect(provider.Up(ctx)).NotTo(BeEmpty())

	Expect(texts(old, `
		SELECT concat_ws(' ', custom_id,
			CASE WHEN approval THEN 'approval' END, CASE WHEN revised THEN 'revised' END, CASE WHEN answered THEN 'answered' END,
			'shows=' || used_choice, 'signs=' || (request ->> 'choice'),
			(SELECT 'job' FROM jobs WHERE kind = 'card.expire' AND subject_id = id),
			CASE WHEN expires_at = '2030-01-03Z' THEN 'shortened' END)
		FROM cards JOIN components USING (id) LEFT JOIN deliveries ON event_id = id`)).To(ConsistOf(
		"waiting approval shortened",
		"rewritten approval revised",
		"relabelled approval revised",
		"allowed approval answered shows=once signs=once job",
		"denied answered shows=deny signs=deny",
		"raised approval revised answered shows=once signs=once job",
		"reversed revised answered signs=deny",
		"forged answered",
	))
})

func texts(db *sql.DB, query string) (found []string) {
	GinkgoHelper()
	result, err := db.QueryContext(ctx, query)
	Expect(err).NotTo(HaveOccurred())
	defer result.Close()
	for result.Next() {
		var text string
		Expect(result.Scan(&text)).To(Succeed())
		found = append(found, text)
	}
	Expect(result.Err()).NotTo(HaveOccurred())
	return found
}
