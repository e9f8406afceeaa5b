package callsapi

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/calls"
	"example.com/assent/store/directory"
)

func listRememberedApprovals(ctx context.Context, r *api.Request) (none schemas.RememberedApprovalList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return api.List[schemas.ID, schemas.RememberedApproval, schemas.RememberedApproval]{
		Fetch: func(span store.Span[schemas.ID]) ([]schemas.RememberedApproval, error) {
			return calls.ListRemembered(ctx, r.Tx, r.Dir, r.Caller, span)
		},
		Key:  func(approval schemas.RememberedApproval) schemas.ID { return approval.ID },
		Show: api.AsIs[schemas.RememberedApproval],
	}.PageAllowed(r, func(approval schemas.RememberedApproval) directory.Question {
		return calls.SubjectOf(approval).Question(r.Dir, r.Caller, "remembered_approval.read")
	})
}

func revokeRememberedApproval(ctx context.Context, r *api.Request) (none api.Nothing, err error) {
	approval, err := calls.FindRemembered(ctx, r.Tx, r.ID())
	if err != nil {
		return none, err
	}
	r.AuditAs("remembered_approval", r.ID())
	if approval == nil {
		return none, r.AuthorizeIf(false, directory.Question{})
	}
	if err := r.Authorize(calls.SubjectOf(*approval).Question(r.Dir, r.Caller, r.Op.Action)); err != nil {
		return none, err
	}
	*r.Authz.Details() = schemas.AuditDetails{
		CallID: approval.CallID, Tool: approval.Tool, Choice: string(approval.Choice),
		UserID: approval.RequesterID, AgentID: approval.AgentID, ChannelID: approval.ChannelID,
	}
	calls.Forget(r.Tx, approval.ID)
	return none, nil
}
