package setup

import (
	"context"
	"iter"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// State is what an instance has, without archived places and ended grants.
type State struct {
	users    []schemas.User
	groups   []schemas.Group
	members  map[schemas.ID][]schemas.Membership // by group
	agents   []schemas.Agent
	apps     []schemas.App
	spaces   []schemas.Space
	channels map[schemas.ID][]schemas.Channel // by space
	grants   []schemas.Grant
}

// Read fetches the state. It needs an owner's session.
func Read(ctx context.Context, api *client.Client) (*State, error) {
	var err error
	api = api.With(client.Query("limit", "1000"))
	s := &State{members: map[schemas.ID][]schemas.Membership{}, channels: map[schemas.ID][]schemas.Channel{}}
	// Groups come first because only owners may list them. The other lists would just be shorter.
	s.groups = collect(&err, client.All(ctx, api.ListGroups))
	s.users = collect(&err, client.All(ctx, api.ListUsers))
	s.agents = collect(&err, client.All(ctx, api.ListAgents))
	s.apps = collect(&err, client.All(ctx, api.ListApps))
	s.grants = collect(&err, client.All(ctx, api.ListGrants))
	s.spaces = slices.DeleteFunc(collect(&err, client.All(ctx, api.ListSpaces)), func(s schemas.Space) bool { return !s.ArchivedAt.IsZero() })
	for _, space := range s.spaces {
		channels := collect(&err, client.AllIn(ctx, api.ListChannels, space.ID))
		s.channels[space.ID] = slices.DeleteFunc(channels, func(c schemas.Channel) bool { return !c.ArchivedAt.IsZero() })
	}
	for _, group := range s.groups {
		s.members[group.ID] = collect(&err, client.AllIn(ctx, api.ListGroupMembers, group.ID))
	}
	return s, err
}

// collect reads a list, unless an earlier one has failed.
func collect[T any](failure *error, list iter.Seq2[T, error]) (items []T) {
	if *failure != nil {
		return nil
	}
	for item, err := range list {
		if *failure = err; err == nil {
			items = append(items, item)
		}
	}
	return items
}

// names says how a file writes each thing. A place that shares its name with a sibling goes by its ID.
type names struct {
	of map[schemas.ID]string
	// key is the last part of a place's name.
	key map[schemas.ID]string
}

func (s *State) names() names {
	n := names{of: map[schemas.ID]string{{}: instance}, key: map[schemas.ID]string{}}
	for _, user := range s.users {
		n.of[user.ID] = user.Handle
	}
	for _, agent := range s.agents {
		n.of[agent.ID] = agent.Handle
	}
	for _, app := range s.apps {
		n.of[app.ID] = app.Handle
	}
	for _, group := range s.groups {
		n.of[group.ID] = groupPrefix + group.Name
	}
	nameSiblings(n, "", s.spaces, func(s schemas.Space) (schemas.ID, string) { return s.ID, s.Name })
	for space, channels := range s.channels {
		nameSiblings(n, n.of[space]+"/", channels, func(c schemas.Channel) (schemas.ID, string) { return c.ID, c.Name })
	}
	return n
}

func nameSiblings[T any](n names, prefix string, siblings []T, identify func(T) (schemas.ID, string)) {
	count := map[string]int{}
	for _, place := range siblings {
		_, name := identify(place)
		count[fold(name)]++
	}
	for _, place := range siblings {
		id, name := identify(place)
		if count[fold(name)] > 1 {
			name = id.String()
		}
		n.key[id], n.of[id] = name, prefix+name
	}
}

// index returns things by the folded name that key gives them.
func index[T any](things []T, key func(T) string) map[string]T {
	byName := make(map[string]T, len(things))
	for _, thing := range things {
		byName[fold(key(thing))] = thing
	}
	return byName
}
