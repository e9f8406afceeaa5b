package console

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// A picker is a text field that names an entry of the directory. Its script only adds suggestions.
type picker struct {
	input
	Kinds string
}

// Picks makes the field a picker for these kinds, which commas separate.
func (in input) Picks(kinds string) picker { return picker{in, kinds} }

var (
	// labelled matches what [entry.Label] writes.
	labelled = regexp.MustCompile(`^(.*) \((?:(@[^()]+)|(group|space|channel))\)$`)
	// linked matches what [entry.Value] writes, for any kind of resource.
	linked = regexp.MustCompile(`^([a-z_]+):([-0-9a-f]{36})$`)
)

// candidates returns the entries that a picker's text could mean, the likeliest first, and what it calls them.
func candidates(v *pageView, text, kinds string) (_ []entry, name string, err error) {
	name = strings.TrimSpace(text)
	if m := labelled.FindStringSubmatch(name); m != nil && m[2] != "" {
		name = m[2]
	} else if m != nil && slices.Contains(strings.Split(kinds, ","), m[3]) {
		name, kinds = m[1], m[3]
	}
	filters := []client.Option{client.Query("kinds", kinds), client.Query("limit", "10")}
	if m := linked.FindStringSubmatch(name); m != nil {
		filters = append(filters, client.Query("ids", m[2]))
	} else if name != "" {
		filters = append(filters, client.Query("q", name))
	}
	found, err := search(v, filters...)
	return found.Items, name, err
}

// pick returns the one entry that a field names in full. It never guesses, as rights may follow from it.
func pick(v *pageView, field, kinds string) (entry, error) {
	refuse := func(detail string) (entry, error) {
		return entry{}, schemas.Invalid("/"+field, schemas.FindingInvalid, detail)
	}
	if strings.TrimSpace(v.r.Form.Get(field)) == "" {
		return refuse("must be chosen")
	}
	found, name, err := candidates(v, v.r.Form.Get(field), kinds)
	exact := slices.DeleteFunc(slices.Clone(found), func(e entry) bool { return !e.IsCalled(name) && e.Value() != name })
	switch {
	case err != nil:
		return entry{}, err
	case len(exact) == 1:
		return exact[0], nil
	case len(found) == 0:
		return refuse("matches nothing that you may see")
	case len(exact) > 1:
		found = exact
	}
	return refuse("must be one of these, in full: " + strings.Join(labels(found), ", "))
}

// pickIfGiven is pick for a field that may stay empty.
func pickIfGiven(v *pageView, field, kinds string) (entry, error) {
	if strings.TrimSpace(v.r.Form.Get(field)) == "" {
		return entry{}, nil
	}
	return pick(v, field, kinds)
}

func labels(entries []entry) (texts []string) {
	for _, e := range entries {
		texts = append(texts, e.Label())
	}
	return texts
}

// suggest answers a picker's script.
func suggest(v *pageView) (any, error) {
	found, _, err := candidates(v, v.Param("q"), v.Param("kinds"))
	return labels(found), err
}

// timeIn reads a field that may hold a time. That is in the zone which its label names: the browser's,
// or UTC without the script.
func timeIn(v *pageView, field string) (none schemas.Time, err error) {
	text := v.r.Form.Get(field)
	if text == "" {
		return none, nil
	}
	zone, err := time.LoadLocation(v.r.Form.Get("zone"))
	if err != nil {
		return none, schemas.Invalid("/"+field, schemas.FindingInvalid, "is in a time zone that the server does not know")
	}
	at, err := time.ParseInLocation("2006-01-02T15:04", text, zone)
	if err != nil || !at.After(time.Time{}) { // the zero time would mean never
		return none, schemas.Invalid("/"+field, schemas.FindingInvalid, "must be a date and a time")
	}
	return schemas.At(at), nil
}

// idempotent makes a form act once, however often it is sent.
func idempotent(v *pageView) client.Option { return client.IdempotencyKey(v.field("client_id")) }

// filterForm returns the form whose values are the page's parameters, with what is wrong with them.
// It shows an entry that a link gave by its label.
func filterForm(v *pageView, err error) form {
	f := form{Key: "filter", values: v.r.URL.Query(), sent: true}
	for name := range f.values {
		if m := linked.FindStringSubmatch(f.values.Get(name)); m != nil && v.names[idOf(m[2])].Kind != "" {
			f.values.Set(name, v.names[idOf(m[2])].Label())
		}
	}
	if err != nil {
		v.Problem = problemOf(err)
		f.findings = v.Problem.Errors
	}
	return f
}
