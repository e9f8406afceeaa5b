// Package shadow has a second set of rules decide every request as well, and counts where it differs.
// Nothing of it is enforced, and no request waits for it.
package shadow

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// Report is what a shadow has counted, on all nodes together.
type Report struct {
	Digest    string       `json:"digest"`
	StartedAt schemas.Time `json:"started_at"`
	// Counts has the most frequent result first.
	Counts []Count `json:"counts"`
}

// Count is how often one result came about.
type Count struct {
	Result   `json:",inline"`
	Count    int64     `json:"count"`
	Examples []Example `json:"examples,omitempty"` // the latest first
}

// Result is what came of comparing one decision.
type Result struct {
	Kind     Kind    `json:"kind"`
	Action   string  `json:"action,omitzero"`
	Enforced Verdict `json:"enforced,omitzero"`
	Shadow   Verdict `json:"shadow,omitzero"`
}

// Kind sorts the results.
type Kind string

// The values of [Kind].
const (
	Same      Kind = "same"
	Different Kind = "different"
	Unknown   Kind = "unknown" // a tool call for which the shadow needs a total that was not kept
	Skipped   Kind = "skipped" // by a node that could not keep up
)

// Verdict is the part of a decision that a caller notices, with the forbid that gives its reason.
type Verdict struct {
	State   string         `json:"state"` // allowed, waiting or denied
	Reason  string         `json:"reason,omitzero"`
	Outcome engine.Outcome `json:"outcome,omitzero"`
	Rule    string         `json:"rule,omitzero"`
}

// Example is one decision. It has no place for arguments, properties or text.
type Example struct {
	Time          schemas.Time `json:"time"`
	CorrelationID string       `json:"correlation_id"`
	authz.Parties `json:",inline"`
}

// Start makes rules the shadow, in place of any other, and counts from zero.
func Start(c *directory.Change, rules *engine.Rules) {
	folder := new(rules.Folder())
	if rules == engine.Builtin() {
		folder = nil
	}
	c.Tx.Exec(`DELETE FROM shadows`)
	c.Tx.Exec(`INSERT INTO shadows VALUES ($1, $2, $3, $4)`, schemas.NewID(), store.JSON(folder), rules.Digest(), c.Tx.Now)
	c.Audit("policy.shadow.start", instance, schemas.AuditDetails{})
}

var instance = schemas.AuditResource{Kind: "instance"}

// End ends the shadow, if there is one, and drops its counts.
func End(c *directory.Change) {
	if !c.Dir.Version.Shadow.IsZero() {
		c.Tx.Exec(`DELETE FROM shadows`)
		c.Audit("policy.shadow.end", instance, schemas.AuditDetails{})
	}
}

// FollowDirectory ends the shadow once its rules are in force. Under any other new rules it counts from
// zero, since the old counts say nothing about those.
func FollowDirectory(ctx context.Context, c *directory.Change, delta directory.Delta) error {
	digest := delta.After.Rules.Digest()
	if c.Dir.Version.Shadow.IsZero() || delta.Before.Rules.Digest() == digest {
		return nil
	}
	promoted, err := store.One[bool](ctx, c.Tx, `SELECT to_json(digest = $1) FROM shadows`, digest)
	if promoted {
		End(c)
		return nil
	}
	c.Tx.Exec(`DELETE FROM shadow_counts`)
	c.Tx.Exec(`UPDATE shadows SET id = $1, started_at = $2`, schemas.NewID(), c.Tx.Now)
	return err
}

// Read returns nil if there is no shadow.
func Read(ctx context.Context, tx *store.Tx) (*Report, error) {
	return store.One[*Report](ctx, tx, `
		SELECT json_build_object('digest', digest, 'started_at', started_at, 'counts', array(
			SELECT result || jsonb_build_object('count', count, 'examples', examples)
			FROM shadow_counts WHERE shadow_id = s.id ORDER BY count DESC, result))
		FROM shadows s`)
}
