package cli

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var largePages = client.Query("limit", "1000")

// find returns the ID of the principal with that handle or ID, or the zero ID.
type find func(ctx context.Context, handle string) (schemas.ID, error)

// resolve returns the ID of a handle among some kinds of principals, which noun names.
func resolve(ctx context.Context, handle, noun string, kinds ...find) (schemas.ID, error) {
	handle = strings.TrimPrefix(strings.TrimSpace(handle), "@")
	if id, err := schemas.ParseID(handle); err == nil {
		return id, nil
	}
	for _, kind := range kinds {
		// An agent or an app may not list people, and still name one of its own kind.
		if id, err := kind(ctx, handle); !id.IsZero() || err != nil && !schemas.IsProblem(err, schemas.CodeForbidden, schemas.CodeScopeMissing) {
			return id, err
		}
	}
	return schemas.ID{}, fmt.Errorf("no %s that you can see has the handle %q", noun, handle)
}

func among[T any](list iter.Seq2[T, error], handle string, identify func(T) (schemas.ID, string)) (schemas.ID, error) {
	for principal, err := range list {
		if id, has := identify(principal); err != nil || strings.EqualFold(has, handle) {
			return id, err
		}
	}
	return schemas.ID{}, nil
}

func (s *Session) findPerson(ctx context.Context, handle string) (schemas.ID, error) {
	return among(client.All(ctx, s.api.ListUsers, client.Query("handle", handle)), handle, func(u schemas.User) (schemas.ID, string) { return u.ID, u.Handle })
}

func (s *Session) findAgent(ctx context.Context, handle string) (schemas.ID, error) {
	return among(client.All(ctx, s.api.ListAgents, largePages), handle, func(a schemas.Agent) (schemas.ID, string) { return a.ID, a.Handle })
}

func (s *Session) findApp(ctx context.Context, handle string) (schemas.ID, error) {
	return among(client.All(ctx, s.api.ListApps, largePages), handle, func(a schemas.App) (schemas.ID, string) { return a.ID, a.Handle })
}

// principal returns the ID of a person, agent or app, or the caller's own if handle is empty.
func (s *Session) principal(ctx context.Context, handle string) (schemas.ID, error) {
	if handle == "" {
		me, err := s.api.GetMe(ctx)
		return me.ID, err
	}
	return resolve(ctx, handle, "person, agent or app", s.findPerson, s.findAgent, s.findApp)
}

// channel returns the ID of SPACE/CHANNEL, or of a channel's name alone if only one has it.
func (s *Session) channel(ctx context.Context, name string) (schemas.ID, error) {
	if id, err := schemas.ParseID(name); err == nil {
		return id, nil
	}
	spaces, err := client.Collect(ctx, s.api.ListSpaces)
	if err != nil {
		return schemas.ID{}, err
	}
	var found schemas.ID
	var candidates []string
	for _, space := range spaces {
		if strings.Contains(name, "/") && !strings.HasPrefix(strings.ToLower(name), strings.ToLower(space.Name)+"/") {
			continue
		}
		for channel, err := range client.AllIn(ctx, s.api.ListChannels, space.ID, largePages) {
			if err != nil {
				return schemas.ID{}, err
			}
			if path := space.Name + "/" + channel.Name; strings.EqualFold(path, name) || strings.EqualFold(channel.Name, name) {
				found, candidates = channel.ID, append(candidates, path+" ("+channel.ID.String()+")")
			}
		}
	}
	switch len(candidates) {
	case 0:
		return found, fmt.Errorf("no channel that you can see is named %q; write SPACE/CHANNEL, or its ID", name)
	case 1:
		return found, nil
	}
	return schemas.ID{}, fmt.Errorf("%q could be %s", name, strings.Join(candidates, " or "))
}

// channelNames returns a function that names a channel, or gives its ID if the caller cannot see it.
func (s *Session) channelNames(ctx context.Context) func(schemas.ID) string {
	known := map[schemas.ID]string{}
	return func(id schemas.ID) string {
		if known[id] == "" {
			known[id] = id.String()
			if channel, err := s.api.GetChannel(ctx, id); err == nil {
				if space, err := s.api.GetSpace(ctx, channel.SpaceID); err == nil {
					known[id] = space.Name + "/" + channel.Name
				}
			}
		}
		return known[id]
	}
}
