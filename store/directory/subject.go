package directory

import (
	"iter"
	"slices"

	"example.com/assent/schemas"
)

// subject is a principal or a group, with its memberships and grants. A decision spends most of its
// time waiting for memory, so one lookup finds all of these.
type subject struct {
	principal *Principal
	group     *schemas.Group
	joined    []joined
	grants    []grantAt
}

// joined is what a decision reads of a membership.
type joined struct {
	group     schemas.ID
	expiresAt schemas.Time
}

// grantAt is a grant beside the tail of its target, so that passing over it touches little memory.
type grantAt struct {
	tail  tail
	grant *Grant
}

func (s subject) clipped() subject {
	s.joined, s.grants = slices.Clip(s.joined), slices.Clip(s.grants)
	return s
}

// editSubject does not depend on the order in which a subject, its memberships and its grants come and go.
func (d *Draft) editSubject(id schemas.ID, edit func(*subject)) {
	shard := d.next.subjects.ownLists(id, subject.clipped)
	s := shard[id]
	edit(&s)
	if shard[id] = s; s.principal == nil && s.group == nil && len(s.joined)+len(s.grants) == 0 {
		delete(shard, id)
	}
}

// grantsOf yields the grants to a principal and to their groups that are valid at now, each with the membership
// that it comes through, if any. If on is set, it yields only the grants on that path.
func (snap *Snapshot) grantsOf(id schemas.ID, now schemas.Time, on *path) iter.Seq2[*Grant, *joined] {
	return func(yield func(*Grant, *joined) bool) {
		each := func(grants []grantAt, through *joined) bool {
			for _, at := range grants {
				if on != nil && (!on.mayHave(at.tail) || !on.has(at.grant.TargetID)) {
					continue
				}
				if !at.grant.ExpiresAt.Reached(now) && !yield(at.grant, through) {
					return false
				}
			}
			return true
		}
		s := snap.subjects.get(id)
		if !each(s.grants, nil) {
			return
		}
		for i := range s.joined {
			if j := &s.joined[i]; !j.expiresAt.Reached(now) && !each(snap.subjects.get(j.group).grants, j) {
				return
			}
		}
	}
}
