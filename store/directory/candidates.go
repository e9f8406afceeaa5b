package directory

import (
	"slices"

	"example.com/assent/schemas"
)

// The functions here only choose what is worth asking about, so that a list costs what its result
// costs. The engine still decides each candidate, and where the rules in force could allow more
// than grants do, everything is a candidate. Results are in the order of their IDs.

// Reach is the places where a principal might hold something.
type Reach struct {
	snapshot *Snapshot
	// Everywhere means every space and every channel in one.
	Everywhere bool
	everyDM    bool
	roots      []schemas.ID
}

// Reach returns the places where a principal might hold something.
func (v View) Reach(principal schemas.ID) Reach {
	if !v.Rules.BoundByGrants() {
		return Reach{snapshot: v.Snapshot, Everywhere: true, everyDM: true}
	}
	reach := Reach{snapshot: v.Snapshot, roots: slices.Clone(v.attachedTo.get(principal))}
	for grant := range v.grantsOf(principal, v.Now, nil) {
		reach.roots = append(reach.roots, grant.TargetID)
	}
	// This reads grants and not the standing at the instance, as a site may forbid there what it allows below.
	reach.Everywhere = slices.Contains(reach.roots, Instance) || slices.Contains(v.owners, principal)
	return reach
}

// covers reports whether a channel in a space is within reach.
func (r Reach) covers(channel *Channel) bool {
	return r.Everywhere || slices.Contains(r.roots, channel.ID) || slices.Contains(r.roots, channel.SpaceID)
}

// Channels returns the channels within reach, DMs included.
func (r Reach) Channels() []schemas.ID {
	return slices.DeleteFunc(r.places(), func(id schemas.ID) bool { return r.snapshot.Channel(id) == nil })
}

// Spaces returns the spaces that are within reach or have a channel that is.
func (r Reach) Spaces() []schemas.ID {
	var spaces []schemas.ID
	if r.Everywhere {
		for id := range r.snapshot.spaces.all() {
			spaces = append(spaces, id)
		}
	}
	for _, id := range r.roots {
		if channel := r.snapshot.Channel(id); channel != nil {
			id = channel.SpaceID
		}
		if r.snapshot.Space(id) != nil {
			spaces = append(spaces, id)
		}
	}
	return schemas.SortIDs(spaces)
}

// DMs returns the DMs within reach.
func (r Reach) DMs() []schemas.ID {
	candidates := slices.Clone(r.roots)
	if r.everyDM {
		for id := range r.snapshot.channels.all() {
			candidates = append(candidates, id)
		}
	}
	return schemas.SortIDs(slices.DeleteFunc(candidates, func(id schemas.ID) bool { return !r.snapshot.IsDM(id) }))
}

func (r Reach) places() []schemas.ID {
	if r.Everywhere {
		return r.snapshot.Below(append(r.DMs(), Instance)...)
	}
	return r.snapshot.Below(r.roots...)
}

// IsDM reports whether place is a DM.
func (snap *Snapshot) IsDM(place schemas.ID) bool {
	channel := snap.Channel(place)
	return channel != nil && channel.Kind == schemas.ChannelDM
}

// ChannelsIn returns the channels of a space that are within a principal's reach.
func (v View) ChannelsIn(space, principal schemas.ID) []schemas.ID {
	reach := v.Reach(principal)
	if reach.Everywhere || slices.Contains(reach.roots, space) {
		return schemas.SortIDs(slices.Clone(v.channelsIn.get(space)))
	}
	return schemas.SortIDs(slices.DeleteFunc(reach.roots, func(id schemas.ID) bool {
		channel := v.Channel(id)
		return channel == nil || channel.SpaceID != space
	}))
}

// Below returns the spaces and channels that are among places or under one of them.
func (snap *Snapshot) Below(places ...schemas.ID) []schemas.ID {
	var below []schemas.ID
	for _, place := range schemas.SortIDs(slices.Clone(places)) {
		if place != Instance {
			below = append(append(below, place), snap.channelsIn.get(place)...)
			continue
		}
		for space := range snap.spaces.all() {
			below = append(append(below, space), snap.channelsIn.get(space)...)
		}
	}
	return schemas.SortIDs(below)
}

// OperatedBy returns the spaces and channels that an agent operates.
func (snap *Snapshot) OperatedBy(agent schemas.ID) []schemas.ID {
	return slices.DeleteFunc(snap.Below(snap.attachedTo.get(agent)...), func(place schemas.ID) bool { return snap.OperatorOf(place) != agent })
}

// Audience returns the principals who might hold something at a place.
func (v View) Audience(place schemas.ID) []schemas.ID {
	if !v.Rules.BoundByGrants() {
		return v.Everyone()
	}
	audience := slices.Clone(v.owners)
	targets := []schemas.ID{Instance, place}
	if channel := v.Channel(place); channel != nil {
		audience = append(audience, channel.ParticipantIDs...)
		targets = append(targets, channel.SpaceID)
	}
	if operator := v.OperatorOf(place); !operator.IsZero() {
		audience = append(audience, operator)
	}
	for _, target := range schemas.SortIDs(targets) {
		for _, grant := range v.grantsOn.get(target) {
			audience = append(audience, v.Grantees(grant.SubjectID)...)
		}
	}
	return schemas.SortIDs(audience)
}

// Grantees returns the present members of a group, or the subject itself if it is a principal.
func (v View) Grantees(subject schemas.ID) []schemas.ID {
	if v.Principal(subject) != nil {
		return []schemas.ID{subject}
	}
	var members []schemas.ID
	for _, membership := range v.members.get(subject) {
		if !membership.ExpiresAt.Reached(v.Now) {
			members = append(members, membership.UserID)
		}
	}
	return schemas.SortIDs(members)
}

// Everyone returns every principal.
func (snap *Snapshot) Everyone() []schemas.ID {
	var everyone []schemas.ID
	for id, s := range snap.subjects.all() {
		if s.principal != nil {
			everyone = append(everyone, id)
		}
	}
	return schemas.SortIDs(everyone)
}
