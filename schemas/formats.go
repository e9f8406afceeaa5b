package schemas

import (
	"fmt"
	"net/mail"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// fault is a broken rule that does not know its pointer yet. The zero fault means "none".
type fault struct{ code, detail string }

// formatError carries a fault through the schema library.
type formatError fault

func (e formatError) Error() string { return e.detail }

func (f *Findings) report(pointer string, broken fault) {
	if broken != (fault{}) {
		f.Add(pointer, broken.code, broken.detail)
	}
}

var (
	faultBlank    = fault{FindingRequired, "must not be blank"}
	faultNotPlain = fault{FindingInvalidCharacters, "must not hold control characters, line breaks or bidirectional controls"}
	faultNUL      = fault{FindingInvalidCharacters, "must not hold the character NUL"}
	faultNotV7    = fault{FindingNotUUIDv7, "must be a version 7 UUID"}
)

func tooLong(maxChars int) fault {
	return fault{FindingTooLong, fmt.Sprintf("must have at most %d characters", maxChars)}
}

func tooMany(maxItems int) fault {
	return fault{FindingLimitReached, fmt.Sprintf("must have at most %d entries", maxItems)}
}

// unless returns broken if ok is false.
func unless(ok bool, broken fault) fault {
	if ok {
		return fault{}
	}
	return broken
}

func within(text string, maxChars int) fault {
	return unless(utf8.RuneCountInString(text) <= maxChars, tooLong(maxChars))
}

const lineBreaks = "\n\v\f\r\u0085\u2028\u2029"

// isPlain reports whether text can be drawn without moving or reordering what stands around it.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	})
}

func plainLine(text string) fault { return unless(isPlain(text), faultNotPlain) }

// displayText accepts a plain line that draws something.
func displayText(text string) fault {
	if strings.TrimSpace(text) != "" && !isPlain(text) {
		return faultNotPlain
	}
	return unless(strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}), faultBlank)
}

// IsEmail reports whether text is an e-mail address and nothing else.
func IsEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text && !strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.C, unicode.Z) })
}

// storable refuses NUL, which PostgreSQL cannot keep in text.
func storable(text string) fault { return unless(!strings.ContainsRune(text, 0), faultNUL) }

// formats are as strict as the Go types, so that what passes them can be unmarshaled.
var formats = []*jsonschema.Format{
	stringFormat("plain-line", plainLine),
	stringFormat("display-text", displayText),
	stringFormat("storable", storable),
	stringFormat("mailbox", func(text string) fault {
		return unless(text == "" || IsEmail(text), fault{FindingInvalidFormat, "must be an e-mail address, such as alex@example.com"})
	}),
	stringFormat("uuid", func(text string) fault {
		// The nil UUID would read as an absent member.
		id, _ := ParseID(text)
		return unless(!id.IsZero(), fault{FindingInvalidFormat, "must be a UUID other than the nil UUID"})
	}),
	stringFormat("uuid-v7", func(text string) fault {
		id, _ := ParseID(text)
		return unless(id.IsV7(), faultNotV7)
	}),
	stringFormat("date-time", func(text string) fault {
		err := new(Time).UnmarshalJSON([]byte(strconv.Quote(text)))
		return unless(err == nil, fault{FindingInvalidFormat, "must be an RFC 3339 time between the years 1 and 9999"})
	}),
}

// stringFormat makes a format that holds for every string in a value, however deep it lies.
func stringFormat(name string, rule func(string) fault) *jsonschema.Format {
	return &jsonschema.Format{Name: name, Validate: func(value any) (err error) {
		walk(value, func(node any) {
			if text, ok := node.(string); ok && err == nil {
				if broken := rule(text); broken != (fault{}) {
					err = formatError(broken)
				}
			}
		})
		return err
	}}
}
