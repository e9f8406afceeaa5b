package setup

import (
	"cmp"
	"context"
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
func Read(ctx context.Context, api *client.Client) (_ *State, err error) {
	s := &State{members: map[schemas.ID][]schemas.Membership{}, channels: map[schemas.ID][]schemas.Channel{}}
	// Groups come first because only owners may list them. The other lists would just be shorter.
	if s.groups, err = client.Collect(ctx, api.ListGroups); err != nil {
		return nil, err
	}
	var failed [5]error
	s.users, failed[0] = client.Collect(ctx, api.ListUsers)
	s.agents, failed[1] = client.Collect(ctx, api.ListAgents)
	s.apps, failed[2] = client.Collect(ctx, api.ListApps)
	s.grants, failed[3] = client.Collect(ctx, api.ListGrants)
	s.spaces, failed[4] = client.Collect(ctx, api.ListSpaces)
	if err := cmp.Or(failed[:]...); err != nil {
		return nil, err
	}
	s.spaces = slices.DeleteFunc(s.spaces, func(s schemas.Space) bool { return !s.ArchivedAt.IsZero() })
	for _, space := range s.spaces {
		channels, err := client.CollectIn(ctx, api.ListChannels, space.ID)
		if err != nil {
			return nil, err
		}
		s.channels[space.ID] = slices.DeleteFunc(channels, func(c schemas.Channel) bool { return !c.ArchivedAt.IsZero() })
	}
	for _, group := range s.groups {
		if s.members[group.ID], err = client.CollectIn(ctx, api.ListGroupMembers, group.ID); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// names says how a file writes each object. A place that shares its name with a sibling goes by its ID.
type names struct {
	of map[schemas.ID]string
	// key is the last part of a place's name.
	key  map[schemas.ID]string
	kind map[schemas.ID]string
}

func (s *State) names() names {
	n := names{of: map[schemas.ID]string{{}: instance}, key: map[schemas.ID]string{}, kind: map[schemas.ID]string{{}: "instance"}}
	for _, user := range s.users {
		n.of[user.ID], n.kind[user.ID] = user.Handle, "user"
	}
	for _, agent := range s.agents {
		n.of[agent.ID], n.kind[agent.ID] = agent.Handle, "agent"
	}
	for _, app := range s.apps {
		n.of[app.ID], n.kind[app.ID] = app.Handle, "app"
	}
	for _, group := range s.groups {
		n.of[group.ID], n.kind[group.ID] = groupPrefix+group.Name, "group"
	}
	nameSiblings(n, "space", "", s.spaces, func(s schemas.Space) (schemas.ID, string) { return s.ID, s.Name })
	for space, channels := range s.channels {
		nameSiblings(n, "channel", n.of[space]+"/", channels, func(c schemas.Channel) (schemas.ID, string) { return c.ID, c.Name })
	}
	return n
}

func nameSiblings[T any](n names, kind, prefix string, siblings []T, identify func(T) (schemas.ID, string)) {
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
		n.key[id], n.of[id], n.kind[id] = name, prefix+name, kind
	}
}

// index returns objects by the folded name that key gives them.
func index[T any](objects []T, key func(T) string) map[string]T {
	byName := make(map[string]T, len(objects))
	for _, object := range objects {
		byName[fold(key(object))] = object
	}
	return byName
}
