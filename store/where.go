package store

import (
	"context"
	"strconv"
	"strings"
)

// Where builds the WHERE clause of a list with optional filters. Each combination is a
// statement of its own, for which PostgreSQL can choose the right index.
type Where struct {
	terms []string
	args  []any
}

// Add appends a comparison whose right side is value, if wanted.
func (w *Where) Add(wanted bool, comparison string, value any) {
	if wanted {
		w.terms = append(w.terms, w.term(comparison, value))
	}
}

// AddEither appends two comparisons, of which one must hold.
func (w *Where) AddEither(first string, firstValue any, second string, secondValue any) {
	w.terms = append(w.terms, "("+w.term(first, firstValue)+" OR "+w.term(second, secondValue)+")")
}

func (w *Where) term(comparison string, value any) string {
	w.args = append(w.args, value)
	return comparison + "($" + strconv.Itoa(len(w.args)) + ")"
}

// List returns the first rows of a query that meet the conditions, of which there must be one.
func List[T any](ctx context.Context, tx *Tx, query string, where Where, order string, limit int) ([]T, error) {
	return ListWithin[T](ctx, tx, nil, query, where, order, limit)
}

// ListWithin is [List] for rows that may be large.
func ListWithin[T any](ctx context.Context, tx *Tx, budget *Budget, query string, where Where, order string, limit int) ([]T, error) {
	query += " WHERE " + strings.Join(where.terms, " AND ") + " ORDER BY " + order + " LIMIT $" + strconv.Itoa(len(where.args)+1)
	PlanWithValues(tx)
	return AllWithin[T](ctx, tx, budget, query, append(where.args, limit)...)
}

// PlanWithValues has the next read planned for its values. A plan made without them, as for a prepared
// statement, takes every filter for an average one, and would walk the whole table for one person's few rows.
func PlanWithValues(tx *Tx) {
	tx.Queue(`SELECT set_config('plan_cache_mode', 'force_custom_plan', true)`)
}
