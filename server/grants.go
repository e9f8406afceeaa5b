package server

import (
	"errors"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func createGrant(c *call, in schemas.GrantCreate) (*schemas.Grant, error) {
	grant, q := c.draftGrant(in)
	if err := c.authorizeIf(q.Place != world.Nowhere, q); err != nil {
		return nil, err
	}
	if err := c.checkGrant(grant); err != nil {
		return nil, err
	}
	*c.Details() = store.GrantDetails(*grant, in.Reason)
	if err := c.CreateGrant(*grant); err != nil {
		return nil, err
	}
	c.concerns(kindGrant, grant.ID)
	return grant, nil
}

func previewGrant(c *call, in schemas.GrantCreate) (none schemas.GrantPreview, err error) {
	grant, q := c.draftGrant(in)
	if err := c.authorizeIf(q.Place != world.Nowhere, world.Question{Place: q.Place}); err != nil {
		return none, err
	}
	// A session can step up before it creates the grant, so that should not hide the real answer.
	q.Caller, q.Action = c.caller, "grant.create"
	if c.caller.Via == engine.ViaSession {
		q.Caller.StepUpAge = new(time.Duration)
	}
	if decision := c.Decide(q); !decision.Allowed {
		return schemas.GrantPreview{DenialReason: decision.Reason}, nil
	}
	err = c.checkGrant(grant)
	if problem, ok := errors.AsType[*schemas.Problem](err); ok && problem.Code == schemas.CodeConflict {
		return schemas.GrantPreview{DenialReason: problem.Reason}, nil
	}
	if err != nil {
		return none, err
	}
	return c.Preview(q.Grant), nil
}

func (c *call) draftGrant(in schemas.GrantCreate) (*schemas.Grant, world.Question) {
	grant := &schemas.Grant{
		ID: schemas.NewID(), Subject: in.Subject, Target: in.Target, Level: in.Level, Capabilities: in.Capabilities,
		ExpiresAt: in.ExpiresAt, Reason: in.Reason, CreatedBy: c.caller.ID, CreatedAt: c.Now,
	}
	c.concerns(string(in.Target.Kind), in.Target.ID)
	q := grantQuestion(grant)
	q.Place = c.PlaceOf(in.Target)
	return grant, q
}

// grantQuestion asks about a grant, which may be nil.
func grantQuestion(grant *schemas.Grant) world.Question {
	if grant == nil {
		return world.Question{Place: world.Nowhere}
	}
	return world.Question{Place: grant.Target.ID, About: grant.Subject.ID, Grant: world.GrantOf(*grant)}
}

func (c *call) checkGrant(grant *schemas.Grant) error {
	subject := grant.Subject
	if subject.Kind != schemas.SubjectGroup || c.Group(subject.ID) == nil {
		if err := c.mustBe(schemas.PrincipalKind(subject.Kind), "/subject/id", subject.ID); err != nil {
			return err
		}
	}
	if err := c.inFuture(grant.ExpiresAt); err != nil {
		return err
	}
	if err := c.because(grant.Reason); err != nil {
		return err
	}
	return c.unarchived(grant.Target.ID)
}

func revokeGrant(c *call, in schemas.ReasonBody) (*schemas.Grant, error) {
	grant, err := c.Grant(c.id())
	if err != nil {
		return nil, err
	}
	c.concerns(kindGrant, c.id())
	if err := c.authorizeIf(grant != nil, grantQuestion(grant)); err != nil {
		return nil, err
	}
	*c.Details() = store.GrantDetails(*grant, "")
	if err := c.because(in.Reason); err != nil {
		return nil, err
	}
	return grant, c.RevokeGrant(grant, in.Reason)
}

func listGrants(c *call) (none schemas.GrantList, err error) {
	params := c.filters("subject_id", "target_id", "include_revoked")
	filter := store.GrantFilter{SubjectID: params.id("subject_id"), Ended: params.flag("include_revoked")}
	target := params.id("target_id")
	if err := params.Err(); err != nil {
		return none, err
	}
	c.Filters()
	if !target.IsZero() {
		filter.TargetIDs = []schemas.ID{target}
	} else if reach := c.Reach(c.caller.ID); !reach.Everywhere || c.Rules.BoundByGrants() && !c.allows(world.Question{}) {
		filter.TargetIDs = slices.Concat(reach.Spaces(), reach.Channels(), []schemas.ID{world.Nowhere})
	}
	// Leaving out the places where the answer is no keeps their grants from being read at all.
	if c.Rules.BoundByGrants() {
		filter.TargetIDs = slices.DeleteFunc(filter.TargetIDs, func(place schemas.ID) bool { return !c.allows(world.Question{Place: place}) })
	}
	return listing[schemas.ID, schemas.Grant, schemas.Grant]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.Grant, error) { return c.Grants(filter, span) },
		key:   func(grant schemas.Grant) schemas.ID { return grant.ID },
		show:  func(grant schemas.Grant) (schemas.Grant, bool) { return grant, c.allows(grantQuestion(&grant)) },
	}.page(c)
}
