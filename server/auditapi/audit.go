// Package auditapi serves the audit log.
package auditapi

import (
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/audit"
	"example.com/assent/store/directory"
)

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"listAudit":   api.Polling(api.Bare(listAudit)),
		"getRuleSet":  api.Bare(getRuleSet),
		"verifyAudit": api.Bare(verifyAudit),
	}
}

// maxForwardLimit lets an export go at full speed within the rate limit.
const maxForwardLimit = 10_000

func listAudit(ctx context.Context, r *api.Request) (page schemas.AuditEntryList, err error) {
	authorize, waited := r.Authz.Authorize, r.Poll.Wait != 0
	if waited {
		authorize = r.Authz.Reauthorize
	}
	if err := authorize(r.Question(directory.Question{})); err != nil {
		return page, err
	}
	params := r.Filters("action", "decision", "actor_id", "resource_id", "since", "until", "channel_id", "run_id", "card_id", "call_id", "after", "wait")
	filter, cursor := readFilter(params), params.Get("cursor")
	after, limit, wait := params.Number("after", 0, 0), params.Limit(), params.Wait(r.Settings.HTTP.MaxWait)
	list := r.Op.Path
	if filter.Forward {
		list, limit = list+" forward", int(min(params.Number("limit", 1, int64(limit)), maxForwardLimit))
	} else if wait > 0 {
		params.Invalid("wait", "needs after")
	}
	if err := params.Err(); err != nil {
		return page, err
	}
	news := r.Store.DB.Watch(audit.Chained)
	if !waited {
		if err := r.Store.Audit.CatchUp(ctx); err != nil {
			return page, err
		}
	}
	page, err = api.List[int64, schemas.AuditEntry, schemas.AuditEntry]{
		Fetch: func(span store.Span[int64]) ([]schemas.AuditEntry, error) {
			span.After = max(span.After, after)
			return audit.List(ctx, r.Tx, filter, span)
		},
		Key: func(entry schemas.AuditEntry) int64 { return entry.Seq },
		Show: func(entry schemas.AuditEntry) (schemas.AuditEntry, bool) {
			if actor := r.Dir.Principal(entry.ActorID); actor != nil {
				entry.ActorHandle = actor.Handle
			}
			return entry, true
		},
	}.PageAt(r, list, cursor, limit)
	// Every read makes an entry. If those ended a wait, readers would keep each other busy for ever.
	isNews := func(e schemas.AuditEntry) bool { return e.Action != r.Op.Action || e.Decision != schemas.DecisionAllow }
	if page.NextCursor == "" && !slices.ContainsFunc(page.Items, isNews) {
		r.Poll = api.Poll{News: news, Wait: wait}
	}
	return page, err
}

func readFilter(params *api.Params) audit.Filter {
	filter := audit.Filter{
		Action: params.Text("action"), Decision: schemas.AuditDecision(params.Text("decision")),
		ActorID: params.ID("actor_id"), ResourceID: params.ID("resource_id"), Since: params.Time("since"), Until: params.Time("until"),
		ChannelID: params.ID("channel_id"), RunID: params.ID("run_id"), CardID: params.ID("card_id"), CallID: params.ID("call_id"),
		Forward: params.Get("after") != "",
	}
	if filter.Decision != "" && !filter.Decision.Valid() {
		params.Invalid("decision", "must be allow or deny")
	}
	return filter
}

func getRuleSet(ctx context.Context, r *api.Request) (*schemas.RuleSet, error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return nil, err
	}
	params := r.Params()
	digest := params.Text("digest")
	if digest == "" {
		params.Invalid("digest", "must be an entry's policy_digest")
	}
	if err := params.Err(); err != nil {
		return nil, err
	}
	rules, err := directory.FindRuleSet(ctx, r.Tx, digest)
	if err == nil && rules == nil {
		err = api.NotFound()
	}
	return rules, err
}

func verifyAudit(ctx context.Context, r *api.Request) (none schemas.AuditVerification, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return r.Store.Audit.Verify(ctx)
}
