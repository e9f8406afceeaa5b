package audit

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// Filter selects audit entries. Zero members select all.
type Filter struct {
	Action       string
	Decision     schemas.AuditDecision
	ActorID      schemas.ID
	ResourceID   schemas.ID
	Since, Until schemas.Time // Until is not included

	// These select the entries that have it as their resource or in their details.
	ChannelID, RunID, CardID, CallID schemas.ID

	// Forward lists oldest first.
	Forward bool
}

// Each filter has an index that ends in seq, and each expression is spelled as in its index.
const (
	channelOf = `audit_reference(resource_kind, resource_id, details, 'channel')`
	runOf     = `audit_reference(resource_kind, resource_id, details, 'run')`
	cardOf    = `audit_reference(resource_kind, resource_id, details, 'message')`
	callOf    = `audit_reference(resource_kind, resource_id, details, 'call')`

	selectEntries = `
		SELECT (SELECT to_json(e) FROM (
			SELECT seq, occurred_at, actor_id, action, json_build_object('kind', resource_kind, 'id', resource_id) AS resource,
				decision, deny_reason, count, policy_ids, policy_digest, correlation_id, details) e)
		FROM audit_entries`
)

// List lists chained entries, newest first unless the filter says otherwise.
func List(ctx context.Context, tx *store.Tx, filter Filter, span store.Span[int64]) ([]schemas.AuditEntry, error) {
	var where store.Where
	order := `seq`
	if filter.Forward {
		where.Add(true, `seq > `, span.After)
	} else {
		order = `seq DESC`
		where.Add(true, `seq > `, 0)
		where.Add(span.After != 0, `seq < `, span.After)
	}
	where.Add(filter.Action != "", `action = `, filter.Action)
	where.Add(filter.Decision != "", `decision = `, filter.Decision)
	where.Add(!filter.ActorID.IsZero(), `actor_id = `, filter.ActorID)
	where.Add(!filter.ResourceID.IsZero(), `resource_id = `, filter.ResourceID)
	where.Add(!filter.ChannelID.IsZero(), channelOf+` = `, filter.ChannelID.String())
	where.Add(!filter.RunID.IsZero(), runOf+` = `, filter.RunID.String())
	where.Add(!filter.CardID.IsZero(), cardOf+` = `, filter.CardID.String())
	where.Add(!filter.CallID.IsZero(), callOf+` = `, filter.CallID.String())
	if !filter.Since.IsZero() || !filter.Until.IsZero() {
		between, err := store.One[stretch](ctx, tx, selectStretch, filter.Since, filter.Until)
		if err != nil {
			return nil, err
		}
		where.Add(true, `seq >= `, between.From)
		where.Add(true, `seq < `, between.To)
		where.Add(!filter.Since.IsZero(), `occurred_at >= `, filter.Since)
		where.Add(!filter.Until.IsZero(), `occurred_at < `, filter.Until)
	}
	return store.ListWithin[schemas.AuditEntry](ctx, tx, span.Budget, selectEntries, where, order, span.Limit)
}

// stretch is a part of the chain. To is not included.
type stretch struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// The order of seq is only roughly that of time, so no index gives a span of time in the order of seq.
// selectStretch finds the first and the last block of 2048 entries that has one of the span, by a
// look into the index for each block.
const selectStretch = `
	SELECT json_build_object('from', min(block) * 2048, 'to', (max(block) + 1) * 2048)
	FROM generate_series(0, (SELECT max(seq) / 2048 FROM audit_entries)) block
	WHERE (
		SELECT true FROM audit_entries
		WHERE seq IS NOT NULL AND seq / 2048 = block
			AND occurred_at >= coalesce($1::timestamptz, '-infinity') AND occurred_at < coalesce($2::timestamptz, 'infinity')
		ORDER BY occurred_at LIMIT 1)`
