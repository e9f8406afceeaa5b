package server

import (
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

// listing describes a list: rows of type R in the order of keys K, shown as items of type T.
type listing[K, R, T any] struct {
	fetch func(store.Span[K]) ([]R, error)
	key   func(R) K
	// show returns a row's item, unless the caller may not see it.
	show func(R) (T, bool)
}

// page answers with the stretch of the list that the cursor and limit parameters name.
func (l listing[K, R, T]) page(c *call) (schemas.Page[T], error) {
	params := c.query()
	cursor, limit := params.get("cursor"), params.limit()
	if err := params.Err(); err != nil {
		return schemas.Page[T]{}, err
	}
	return l.stretch(c.gin.Request.URL.Path, cursor, limit)
}

// stretch reads on past hidden rows, so that neither a short page nor a cursor tells of them.
// A cursor is good only for the list that it was given for.
func (l listing[K, R, T]) stretch(list, cursor string, limit int) (page schemas.Page[T], err error) {
	span := store.Span[K]{Limit: limit + 1}
	if span.After, err = readCursor[K](list, cursor); err != nil {
		return page, err
	}
	for lastShown := span.After; ; span.Limit = max(span.Limit, defaultLimit) {
		rows, err := l.fetch(span)
		for _, row := range rows {
			span.After = l.key(row)
			item, shown := l.show(row)
			switch {
			case !shown:
			case len(page.Items) == limit:
				page.NextCursor, err = writeCursor(list, lastShown)
				return page, err
			default:
				page.Items, lastShown = append(page.Items, item), span.After
			}
		}
		if len(rows) < span.Limit {
			return page, err
		}
	}
}

// cursorTagLen is how much of a hash marks a cursor as this list's. A cursor opens no door, so the
// mark is against mistakes and need not be secret.
const cursorTagLen = 8

func writeCursor[K any](list string, after K) (string, error) {
	key, err := json.Marshal(after)
	text := base64.RawURLEncoding.EncodeToString(key)
	return store.Digest(list + text)[:cursorTagLen] + text, err
}

func readCursor[K any](list, cursor string) (after K, err error) {
	if cursor == "" {
		return after, nil
	}
	text := cursor[min(cursorTagLen, len(cursor)):]
	key, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || cursor != store.Digest(list + text)[:cursorTagLen]+text || json.Unmarshal(key, &after) != nil {
		return after, schemas.NewProblem(schemas.CodeCursorInvalid, "")
	}
	return after, nil
}

// asIs shows every row of a list that was authorized as a whole.
func asIs[T any](row T) (T, bool) { return row, true }

// amongIDs lists what show makes of sorted IDs.
func amongIDs[T any](ids []schemas.ID, show func(schemas.ID) (T, bool)) listing[schemas.ID, schemas.ID, T] {
	return listing[schemas.ID, schemas.ID, T]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.ID, error) {
			return after(ids, span, schemas.ID.Compare), nil
		},
		key:  func(id schemas.ID) schemas.ID { return id },
		show: show,
	}
}

// after cuts a span out of sorted keys.
func after[K any](sorted []K, span store.Span[K], compare func(a, b K) int) []K {
	start, found := slices.BinarySearchFunc(sorted, span.After, compare)
	if found {
		start++
	}
	return sorted[start:min(start+span.Limit, len(sorted))]
}
