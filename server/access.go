package server

import (
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// listAccess answers who holds something at a place, and through what.
func (p places[T]) listAccess(c *call) (none schemas.AccessList, err error) {
	place, err := p.authorize(c)
	if err != nil {
		return none, err
	}
	return amongIDs(c.Audience(place), func(principal schemas.ID) (schemas.Access, bool) { return c.Access(principal, place) }).page(c)
}

// viewAs lists the spaces and channels that a person sees.
func viewAs(c *call) (none schemas.PlaceAccessList, err error) {
	if err := c.authorizeOn(schemas.PrincipalUser, c.id()); err != nil {
		return none, err
	}
	person, reach := world.ServerCheck(c.id()), c.Reach(c.id())
	candidates := schemas.SortIDs(slices.Concat(reach.Spaces(), slices.DeleteFunc(reach.Channels(), c.IsDM)))
	return amongIDs(candidates, func(id schemas.ID) (schemas.PlaceAccess, bool) {
		holding := world.HoldingOf(c.Standing(person, id))
		item := schemas.PlaceAccess{ID: id, Kind: c.Target(id).Kind, Level: holding.Level, Capabilities: holding.Capabilities}
		if channel := c.Channel(id); channel != nil {
			item.Name, item.SpaceID = channel.Name, channel.SpaceID
		} else {
			item.Name = c.Space(id).Name
		}
		return item, c.Allows(world.Question{Caller: person, Action: string(item.Kind) + ".read", Place: id})
	}).page(c)
}
