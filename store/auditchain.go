package store

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// An entry gets a MAC of its content when it is written, and just after the commit a link: a MAC of
// the previous link, its seq and that first MAC. The two formats below can never change.

const auditBatch = 2000

func (k keyring) entryMAC(e schemas.AuditEntry, details jsontext.Value) string {
	return k.mac("audit entry", jsonOf([]any{
		e.OccurredAt, e.ActorID, e.Action, e.Resource.Kind, e.Resource.ID, e.Decision, e.DenyReason,
		e.Count, e.PolicyIDs, e.PolicyDigest, e.CorrelationID, string(details),
	}))
}

func (k keyring) link(previous string, seq int64, mac string) string {
	return k.mac("audit link", []byte(previous+" "+strconv.FormatInt(seq, 10)+" "+mac))
}

type chainLink struct {
	Pos  int64  `json:"pos"`
	Seq  int64  `json:"seq"`
	MAC  string `json:"mac"`
	Link string `json:"link"`
}

func (s *Store) chainAudit(ctx context.Context) error {
	for more := true; more; {
		err := s.transact(ctx, s.upkeep, Origin{}, func(tx *Tx) error {
			tx.exec(`SELECT pg_advisory_xact_lock(hashtextextended('assent.audit', 0))`)
			var head chainLink
			each(tx, func(last chainLink) { head = last },
				`SELECT json_build_object('seq', seq, 'link', link) FROM audit_entries WHERE seq IS NOT NULL ORDER BY seq DESC LIMIT 1`)
			loose, err := all[chainLink](tx,
				`SELECT json_build_object('pos', pos, 'mac', mac) FROM audit_entries WHERE seq IS NULL ORDER BY pos LIMIT $1`, auditBatch)
			var positions, seqs []int64
			var links []string
			for _, entry := range loose {
				head = chainLink{Seq: head.Seq + 1, Link: s.keys.link(head.Link, head.Seq+1, entry.MAC)}
				positions, seqs, links = append(positions, entry.Pos), append(seqs, head.Seq), append(links, head.Link)
			}
			tx.exec(`
				UPDATE audit_entries e SET seq = n.seq, link = n.link
				FROM unnest($1::bigint[], $2::bigint[], $3::text[]) n (pos, seq, link) WHERE e.pos = n.pos AND e.pos = ANY ($1)`,
				positions, seqs, links)
			more = len(loose) == auditBatch
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// VerifyAudit follows the chain from its start, and names the first entry that was changed, removed
// or moved. Only a head noted elsewhere can show that entries were cut off the end.
func (s *Store) VerifyAudit(ctx context.Context) (schemas.AuditVerification, error) {
	if err := s.CatchUpAudit(ctx); err != nil {
		return schemas.AuditVerification{}, err
	}
	result := schemas.AuditVerification{OK: true}
	err := s.transact(ctx, s.upkeep, Origin{}, func(tx *Tx) error {
		for after := int64(-1 << 63); ; {
			rows, err := all[jsontext.Value](tx, selectAuditEntries+` WHERE seq > $1 ORDER BY seq LIMIT $2`, after, auditBatch)
			if len(rows) == 0 {
				return err
			}
			for _, row := range rows {
				var stored struct {
					chainLink
					Details jsontext.Value `json:"details"`
				}
				if err := json.Unmarshal(row, &stored); err != nil {
					return err
				}
				var entry schemas.AuditEntry
				result.Entries++
				intact := json.Unmarshal(row, &entry) == nil && stored.Seq == result.Entries &&
					stored.MAC == s.keys.entryMAC(entry, stored.Details) && stored.Link == s.keys.link(result.Head, stored.Seq, stored.MAC)
				if !intact && result.OK {
					result.OK, result.FirstBadSeq = false, result.Entries
				}
				result.Head, after = stored.Link, stored.Seq
			}
		}
	})
	return result, err
}
