package schemas

import (
	"database/sql/driver"
	"errors"
	"time"
)

// Time is an instant as the API writes it: RFC 3339, in UTC, with milliseconds. The zero Time means
// "none": it is left out of JSON and is NULL in PostgreSQL.
type Time struct{ time.Time }

const timeLayout = "2006-01-02T15:04:05.000Z"

var errNotATime = errors.New("not an RFC 3339 time between the years 1 and 9999")

// At cuts t to the precision of the API, so that a stored time equals the one that was shown.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// Plus returns the instant d after t.
func (t Time) Plus(d time.Duration) Time { return At(t.Add(d)) }

// Reached reports whether t is set and is not later than now.
func (t Time) Reached(now Time) bool { return !t.IsZero() && !t.After(now.Time) }

// String returns t as the API writes it.
func (t Time) String() string { return t.UTC().Format(timeLayout) }

// MarshalJSON implements [encoding/json.Marshaler].
func (t Time) MarshalJSON() ([]byte, error) {
	return t.UTC().AppendFormat(make([]byte, 0, len(timeLayout)+2), `"`+timeLayout+`"`), nil
}

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (t *Time) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	var parsed time.Time
	err := parsed.UnmarshalJSON(data)
	*t = At(parsed)
	// The first instant of year 1 would read as "none", and so turn an expiry into no expiry.
	if err != nil || !t.After(time.Time{}) || t.Year() > 9999 {
		return errNotATime
	}
	return nil
}

// Value implements [driver.Valuer].
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return nil, nil
	}
	return t.Time, nil
}
