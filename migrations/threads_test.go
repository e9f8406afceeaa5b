package migrations_test

import (
	"database/sql"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Two cards in a thread. Alex has used "yes" and Sam has clicked "help", which opened the active run.
// Here and in the specs, @name stands for an ID.
const rows = `
	INSERT INTO principals (id, kind, handle, display_name, created_at)
	VALUES (@alex, 'user', 'alex', 'Alex', now()), (@sam, 'user', 'sam', 'Sam', now()), (@author, 'app', 'author', 'Author', now());
	INSERT INTO spaces (id, name, created_at) VALUES (@space, 'Support', now());
	INSERT INTO channels (id, space_id, kind, name, created_at) VALUES (@channel, @space, 'forum', 'General', now());
	INSERT INTO threads (id, channel_id, title, main, created_at) VALUES (@thread, @channel, 'Printer', false, now());
	INSERT INTO runs (id, thread_id, channel_id, agent_id, triggered_by, trigger_kind, state, acts_for, idle_since, created_at, ended_at)
	SELECT id, @thread, @channel, @author, @author, 'interaction', state, '{}', now(), now(), ended_at
	FROM (VALUES (@ended, 'failed', now()), (@active, 'queued', NULL)) v (id, state, ended_at);
	INSERT INTO messages (id, thread_id, thread_seq, author_id, client_msg_id, request_hash, origin, kind, content_md, created_at)
	SELECT id, @thread, seq, @author, id, '', 'agent', 'card', 'May I?', now() FROM (VALUES (@card, 1), (@other, 2)) v (id, seq);
	INSERT INTO components (id, message_id, channel_id, run_id, position, custom_id, type, definition, single_use, restricted_to, state, used_by, expires_at)
	SELECT id, message, @channel, @ended, 1, name, 'button', '{}', true, 'any', state, used_by, now() FROM (VALUES
		(@yes, @card, 'yes', 'used', @alex), (@help, @card, 'help', 'active', NULL), (@again, @other, 'yes', 'used', @alex)) v (id, message, name, state, used_by);
	INSERT INTO interactions (id, component_id, message_id, principal_id, client_interaction_id, "values", state, created_at, updated_at)
	SELECT id, @help, @card, @sam, id, '{}', 'received', now(), now() FROM (VALUES (@click), (@second)) v (id);
	UPDATE runs SET triggering_interaction_id = @click WHERE id = @active`

var name = regexp.MustCompile(`@(\w+)`)

func withIDs(statement string) string { return name.ReplaceAllString(statement, `md5('$1')::uuid`) }

var _ = Describe("The tables of a thread", func() {
	var tx *sql.Tx
	exec := func(statement string) error {
		_, err := tx.ExecContext(ctx, withIDs(statement))
		return err
	}

	BeforeEach(func() {
		var err error
		tx, err = db.BeginTx(ctx, nil)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(tx.Rollback)
		Expect(exec(rows)).To(Succeed())
		Expect(exec(`SET CONSTRAINTS ALL IMMEDIATE`)).To(Succeed())
	})

	DescribeTable("refuse",
		func(statement, constraint string) {
			Expect(exec(statement)).To(HaveField("ConstraintName", constraint))
		},
		func(statement, _ string) string { return statement },
		Entry(nil, `UPDATE components SET type = 'slider'`, "components_type_check"),
		Entry(nil, `UPDATE components SET required_capability = 'terminal'`, "components_required_capability_check"),
		Entry(nil, `UPDATE components SET restricted_to = 'nobody'`, "components_restricted_to_check"),
		Entry(nil, `UPDATE components SET state = 'gone'`, "components_state_check"),
		Entry(nil, `UPDATE components SET custom_id = 'yes'`, "components_message_id_custom_id_key"),
		Entry(nil, `UPDATE components SET state = 'used'`, "components_one_winner_key"),
		Entry(nil, `UPDATE components SET message_id = @unknown WHERE id = @again`, "components_message_id_fkey"),
		Entry(nil, `UPDATE components SET run_id = @unknown`, "components_run_id_fkey"),
		Entry(nil, `UPDATE components SET used_by = @unknown`, "components_used_by_fkey"),
		Entry(nil, `DELETE FROM principals WHERE id = @alex`, "components_used_by_fkey"),
		Entry(nil, `UPDATE interactions SET state = 'lost'`, "interactions_state_check"),
		Entry(nil, `UPDATE interactions SET client_interaction_id = @click`, "interactions_client_id_key"),
		Entry(nil, `UPDATE interactions SET component_id = @unknown`, "interactions_component_id_fkey"),
		Entry(nil, `UPDATE interactions SET message_id = @unknown`, "interactions_message_id_fkey"),
		Entry(nil, `UPDATE interactions SET principal_id = @unknown`, "interactions_principal_id_fkey"),
		Entry(nil, `DELETE FROM principals WHERE id = @sam`, "interactions_principal_id_fkey"),
		Entry(nil, `UPDATE messages SET kind = 'system'`, "messages_kind_check"),
		Entry(nil, `UPDATE messages SET origin = 'system'`, "messages_origin_check"),
		Entry(nil, `UPDATE messages SET thread_seq = 1`, "messages_thread_id_thread_seq_key"),
		Entry(nil, `UPDATE messages SET client_msg_id = @card`, "messages_client_id_key"),
		Entry(nil, `UPDATE messages SET triggered_run_id = @unknown`, "messages_triggered_run_id_fkey"),
		Entry(nil, `UPDATE runs SET state = 'paused' WHERE id = @ended`, "runs_state_check"),
		Entry(nil, `UPDATE runs SET trigger_kind = 'timer' WHERE id = @ended`, "runs_trigger_kind_check"),
		Entry(nil, `UPDATE runs SET triggering_message_id = @card`, "runs_message_trigger_check"),
		Entry(nil, `UPDATE runs SET trigger_kind = 'message'`, "runs_interaction_trigger_check"),
		Entry(nil, `UPDATE runs SET ended_at = now()`, "runs_ended_check"),
		Entry(nil, `UPDATE runs SET state = 'running', ended_at = NULL`, "runs_one_active_key"),
		Entry(nil, `UPDATE runs SET triggering_interaction_id = @unknown`, "runs_triggering_interaction_id_fkey"),
	)

	type left struct{ components, bound, interactions, runs, runsWithClick int }

	DescribeTable("follow",
		func(statement string, want left) {
			Expect(exec(statement)).To(Succeed())
			var got left
			Expect(tx.QueryRowContext(ctx, `
				SELECT * FROM (SELECT count(*), count(run_id) FROM components) c, (SELECT count(*) FROM interactions) i,
					(SELECT count(*), count(triggering_interaction_id) FROM runs) r`).
				Scan(&got.components, &got.bound, &got.interactions, &got.runs, &got.runsWithClick)).To(Succeed())
			Expect(got).To(Equal(want))
		},
		func(statement string, _ left) string { return statement },
		Entry(nil, `DELETE FROM components WHERE id = @yes`, left{components: 2, bound: 2, interactions: 2, runs: 2, runsWithClick: 1}),
		Entry(nil, `DELETE FROM components WHERE id = @help`, left{components: 2, bound: 2, runs: 2}),
		Entry(nil, `DELETE FROM messages WHERE id = @card`, left{components: 1, bound: 1, runs: 2}),
		Entry(nil, `DELETE FROM runs WHERE id = @ended`, left{components: 3, interactions: 2, runs: 1, runsWithClick: 1}),
	)
})
