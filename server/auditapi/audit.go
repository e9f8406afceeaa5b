package auditapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/audit"
)

func listAudit(ctx context.Context, r *api.Request) (none schemas.AuditEntryList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Filters("action", "decision", "actor_id", "resource_id", "since")
	filter := audit.Filter{
		Action: params.Text("action"), Decision: schemas.AuditDecision(params.Text("decision")),
		ActorID: params.ID("actor_id"), ResourceID: params.ID("resource_id"), Since: params.Time("since"),
	}
	if filter.Decision != "" && !filter.Decision.Valid() {
		params.Invalid("decision", "must be allow or deny")
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	if err := r.Store.Audit.CatchUp(ctx); err != nil {
		return none, err
	}
	return api.Rows(ctx, r, audit.List, filter, func(entry schemas.AuditEntry) int64 { return entry.Seq }).Page(r)
}

func verifyAudit(ctx context.Context, r *api.Request) (none schemas.AuditVerification, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return r.Store.Audit.Verify(ctx)
}
