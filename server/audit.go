package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
)

func listAudit(c *call) (none schemas.AuditEntryList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	params := c.filters("action", "decision", "actor_id", "resource_id", "since")
	filter := store.AuditFilter{
		Action: params.text("action"), Decision: schemas.AuditDecision(params.text("decision")),
		ActorID: params.id("actor_id"), ResourceID: params.id("resource_id"), Since: params.time("since"),
	}
	if filter.Decision != "" && !filter.Decision.Valid() {
		params.invalid("decision", "must be allow or deny")
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	if err := c.server.store.CatchUpAudit(c.ctx); err != nil {
		return none, err
	}
	return listing[int64, schemas.AuditEntry, schemas.AuditEntry]{
		fetch: func(span store.Span[int64]) ([]schemas.AuditEntry, error) { return c.AuditEntries(filter, span) },
		key:   func(entry schemas.AuditEntry) int64 { return entry.Seq },
		show:  asIs[schemas.AuditEntry],
	}.page(c)
}

func verifyAudit(c *call) (none schemas.AuditVerification, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	return c.server.store.VerifyAudit(c.ctx)
}
