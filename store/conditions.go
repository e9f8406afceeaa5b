package store

import (
	"strconv"
	"strings"
)

// conditions builds the WHERE clause of a list with optional filters. Each combination is a
// statement of its own, for which PostgreSQL can choose the right index.
type conditions struct {
	terms []string
	args  []any
}

// add appends a comparison whose right side is value, if wanted.
func (c *conditions) add(wanted bool, comparison string, value any) {
	if wanted {
		c.args = append(c.args, value)
		c.terms = append(c.terms, comparison+"($"+strconv.Itoa(len(c.args))+")")
	}
}

// list returns the first rows of a query that meet the conditions, of which there must be one.
func list[T any](tx *Tx, query string, where conditions, order string, limit int) ([]T, error) {
	query += " WHERE " + strings.Join(where.terms, " AND ") + " ORDER BY " + order + " LIMIT $" + strconv.Itoa(len(where.args)+1)
	// A plan made without the values, as for a prepared statement, takes every filter for an average one.
	// It would walk the whole table in order, looking for one person's few rows.
	tx.queue(`SELECT set_config('plan_cache_mode', 'force_custom_plan', true)`)
	return all[T](tx, query, append(where.args, limit)...)
}
