package server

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

// query reads a request's parameters, and collects what is wrong with them.
type query struct {
	values url.Values
	schemas.Findings
}

// query refuses what would otherwise be dropped, because a lost filter makes a list wider.
func (c *call) query() *query {
	values, err := url.ParseQuery(c.gin.Request.URL.RawQuery)
	q := &query{values: values}
	if err != nil {
		q.Add("#query", schemas.FindingInvalid, "must be URL-encoded")
	}
	return q
}

// filters is query for a list that takes these filters. One that is misspelt or empty is refused too.
func (c *call) filters(names ...string) *query {
	q := c.query()
	for name := range q.values {
		switch filter := slices.Contains(names, name); {
		case filter && q.values.Get(name) == "":
			q.invalid(name, "must not be empty")
		case !filter && name != "cursor" && name != "limit":
			q.Add("#query", schemas.FindingUnknownMember, "takes only cursor, limit, "+strings.Join(names, ", "))
		}
	}
	return q
}

func (q *query) get(name string) string {
	if len(q.values[name]) > 1 {
		q.invalid(name, "may be given only once")
	}
	return q.values.Get(name)
}

func (q *query) invalid(name, detail string) { q.Add("#query/"+name, schemas.FindingInvalid, detail) }

func (q *query) text(name string) string {
	text := q.get(name)
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		q.invalid(name, "must be UTF-8 without NUL")
	}
	return text
}

func (q *query) id(name string) (id schemas.ID) {
	if text := q.get(name); text != "" && (id.UnmarshalText([]byte(text)) != nil || id.IsZero()) {
		q.invalid(name, "must be a UUID")
	}
	return id
}

func (q *query) time(name string) (t schemas.Time) {
	if text := q.get(name); text != "" && t.UnmarshalJSON([]byte(`"`+text+`"`)) != nil {
		q.invalid(name, "must be an RFC 3339 time")
	}
	return t
}

func (q *query) flag(name string) bool {
	text := q.get(name)
	if text != "" && text != "true" && text != "false" {
		q.invalid(name, "must be true or false")
	}
	return text == "true"
}

func (q *query) number(name string, least, otherwise int64) int64 {
	text := q.get(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || n < least { // out of range, n is the nearest that fits
		q.invalid(name, "must be a whole number, at least "+strconv.FormatInt(least, 10))
	}
	return n
}

const (
	defaultLimit = 100
	maxLimit     = 1000
)

func (q *query) limit() int { return int(min(q.number("limit", 1, defaultLimit), maxLimit)) }

func (q *query) wait(most time.Duration) time.Duration {
	return min(time.Duration(min(q.number("wait", 0, 0), int64(most/time.Second)+1))*time.Second, most)
}
