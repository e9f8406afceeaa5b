package api

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/assent/schemas"
)

// Params reads a request's parameters, and collects what is wrong with them.
type Params struct {
	values   url.Values
	findings schemas.Findings
}

// Params returns the query parameters. It refuses what would otherwise be dropped, because a lost filter makes a list wider.
func (r *Request) Params() *Params {
	values, err := url.ParseQuery(r.Gin.Request.URL.RawQuery)
	p := &Params{values: values}
	if err != nil {
		p.findings.Add("#query", schemas.FindingInvalid, "must be URL-encoded")
	}
	return p
}

// Filters is Params for a list that takes these filters. One that is misspelt or empty is refused too.
func (r *Request) Filters(names ...string) *Params {
	p := r.Params()
	for name := range p.values {
		switch filter := slices.Contains(names, name); {
		case filter && p.values.Get(name) == "":
			p.Invalid(name, "must not be empty")
		case !filter && name != "cursor" && name != "limit":
			p.findings.Add("#query", schemas.FindingUnknownMember, "takes only cursor, limit, "+strings.Join(names, ", "))
		}
	}
	return p
}

// Err returns what was wrong with the parameters that have been read, or nil.
func (p *Params) Err() error { return p.findings.Err() }

// Get returns a parameter that may be given once.
func (p *Params) Get(name string) string {
	if len(p.values[name]) > 1 {
		p.Invalid(name, "may be given only once")
	}
	return p.values.Get(name)
}

// Invalid notes what is wrong with a parameter.
func (p *Params) Invalid(name, detail string) {
	p.findings.Add("#query/"+name, schemas.FindingInvalid, detail)
}

// Text returns a parameter that the database can hold.
func (p *Params) Text(name string) string {
	text := p.Get(name)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		p.Invalid(name, "must be UTF-8 without NUL")
	}
	return text
}

// ID returns a UUID, or the zero ID.
func (p *Params) ID(name string) (id schemas.ID) {
	if text := p.Get(name); text != "" && (id.UnmarshalText([]byte(text)) != nil || id.IsZero()) {
		p.Invalid(name, "must be a UUID")
	}
	return id
}

// maxIDs keeps a list of IDs well within the size of a request's head.
const maxIDs = 200

// IDs returns UUIDs that are separated by commas.
func (p *Params) IDs(name string) (ids []schemas.ID) {
	text := p.Get(name)
	if text == "" {
		return nil
	}
	for part := range strings.SplitSeq(text, ",") {
		id, err := schemas.ParseID(part)
		if ids = append(ids, id); err != nil || id.IsZero() || len(ids) > maxIDs {
			p.Invalid(name, "must be at most "+strconv.Itoa(maxIDs)+" UUIDs, separated by commas")
			break
		}
	}
	return ids
}

// Time returns an RFC 3339 time, or the zero time.
func (p *Params) Time(name string) (t schemas.Time) {
	if text := p.Get(name); text != "" && t.UnmarshalJSON([]byte(`"`+text+`"`)) != nil {
		p.Invalid(name, "must be an RFC 3339 time")
	}
	return t
}

// Flag reports whether a parameter is "true".
func (p *Params) Flag(name string) bool {
	text := p.Get(name)
	if text != "" && text != "true" && text != "false" {
		p.Invalid(name, "must be true or false")
	}
	return text == "true"
}

// Number returns a whole number that is no less than least, or otherwise if there is none.
func (p *Params) Number(name string, least, otherwise int64) int64 {
	text := p.Get(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || n < least { // out of range, n is the nearest that fits
		p.Invalid(name, "must be a whole number, at least "+strconv.FormatInt(least, 10))
	}
	return n
}

const defaultLimit = 100

// MaxLimit is the size of the largest page.
const MaxLimit = 1000

// Limit returns the size of a page.
func (p *Params) Limit() int { return int(min(p.Number("limit", 1, defaultLimit), MaxLimit)) }

// Wait returns how long a poll may wait.
func (p *Params) Wait(most time.Duration) time.Duration {
	return min(time.Duration(min(p.Number("wait", 0, 0), int64(most/time.Second)+1))*time.Second, most)
}
