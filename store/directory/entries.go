package directory

import (
	"slices"

	"example.com/assent/schemas"
)

// Entry returns what a principal, a group, a space or a channel in a space is called.
func (snap *Snapshot) Entry(id schemas.ID) (_ schemas.DirectoryEntry, found bool) {
	if p := snap.Principal(id); p != nil {
		return schemas.DirectoryEntry{
			Kind: schemas.EntryKind(p.Kind), ID: id, Name: p.DisplayName, Handle: p.Handle, Inactive: p.Status != schemas.StatusActive,
		}, true
	}
	if group := snap.Group(id); group != nil {
		return schemas.DirectoryEntry{Kind: schemas.EntryGroup, ID: id, Name: group.Name}, true
	}
	if space := snap.Space(id); space != nil {
		return schemas.DirectoryEntry{Kind: schemas.EntrySpace, ID: id, Name: space.Name, Inactive: snap.Archived(id)}, true
	}
	if channel := snap.Channel(id); channel != nil && !channel.SpaceID.IsZero() {
		return schemas.DirectoryEntry{Kind: schemas.EntryChannel, ID: id, Name: channel.Name, SpaceID: channel.SpaceID, Inactive: snap.Archived(id)}, true
	}
	return schemas.DirectoryEntry{}, false
}

// Subjects returns every principal and group, in no order.
func (snap *Snapshot) Subjects() (ids []schemas.ID) {
	for id := range snap.subjects.all() {
		ids = append(ids, id)
	}
	return ids
}

// GrantSubjects returns the subjects of the valid grants on a channel, on its space and on the instance.
func (v View) GrantSubjects(channel *Channel) (ids []schemas.ID) {
	if channel.SpaceID.IsZero() {
		return nil
	}
	for _, grant := range slices.Concat(v.grantsOn.get(channel.ID), v.grantsOn.get(channel.SpaceID), v.grantsOn.get(Instance)) {
		if !grant.ExpiresAt.Reached(v.Now) {
			ids = append(ids, grant.SubjectID)
		}
	}
	return ids
}
