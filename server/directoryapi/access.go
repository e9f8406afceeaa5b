package directoryapi

import (
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
)

// listAccess answers who holds something at a place, and through what.
func (p places[T]) listAccess(_ context.Context, r *api.Request) (none schemas.AccessList, err error) {
	place, err := r.AuthorizeAt(p.kind)
	if err != nil {
		return none, err
	}
	return api.ListOfIDs(r.Dir.Audience(place), func(principal schemas.ID) (schemas.Access, bool) { return r.Dir.Access(principal, place) }).Page(r)
}

// viewAs lists the spaces and channels that a person sees.
func viewAs(_ context.Context, r *api.Request) (none schemas.PlaceAccessList, err error) {
	if err := r.AuthorizeOn(schemas.PrincipalUser, r.ID()); err != nil {
		return none, err
	}
	person, reach := directory.ServerCheck(r.ID()), r.Dir.Reach(r.ID())
	candidates := schemas.SortIDs(slices.Concat(reach.Spaces(), slices.DeleteFunc(reach.Channels(), r.Dir.IsDM)))
	return api.ListOfIDs(candidates, func(id schemas.ID) (schemas.PlaceAccess, bool) {
		holding := directory.HoldingOf(r.Dir.Standing(person, id))
		item := schemas.PlaceAccess{ID: id, Kind: r.Dir.Target(id).Kind, Level: holding.Level, Capabilities: holding.Capabilities}
		if channel := r.Dir.Channel(id); channel != nil {
			item.Name, item.SpaceID = channel.Name, channel.SpaceID
		} else {
			item.Name = r.Dir.Space(id).Name
		}
		return item, r.Dir.Allows(directory.Question{Caller: person, Action: string(item.Kind) + ".read", Place: id})
	}).Page(r)
}
