package directoryapi

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
)

func createGrant(ctx context.Context, r *api.Request, in schemas.GrantCreate) (*schemas.Grant, error) {
	grant, q := draftGrant(r, in)
	if err := r.AuthorizeIf(q.Place != directory.Nowhere, q); err != nil {
		return nil, err
	}
	if err := checkGrant(r, grant); err != nil {
		return nil, err
	}
	*r.Authz.Details() = directory.GrantDetails(*grant, in.Reason)
	directory.CreateGrant(r.Change, *grant)
	if err := r.CheckInvariants(ctx); err != nil {
		return nil, err
	}
	r.AuditAs(api.KindGrant, grant.ID)
	return grant, nil
}

func previewGrant(_ context.Context, r *api.Request, in schemas.GrantCreate) (none schemas.GrantPreview, err error) {
	grant, q := draftGrant(r, in)
	if err := r.AuthorizeIf(q.Place != directory.Nowhere, directory.Question{Place: q.Place}); err != nil {
		return none, err
	}
	// A session can step up before it creates the grant, so that should not hide the real answer.
	q.Caller, q.Action = r.Caller, "grant.create"
	if r.Caller.Via == engine.ViaSession {
		q.Caller.StepUpAge = new(time.Duration)
	}
	if decision := r.Dir.Decide(q); !decision.Allowed {
		return schemas.GrantPreview{DenialReason: decision.Reason}, nil
	}
	err = checkGrant(r, grant)
	if problem, ok := api.AsProblem(err); ok && problem.Code == schemas.CodeConflict {
		return schemas.GrantPreview{DenialReason: problem.Reason}, nil
	}
	if err != nil {
		return none, err
	}
	return r.Dir.Preview(q.Grant), nil
}

func draftGrant(r *api.Request, in schemas.GrantCreate) (*schemas.Grant, directory.Question) {
	grant := &schemas.Grant{
		ID: schemas.NewID(), Subject: in.Subject, Target: in.Target, Level: in.Level, Capabilities: in.Capabilities,
		ExpiresAt: in.ExpiresAt, Reason: in.Reason, CreatedBy: r.Caller.ID, CreatedAt: r.Tx.Now,
	}
	r.AuditAs(string(in.Target.Kind), in.Target.ID)
	q := directory.GrantQuestion(grant)
	q.Place = r.Dir.PlaceOf(in.Target)
	return grant, q
}

func checkGrant(r *api.Request, grant *schemas.Grant) error {
	subject := grant.Subject
	if subject.Kind != schemas.SubjectGroup || r.Dir.Group(subject.ID) == nil {
		if err := mustBe(r, schemas.PrincipalKind(subject.Kind), "/subject/id", subject.ID); err != nil {
			return err
		}
	}
	return cmp.Or(r.CheckExpiry(grant.ExpiresAt), r.CheckReason(grant.Reason), checkNotArchived(r, grant.Target.ID))
}

func revokeGrant(ctx context.Context, r *api.Request, in schemas.ReasonBody) (*schemas.Grant, error) {
	grant, err := directory.FindGrant(ctx, r.Tx, r.ID())
	if err != nil {
		return nil, err
	}
	r.AuditAs(api.KindGrant, r.ID())
	if err := r.AuthorizeIf(grant != nil, directory.GrantQuestion(grant)); err != nil {
		return nil, err
	}
	*r.Authz.Details() = directory.GrantDetails(*grant, "")
	if err := r.CheckReason(in.Reason); err != nil {
		return nil, err
	}
	return grant, directory.RevokeGrant(ctx, r.Change, grant, in.Reason)
}

func listGrants(ctx context.Context, r *api.Request) (none schemas.GrantList, err error) {
	params := r.Filters("subject_id", "target_id", "on_instance", "include_revoked")
	filter := directory.GrantFilter{SubjectID: params.ID("subject_id"), OnInstance: params.Flag("on_instance"), Ended: params.Flag("include_revoked")}
	target := params.ID("target_id")
	if err := params.Err(); err != nil {
		return none, err
	}
	if !target.IsZero() {
		filter.TargetIDs = []schemas.ID{target}
	} else if reach := r.Dir.Reach(r.Caller.ID); !reach.Everywhere || r.Dir.Rules.BoundByGrants() && !r.Allows(directory.Question{}) {
		filter.TargetIDs = slices.Concat(reach.Spaces(), reach.Channels(), []schemas.ID{directory.Nowhere})
	}
	// Leaving out the places where the answer is no keeps their grants from being read at all.
	if r.Dir.Rules.BoundByGrants() {
		filter.TargetIDs = slices.DeleteFunc(filter.TargetIDs, func(place schemas.ID) bool { return !r.Allows(directory.Question{Place: place}) })
	}
	list := api.Rows(ctx, r, directory.ListGrants, filter, func(grant schemas.Grant) schemas.ID { return grant.ID })
	return list.PageAllowed(r, func(grant schemas.Grant) directory.Question { return directory.GrantQuestion(&grant) })
}
