package audit

import (
	"context"
	"math"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// An entry gets a MAC of its content when it is written, and just after the commit a link: a MAC of
// the previous link, its seq and that first MAC. The two formats below can never change.
//
// The server links any row that has no seq, so whoever can write the table could have it link a
// copy of an entry, or link the tail anew around a gap. Against that, the first MAC also covers a
// nonce and the head of the chain as the writer knew it.

const batchSize = 2000

func entryMAC(k keyring.MACKey, e schemas.AuditEntry, details string, nonce schemas.ID, afterLink string) string {
	return k.MAC("audit entry", store.JSON([]any{
		e.OccurredAt, e.ActorID, e.Action, e.Resource.Kind, e.Resource.ID, e.Decision, e.DenyReason,
		e.Count, e.PolicyIDs, e.PolicyDigest, e.CorrelationID, details, nonce, afterLink,
	}))
}

func link(k keyring.MACKey, previous string, seq int64, mac string) string {
	return k.MAC("audit link", []byte(previous+" "+strconv.FormatInt(seq, 10)+" "+mac))
}

type chainLink struct {
	Pos  int64  `json:"pos"`
	Seq  int64  `json:"seq"`
	MAC  string `json:"mac"`
	Link string `json:"link"`
}

// chainingPause can be long, since only readers of the audit care, and they do not wait for it.
func chainingPause(time.Duration) time.Duration { return 100 * time.Millisecond }

func (l *Log) chain(ctx context.Context) error {
	for more := true; more; {
		var head chainLink
		err := l.db.Upkeep(ctx, func(tx *store.Tx) (err error) {
			head, more, err = chainBatch(ctx, tx)
			return err
		})
		if err != nil {
			return err
		}
		l.head.Store(&head)
	}
	return nil
}

func chainBatch(ctx context.Context, tx *store.Tx) (head chainLink, more bool, err error) {
	key := tx.HoldKeys().MACKey
	tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended('assent.audit', 0))`)
	store.Each(tx, func(last chainLink) { head = last },
		`SELECT json_build_object('seq', seq, 'link', link) FROM audit_entries WHERE seq IS NOT NULL ORDER BY seq DESC LIMIT 1`)
	loose, err := store.All[chainLink](ctx, tx,
		`SELECT json_build_object('pos', pos, 'mac', mac) FROM audit_entries WHERE seq IS NULL ORDER BY pos LIMIT $1`, batchSize)
	var positions, seqs []int64
	var links []string
	for _, entry := range loose {
		head = chainLink{Seq: head.Seq + 1, Link: link(key, head.Link, head.Seq+1, entry.MAC)}
		positions, seqs, links = append(positions, entry.Pos), append(seqs, head.Seq), append(links, head.Link)
	}
	tx.Exec(`
		UPDATE audit_entries e SET seq = n.seq, link = n.link
		FROM unnest($1::bigint[], $2::bigint[], $3::text[]) n (pos, seq, link) WHERE e.pos = n.pos AND e.pos = ANY ($1)`,
		positions, seqs, links)
	if len(loose) > 0 {
		store.Notify(tx, Chained)
	}
	return head, len(loose) == batchSize, err
}

// storedEntry is a row as the verifier reads it. Its JSON comes as text, which a change cannot
// make unreadable.
type storedEntry struct {
	chainLink
	Entry     string     `json:"entry"`
	Details   string     `json:"details"`
	Nonce     schemas.ID `json:"nonce"`
	AfterLink string     `json:"after_link"`
	Copy      bool       `json:"copy"`
}

const selectStoredEntries = `
	SELECT json_build_object('seq', seq, 'mac', mac, 'link', link, 'nonce', nonce, 'entry', to_json(e)::text, 'details', details::text,
		'after_link', (SELECT link FROM audit_entries a WHERE a.seq = e.after_seq),
		'copy', EXISTS (SELECT FROM audit_entries a WHERE a.nonce = e.nonce AND a.seq < e.seq))
	FROM (SELECT *, json_build_object('kind', resource_kind, 'id', resource_id) AS resource FROM audit_entries) e
	WHERE seq > $1 ORDER BY seq LIMIT $2`

func isGenuine(k keyring.MACKey, row storedEntry, previousLink string) bool {
	var entry schemas.AuditEntry
	return json.Unmarshal([]byte(row.Entry), &entry) == nil &&
		row.MAC == entryMAC(k, entry, row.Details, row.Nonce, row.AfterLink) && row.Link == link(k, previousLink, row.Seq, row.MAC)
}

// Verify follows the chain from its start, and names the first entry that was changed, removed,
// moved or forged. Only a head noted elsewhere can show that entries were cut off the end.
func (l *Log) Verify(ctx context.Context) (schemas.AuditVerification, error) {
	if err := l.CatchUp(ctx); err != nil {
		return schemas.AuditVerification{}, err
	}
	var result schemas.AuditVerification
	err := l.db.Upkeep(ctx, func(tx *store.Tx) error {
		result = schemas.AuditVerification{OK: true}
		retired, err := readRetiredKeys(ctx, tx)
		if err != nil {
			return err
		}
		for after, checked := int64(math.MinInt64), int64(-1); result.Entries > checked; {
			checked = result.Entries
			// Each row is checked as it arrives, while PostgreSQL writes the next.
			store.Each(tx, func(row storedEntry) {
				result.Entries++
				key, misplaced := tx.Keys.MACKey, row.Seq != result.Entries || row.Copy
				if len(retired) > 0 {
					key = retired[0].Key
					if last := retired[0].Last; row.Seq == last.Seq {
						retired, misplaced = retired[1:], misplaced || row.Link != last.Link
					}
				}
				if result.OK && (misplaced || !isGenuine(key, row, result.Head)) {
					result.OK, result.FirstBadSeq = false, result.Entries
				}
				result.Head, after = row.Link, row.Seq
			}, selectStoredEntries, after, batchSize)
			if err := tx.Flush(ctx); err != nil {
				return err
			}
		}
		if result.OK && len(retired) > 0 {
			result.OK, result.FirstBadSeq = false, result.Entries+1
		}
		tx.HoldKeys() // a rotation in the meantime must not pass for a forgery
		return nil
	})
	return result, err
}
