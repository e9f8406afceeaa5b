package console

import (
	"cmp"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// wholePages has one page hold all that a filter by IDs selects.
var wholePages = client.Query("limit", "1000")

// entry is a principal, a group or a place. One that the viewer cannot know has only its ID.
type entry struct{ schemas.DirectoryEntry }

// Value returns the entry as a link names it.
func (e entry) Value() string { return string(e.Kind) + ":" + e.ID.String() }

// Label tells an entry apart from others of its name.
func (e entry) Label() string {
	if e.Handle != "" {
		return e.Name + " (@" + e.Handle + ")"
	}
	return e.Path() + " (" + string(e.Kind) + ")"
}

// Link returns the address of the entry's page, if it has one.
func (e entry) Link() string {
	if e.Channel != nil && !e.Channel.MainThreadID.IsZero() {
		return home + "threads/" + e.Channel.MainThreadID.String()
	}
	if path := pathsOfKinds[e.Kind]; path != "" {
		return home + path + "/" + e.ID.String()
	}
	return ""
}

var pathsOfKinds = map[schemas.EntryKind]string{
	schemas.EntryUser: "people", schemas.EntryGroup: "groups", schemas.EntryAgent: "agents", schemas.EntryChannel: "channels",
}

// names holds what a pageView has learned of the things that the API gives only by ID.
type names map[schemas.ID]entry

// learn notes a name that came with something else.
func (n names) learn(id schemas.ID, name string) {
	if n[id].Name == "" {
		n[id] = entry{schemas.DirectoryEntry{ID: id, Name: name}}
	}
}

// search returns a page of the directory, and learns its names.
func search(v *pageView, filters ...client.Option) (found schemas.Page[entry], err error) {
	page, err := v.client.SearchDirectory(v.r.Context(), filters...)
	for _, item := range page.Items {
		v.names[item.ID] = entry{item}
		found.Items = append(found.Items, entry{item})
	}
	found.NextCursor = page.NextCursor
	return found, err
}

// lookUp learns many names with one call, where [pageView.Name] would make one for each.
func lookUp(v *pageView, ids ...schemas.ID) error {
	var unknown []string
	for _, id := range ids {
		if _, asked := v.names[id]; !asked && !id.IsZero() {
			v.names.learn(id, "")
			unknown = append(unknown, id.String())
		}
	}
	const maxIDs = 200 // the most that the filter takes
	for batch := range slices.Chunk(unknown, maxIDs) {
		if _, err := search(v, wholePages, client.Query("ids", strings.Join(batch, ","))); err != nil {
			return err
		}
	}
	return nil
}

// Entry returns what the viewer may know of something.
func (v *pageView) Entry(id schemas.ID) (entry, error) {
	err := lookUp(v, id)
	return v.names[id], err
}

// Name returns what something is called, or the end of its ID if the viewer cannot know.
func (v *pageView) Name(id schemas.ID) (string, error) {
	e, err := v.Entry(id)
	return cmp.Or(e.Name, shortID(id)), err
}

// given returns the page's parameters of these names as filters, without those that are empty.
func given(v *pageView, names ...string) (filters []client.Option) {
	for _, name := range names {
		if value := strings.TrimSpace(v.Param(name)); value != "" {
			filters = append(filters, client.Query(name, value))
		}
	}
	return filters
}

// browse returns the part of the directory that the page's search and cursor lead to.
func browse(v *pageView, kinds string) (schemas.Page[entry], error) {
	return search(v, append(given(v, "q", "cursor"), client.Query("kinds", kinds), client.Query("limit", "50"))...)
}

// subjectOfPage returns the entry whose ID is in the page's address.
func subjectOfPage(v *pageView, kind schemas.EntryKind) (entry, error) {
	e, err := v.Entry(v.id())
	if err == nil && e.Kind != kind {
		err = schemas.NewProblem(schemas.CodeNotFound, "")
	}
	return e, err
}
