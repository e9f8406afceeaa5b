package schemas

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"slices"

	"github.com/google/uuid"
)

// ID is a UUID. The zero ID means "none": it is left out of JSON and is NULL in PostgreSQL.
type ID [16]byte

// errNotAnID leaves out the text, because errors never repeat what a caller sent.
var errNotAnID = errors.New("not a UUID")

// NewID returns a UUIDv7, so that IDs sort by the time they were made.
func NewID() ID { return ID(uuid.Must(uuid.NewV7())) }

// ParseID reads the hyphenated form of a UUID.
func ParseID(text string) (ID, error) {
	const hyphenatedLen = 36
	id, err := uuid.Parse(text)
	if err != nil || len(text) != hyphenatedLen {
		return ID{}, errNotAnID
	}
	return ID(id), nil
}

// IsZero reports whether id is "none".
func (id ID) IsZero() bool { return id == ID{} }

// IsV7 reports whether id is a UUIDv7.
func (id ID) IsV7() bool {
	return uuid.UUID(id).Version() == 7 && uuid.UUID(id).Variant() == uuid.RFC4122
}

// Compare orders IDs as PostgreSQL does.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// SortIDs sorts ids in place and drops repeats.
func SortIDs(ids []ID) []ID {
	slices.SortFunc(ids, ID.Compare)
	return slices.Compact(ids)
}

// String returns the hyphenated form.
func (id ID) String() string { return uuid.UUID(id).String() }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// Value implements [driver.Valuer].
func (id ID) Value() (driver.Value, error) {
	if id.IsZero() {
		return nil, nil
	}
	return id.String(), nil
}

// Scan implements [database/sql.Scanner].
func (id *ID) Scan(value any) error {
	*id = ID{} // NULL leaves it so
	return (*uuid.UUID)(id).Scan(value)
}
