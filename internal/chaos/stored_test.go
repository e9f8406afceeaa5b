package chaos_test

const inOwnersFeed = `feed_key IS NOT NULL AND envelope ->> 'type' <> 'access.changed'`

// resumptions lists each time that a run went on, with the card that it had waited for.
const resumptions = `(
	SELECT * FROM (
		SELECT occurred_at, run ->> 'state' AS state, (lag(run ->> 'waiting_on_message_id') OVER life)::uuid AS card
		FROM events, LATERAL (SELECT payload -> 'run' AS run) p WHERE envelope ->> 'type' = 'run.state_changed'
		WINDOW life AS (PARTITION BY run ->> 'id' ORDER BY (run ->> 'version')::int)) changes
	WHERE state = 'running' AND card IS NOT NULL) r`

// withoutRight selects the clicks i whose person had no grant at a time.
func withoutRight(at string) string {
	return `i.principal_id <> (SELECT id FROM principals WHERE handle = 'owner') AND NOT EXISTS (
		SELECT FROM grants g WHERE g.subject_id = i.principal_id AND ` + at + ` BETWEEN g.created_at AND coalesce(g.revoked_at, 'infinity'))`
}

// storedBreaches has, for each promise, a query for the rows that break it. None of them needs
// anything that the clients recorded.
var storedBreaches = map[string]string{
	"every click was handed over or has failed for a reason": `
		SELECT id FROM interactions WHERE state = 'received' OR state = 'failed' AND state_reason = ''`,
	"no card has two winners": `
		SELECT message_id FROM interactions GROUP BY 1 HAVING count(*) > 1`,
	"a button is used if and only if it was clicked": `
		SELECT c.id FROM components c LEFT JOIN interactions i ON i.component_id = c.id WHERE (c.state = 'used') <> (i.id IS NOT NULL)`,
	"no expired card is answered": `
		SELECT i.id FROM interactions i JOIN components c ON c.id = i.component_id WHERE i.created_at >= c.expires_at`,
	"a question resumes its run once, after its own answer": `
		SELECT card FROM ` + resumptions + ` LEFT JOIN interactions i ON i.message_id = card AND i.created_at <= r.occurred_at
		GROUP BY card HAVING count(*) > 1 OR count(i.id) = 0`,
	"no run resumes on a right that was revoked": `
		SELECT i.id FROM ` + resumptions + ` JOIN interactions i ON i.message_id = card WHERE ` + withoutRight("r.occurred_at"),
	"no hand-over begins after its right was revoked": `
		SELECT id FROM interactions i WHERE state = 'dispatched' AND ` + withoutRight("i.updated_at"),
	"nothing is left open past its time": `
		SELECT id FROM components WHERE state = 'active' AND expires_at < now()
		UNION ALL SELECT id FROM grants WHERE expires_at < now() AND NOT expiry_reported
		UNION ALL SELECT id FROM runs WHERE ended_at IS NULL
		UNION ALL SELECT id FROM calls WHERE ended_at IS NULL AND expires_at < now()`,
	"each expired card has one event that says so": `
		SELECT coalesce(c.message_id, e.message_id) FROM (SELECT DISTINCT message_id FROM components WHERE state = 'expired') c
		FULL JOIN (SELECT message_id, count(*) FROM events WHERE payload #>> '{message,components,0,state}' = 'expired' GROUP BY 1) e USING (message_id)
		WHERE c.message_id IS NULL OR e.count IS DISTINCT FROM 1`,
	"a payment is allowed only within its approval's time": `
		SELECT id FROM calls c WHERE tool = 'bank/pay' AND state = 'allowed' AND NOT EXISTS (
			SELECT FROM call_answers a WHERE a.call_id = c.id AND choice = 'once' AND c.ended_at - a.created_at BETWEEN '0s' AND '5s')`,
	"no total is passed": `
		SELECT id FROM (
			SELECT id, count(*) OVER (PARTITION BY token_id ORDER BY ended_at RANGE '1.999s' PRECEDING) FROM calls WHERE tool = 'bank/tip') c
		WHERE count > 3`,
	"each allowed call has one audit entry": `
		SELECT c.id FROM calls c LEFT JOIN audit_entries a ON a.action = 'call.create' AND a.decision = 'allow' AND a.resource_id = c.id
		GROUP BY c.id HAVING count(a.seq) <> (c.state = 'allowed')::int`,
	"events are numbered without a gap": `
		SELECT rank FROM (SELECT seq, row_number() OVER (ORDER BY seq) AS rank FROM events) e WHERE seq IS DISTINCT FROM rank`,
	"each click that approves has one audit entry": `
		SELECT i.id FROM interactions i JOIN components c ON c.id = i.component_id AND c.required_capability IS NOT NULL
		LEFT JOIN audit_entries a ON a.action = 'interaction.create' AND a.decision = 'allow' AND (a.details ->> 'interaction_id')::uuid = i.id
		GROUP BY i.id HAVING count(a.seq) <> 1`,
}
