package store

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
)

// Budget bounds the memory of a read whose rows may be large. Nil is no bound.
type Budget struct {
	// Bytes is the size at which the read keeps no further row.
	Bytes int
	// Used is the size of the rows that it kept, and Cut says that there were more.
	Used int
	Cut  bool
}

func (b *Budget) admits(row []byte) bool {
	if b == nil {
		return true
	}
	if b.Cut = b.Used >= b.Bytes; !b.Cut {
		b.Used += len(row)
	}
	return !b.Cut
}

// EachWithin is [Each] for the first rows of a read, as far as the budget goes.
func EachWithin[T any](tx *Tx, budget *Budget, use func(T), sql string, args ...any) {
	tx.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() && budget.admits(rows.RawValues()[0]) {
			var row T
			if err := json.Unmarshal(rows.RawValues()[0], &row); err != nil {
				return err
			}
			use(row)
		}
		rows.Close() // the rest passes by without being kept
		return rows.Err()
	})
}

// AllWithin is [All] for the first rows of a read, as far as the budget goes.
func AllWithin[T any](ctx context.Context, tx *Tx, budget *Budget, sql string, args ...any) ([]T, error) {
	var rows []T
	EachWithin(tx, budget, func(row T) { rows = append(rows, row) }, sql, args...)
	err := tx.Flush(ctx)
	return rows, err
}
