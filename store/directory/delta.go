package directory

import (
	"cmp"
	"slices"
	"sync"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Delta is a change of the directory that is not committed yet.
type Delta struct {
	Before, After View
	Changed       map[Kind][]schemas.ID
}

// withGrant returns the change that creating grant would be.
func (v View) withGrant(grant *Grant) Delta {
	draft, after := v.Draft(), v
	draft.next.grants.set(grant.ID, grant)
	draft.indexGrant(nil, grant)
	after.Snapshot = draft.Snapshot()
	return Delta{Before: v, After: after, Changed: map[Kind][]schemas.ID{KindGrant: {grant.ID}}}
}

// violation returns the decision by which the change breaks an invariant that held before it.
// One that was broken already does not count, or nothing could be revoked to mend it.
func (d Delta) violation() (engine.Decision, bool) {
	if denial, found := d.newDenial(d.Before.checkOwnership(), d.After.checkOwnership()); found {
		return denial, true
	}
	builtinOnly := sync.OnceValue(func() bool { return !d.After.Rules.SiteDecides(engine.CheckAccess) })
	for place, people := range d.affected {
		if builtinOnly() && d.After.anyoneMayHoldAll(place) {
			continue
		}
		if people == nil {
			people = d.After.Audience(place)
		}
		for _, person := range people {
			if !d.After.Is(person, schemas.PrincipalUser) {
				continue
			}
			q := Question{Caller: ServerCheck(person), Action: engine.CheckAccess, Place: place}
			after := d.After.Decide(q)
			if after.Allowed {
				continue
			}
			if d.Before.Principal(person) == nil {
				return after, true
			}
			if denial, found := d.newDenial(d.Before.Decide(q), after); found {
				return denial, true
			}
		}
	}
	return engine.Decision{}, false
}

// newDenial returns the denial by the first rule that denies after the change and did not before it.
// So a rule that denies throughout does not hide the others.
func (d Delta) newDenial(before, after engine.Decision) (engine.Decision, bool) {
	if after.Allowed || before.Allowed {
		return after, !after.Allowed
	}
	for _, rule := range d.After.Rules.All() {
		if slices.Contains(after.PolicyIDs, rule.ID) && !slices.Contains(before.PolicyIDs, rule.ID) {
			if after.Err == nil {
				after.Reason, after.Outcome = rule.Reason, rule.Outcome
			}
			return after, true
		}
	}
	return engine.Decision{}, false
}

func (v View) checkOwnership() engine.Decision {
	facts := v.Facts(Question{Action: engine.CheckOwnership})
	for _, id := range v.owners {
		if v.Principal(id).Status == schemas.StatusActive {
			facts.ActiveOwners++
		}
	}
	return v.Rules.Decide(facts)
}

// anyoneMayHoldAll asks the built-in rules about a stranger who holds everything at place. If they
// accept that, they accept anyone, and the people there need not be asked about one by one.
func (v View) anyoneMayHoldAll(place schemas.ID) bool {
	facts := v.Facts(Question{Caller: ServerCheck(Nowhere), Action: engine.CheckAccess, Place: place})
	facts.Principal = &engine.Principal{Kind: string(schemas.PrincipalUser), ID: Nowhere, Active: true, Owner: true}
	return engine.Builtin().Decide(facts).Allowed
}

// affected yields the places that the change touches, each with the people whom it touches there,
// or nil for anyone.
func (d Delta) affected(yield func(place schemas.ID, people []schemas.ID) bool) {
	each := func(places, people []schemas.ID) bool {
		return !slices.ContainsFunc(places, func(place schemas.ID) bool { return !yield(place, people) })
	}
	for _, id := range d.Changed[KindGrant] {
		if grant := d.After.grants.get(id); grant != nil {
			if people := d.After.Grantees(grant.SubjectID); people != nil && !each(d.After.Below(grant.TargetID), people) {
				return
			}
		}
	}
	places, principals := d.Places(), slices.Clone(d.Changed[KindPrincipal])
	for _, id := range d.Changed[KindMembership] {
		principals = append(principals, d.membership(id).UserID)
	}
	for _, id := range schemas.SortIDs(principals) {
		if d.After.Is(id, schemas.PrincipalAgent) {
			places = append(places, d.After.OperatedBy(id)...)
		} else if !each(d.After.Reach(id).places(), []schemas.ID{id}) {
			return
		}
	}
	each(schemas.SortIDs(places), nil)
}

// accessChanges returns a notice for each principal whose own sources of rights changed.
func (d Delta) accessChanges() []schemas.AccessChangedPayload {
	var notices []schemas.AccessChangedPayload
	told := map[schemas.ID]bool{{}: true}
	tell := func(notice schemas.AccessChangedPayload, principals ...schemas.ID) {
		for _, notice.PrincipalID = range principals {
			if !told[notice.PrincipalID] {
				told[notice.PrincipalID] = true
				notice.PermissionVersion = d.After.Version.Permissions
				notices = append(notices, notice)
			}
		}
	}
	for _, id := range d.Changed[KindMembership] {
		m := d.membership(id)
		cause := d.cause("membership", d.After.memberships.get(id) != nil, m.ExpiresAt)
		tell(schemas.AccessChangedPayload{Cause: cause, GroupID: m.GroupID}, m.UserID)
	}
	for _, id := range d.Changed[KindGrant] {
		if grant := cmp.Or(d.After.grants.get(id), d.Before.grants.get(id)); grant != nil {
			cause := d.cause("grant", d.After.grants.get(id) != nil, grant.ExpiresAt)
			tell(schemas.AccessChangedPayload{Cause: cause, GrantID: id}, d.After.Grantees(grant.SubjectID)...)
		}
	}
	for _, id := range d.Changed[KindPrincipal] {
		switch old, now := d.Before.Principal(id), d.After.Principal(id); {
		case old == nil || now == nil:
		case old.OwnerSince != now.OwnerSince:
			tell(schemas.AccessChangedPayload{Cause: "ownership_changed"}, id)
		case old.Status != now.Status:
			tell(schemas.AccessChangedPayload{Cause: "status_changed"}, id)
		case !slices.Equal(old.Labels, now.Labels):
			tell(schemas.AccessChangedPayload{Cause: "labels_changed"}, id)
		}
	}
	for _, place := range d.Places() {
		if old, now := d.Before.OperatorOf(place), d.After.OperatorOf(place); old != now {
			tell(schemas.AccessChangedPayload{Cause: "operator_changed"}, old, now)
		}
	}
	return notices
}

func (d Delta) cause(source string, exists bool, expiresAt schemas.Time) string {
	switch {
	case exists:
		return source + "_added"
	case expiresAt.Reached(d.After.Now):
		return source + "_expired"
	}
	return source + "_removed"
}

// Places returns the spaces and channels that changed, with the channels of those spaces.
func (d Delta) Places() []schemas.ID {
	return d.After.Below(slices.Concat(d.Changed[KindSpace], d.Changed[KindChannel])...)
}

func (d Delta) membership(id schemas.ID) *schemas.Membership {
	return cmp.Or(d.After.memberships.get(id), d.Before.memberships.get(id), &schemas.Membership{})
}

// Principals returns those who changed, or whose sources of rights did.
func (d Delta) Principals() []schemas.ID {
	principals := slices.Clone(d.Changed[KindPrincipal])
	for _, notice := range d.accessChanges() {
		principals = append(principals, notice.PrincipalID)
	}
	return principals
}

// HasNewSettings reports whether place is a channel that existed before, and has a new settings_version.
func (d Delta) HasNewSettings(place schemas.ID) bool {
	old := d.Before.Channel(place)
	return old != nil && old.SettingsVersion != d.After.Channel(place).SettingsVersion
}
