package directoryapi

import (
	"context"
	"maps"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// searchDirectory finds people, groups, agents, apps and places by name or by ID.
func searchDirectory(_ context.Context, r *api.Request) (none schemas.DirectoryEntryList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Filters("q", "kinds", "ids", "granted_at")
	text, candidates, grantedAt := strings.ToLower(strings.TrimSpace(params.Text("q"))), params.IDs("ids"), params.ID("granted_at")
	var kinds []schemas.EntryKind
	for name := range strings.FieldsFuncSeq(params.Get("kinds"), func(c rune) bool { return c == ',' }) {
		if kinds = append(kinds, schemas.EntryKind(name)); !schemas.EntryKind(name).Valid() {
			params.Invalid("kinds", "must be some of user, group, agent, app, space and channel, separated by commas")
			break
		}
	}
	if candidates != nil && !grantedAt.IsZero() {
		params.Invalid("granted_at", "cannot be combined with ids")
	}
	if err := params.Err(); err != nil {
		return none, err
	}
	ask := readEntry
	switch channel := r.Dir.Channel(grantedAt); {
	case channel != nil:
		candidates = r.Dir.GrantSubjects(channel)
		ask = func(schemas.DirectoryEntry) directory.Question {
			return directory.Question{Action: "access.explain", Place: grantedAt}
		}
	case candidates == nil && grantedAt.IsZero():
		reach := r.Dir.Reach(r.Caller.ID)
		candidates = slices.Concat(r.Dir.Subjects(), reach.Spaces(), reach.Channels())
	}
	found := matchEntries(r, candidates, kinds, text)
	keys := slices.Sorted(maps.Keys(found))
	return api.List[string, string, schemas.DirectoryEntry]{
		Fetch: func(span store.Span[string]) ([]string, error) { return api.After(keys, span, strings.Compare), nil },
		Key:   func(key string) string { return key },
		Show: func(key string) (schemas.DirectoryEntry, bool) {
			entry := found[key]
			if entry.Kind == schemas.EntryChannel {
				entry.Channel = new(r.Dir.ChannelObject(entry.ID))
			}
			return entry, true
		},
	}.PageAllowed(r, func(key string) directory.Question { return ask(found[key]) })
}

// readEntry is the question of the operation that reads the entry itself.
func readEntry(entry schemas.DirectoryEntry) directory.Question {
	if entry.Kind == schemas.EntrySpace || entry.Kind == schemas.EntryChannel {
		return directory.Question{Action: string(entry.Kind) + ".read", Place: entry.ID}
	}
	return directory.Question{Action: string(entry.Kind) + ".read", About: entry.ID}
}

// matchEntries returns the candidates that have each word of text, under keys that sort exact matches
// first, and the rest by name.
func matchEntries(r *api.Request, candidates []schemas.ID, kinds []schemas.EntryKind, text string) map[string]schemas.DirectoryEntry {
	found, words, spaceNames := map[string]schemas.DirectoryEntry{}, strings.Fields(text), map[schemas.ID]string{}
	for _, id := range candidates {
		entry, exists := r.Dir.Entry(id)
		if !exists || kinds != nil && !slices.Contains(kinds, entry.Kind) {
			continue
		}
		if _, asked := spaceNames[entry.SpaceID]; !asked {
			space, _ := r.Dir.Entry(entry.SpaceID)
			if spaceNames[entry.SpaceID] = ""; !space.ID.IsZero() && r.Allows(readEntry(space)) {
				spaceNames[entry.SpaceID] = space.Name
			}
		}
		entry.SpaceName = spaceNames[entry.SpaceID]
		path := strings.ToLower(entry.Path())
		searched := path + " @" + strings.ToLower(entry.Handle)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(searched, word) }) {
			continue
		}
		rank := "1"
		if entry.IsCalled(text) {
			rank = "0"
		}
		found[rank+path+"\x00"+id.String()] = entry
	}
	return found
}
