package engine

import (
	"errors"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// ParseExtension reads a value of an extension type as Cedar writes it, and also any RFC 3339 time and
// any JSON number that a decimal holds exactly. Its error does not quote the text.
func ParseExtension(t resolved.ExtensionType, text string) (value types.Value, err error) {
	var want string
	switch t {
	case "datetime":
		value, err = parseDatetime(text)
		want = "a time, such as 2030-01-07 or 2030-01-07T12:00:00+01:00"
	case "duration":
		value, err = types.ParseDuration(text)
		want = "a duration, such as 90s or 1h30m"
	case "decimal":
		value, err = parseDecimal(text)
		want = "a decimal, such as 1.25, with at most 15 digits before the point and 4 after it"
	default:
		value, err = types.ParseIPAddr(text)
		want = "an address, such as 192.0.2.1 or 192.0.2.0/24"
	}
	if err != nil {
		return value, errors.New("must be " + want)
	}
	return value, nil
}

// timestamp is wider than Go's layout. RFC 3339 allows lower case, a space and a leap second, and the
// examples of AuthZEN leave the seconds out.
var timestamp = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d)(?::(\d\d)(\.\d+)?)?([Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$`)

// parseDatetime drops what is finer than Cedar's milliseconds.
func parseDatetime(text string) (types.Datetime, error) {
	m := timestamp.FindStringSubmatch(text)
	if m == nil {
		return types.ParseDatetime(text)
	}
	seconds := m[3] + m[4]
	switch m[3] {
	case "":
		seconds = "00"
	case "60":
		seconds = "59.999"
	}
	parsed, err := time.Parse(time.RFC3339, m[1]+"T"+m[2]+":"+seconds+strings.ToUpper(m[5]))
	return types.NewDatetime(parsed), err
}

// jsonNumber is bounded, since exact arithmetic on 1e999999 takes long.
var jsonNumber = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?$`)

// parseDecimal never rounds: 100.00001 must not pass for 100.
func parseDecimal(text string) (types.Decimal, error) {
	if jsonNumber.MatchString(text) {
		number, _ := new(big.Rat).SetString(text)
		digits, _ := number.FloatPrec()
		text = number.FloatString(max(1, digits))
	}
	return types.ParseDecimal(text)
}
