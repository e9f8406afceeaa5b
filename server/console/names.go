package console

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// wholePages keeps the calls few when all of a list is needed.
var wholePages = client.Query("limit", "1000")

func collect[T any](list iter.Seq2[T, error]) (items []T, err error) {
	for item, err := range list {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// entry is a principal, a group or a place, as a select offers it.
type entry struct {
	Kind, Name string
	ID         schemas.ID
	// Handle tells apart two principals of one name.
	Handle string
}

// Value returns the entry as a form sends it.
func (e entry) Value() string { return e.Kind + ":" + e.ID.String() }

func parseEntry(value string) entry {
	kind, id, _ := strings.Cut(value, ":")
	return entry{Kind: kind, ID: idOf(id)}
}

// names holds what a pageView has learned of the things that the API gives only by ID.
type names struct {
	byID map[schemas.ID]string
	// directory is nil until it is needed.
	directory []entry
}

func (n *names) learn(id schemas.ID, name string) {
	if n.byID == nil {
		n.byID = map[schemas.ID]string{}
	}
	n.byID[id] = name
}

// Name returns what something is called, or the end of its ID if the viewer cannot know.
func (v *pageView) Name(id schemas.ID) (string, error) {
	if v.names.byID[id] == "" {
		if _, err := v.Directory(); err != nil {
			return "", err
		}
	}
	return cmp.Or(v.names.byID[id], shortID(id)), nil
}

// Directory returns the people, agents, groups and apps that the viewer may list.
func (v *pageView) Directory() ([]entry, error) {
	if v.names.directory != nil {
		return v.names.directory, nil
	}
	// Asked first, because a refused list would be audited as the viewer's attempt.
	denied, err := v.ask(question{action: "user.read", kind: "instance"}, question{action: "group.read", kind: "instance"},
		question{action: "app.read", kind: "instance"})
	found := []entry{}
	add := func(entries []entry, failure error) { found, err = append(found, entries...), cmp.Or(err, failure) }
	if err == nil && denied.WhyNot("user.read") == "" {
		add(entries(v, v.client.ListUsers, func(u schemas.User) entry { return entry{"user", u.DisplayName, u.ID, u.Handle} }))
	}
	if err == nil && denied.WhyNot("group.read") == "" {
		add(entries(v, v.client.ListGroups, func(g schemas.Group) entry { return entry{"group", g.Name, g.ID, ""} }))
	}
	add(entries(v, v.client.ListAgents, func(a schemas.Agent) entry { return entry{"agent", a.DisplayName, a.ID, a.Handle} }))
	if err == nil && denied.WhyNot("app.read") == "" {
		add(entries(v, v.client.ListApps, func(a schemas.App) entry { return entry{"app", a.DisplayName, a.ID, a.Handle} }))
	}
	v.names.directory = found
	return found, err
}

func entries[T any](v *pageView, list func(context.Context, ...client.Option) (schemas.Page[T], error), as func(T) entry) (found []entry, err error) {
	items, err := collect(client.All(v.ctx, list, wholePages))
	for _, item := range items {
		e := as(item)
		v.names.learn(e.ID, e.Name)
		found = append(found, e)
	}
	slices.SortStableFunc(found, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}
