package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"example.com/assent/schemas"
)

// The directions in which [ParseTime] counts a duration from now.
const (
	Past   = -1
	Future = 1
)

// ParseTime reads a time, a date in the local zone, or a duration such as 90m or 30d.
func ParseTime(text string, direction int) (schemas.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil && !t.IsZero() {
		return schemas.At(t), nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil && !t.IsZero() {
		return schemas.At(t), nil
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return schemas.At(time.Now().Add(time.Duration(direction) * d)), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return schemas.At(time.Now().AddDate(0, 0, direction*int(days))), nil
	}
	return schemas.Time{}, errors.New("expected a duration such as 12h or 30d, a date such as 2030-01-31, or a time such as 2030-01-31T17:00:00Z")
}
