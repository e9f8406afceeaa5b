package store

import (
	"context"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
)

// Every read selects one column of JSON whose members are those of a Go type, mostly the API's own.

// Each queues a read, and passes its rows to use at the next flush.
func Each[T any](tx *Tx, use func(T), sql string, args ...any) {
	EachWithin(tx, nil, use, sql, args...)
}

// All returns the rows of a read.
func All[T any](ctx context.Context, tx *Tx, sql string, args ...any) ([]T, error) {
	return AllWithin[T](ctx, tx, nil, sql, args...)
}

// One returns the row of a read, or the zero T if there is none.
func One[T any](ctx context.Context, tx *Tx, sql string, args ...any) (T, error) {
	var found T
	Each(tx, func(row T) { found = row }, sql, args...)
	err := tx.Flush(ctx)
	return found, err
}

// JSON encodes one of the product's own types, which cannot fail for values that passed decoding.
func JSON(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic("store: a value cannot be written as JSON")
	}
	return encoded
}

// Span is a part of a list: up to Limit items that come after the one whose key is After.
type Span[K any] struct {
	After K
	Limit int
	// Budget is for a list whose rows may be large.
	Budget *Budget
}

// LowerBound writes an ID for a comparison, where the zero ID must be the least one and not NULL.
func LowerBound(id schemas.ID) string { return id.String() }
