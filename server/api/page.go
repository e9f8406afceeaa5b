package api

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// List describes a list: rows of type R in the order of keys K, shown as items of type T.
type List[K, R, T any] struct {
	Fetch func(store.Span[K]) ([]R, error)
	Key   func(R) K
	// Show returns a row's item, or false to leave the row out.
	Show func(R) (T, bool)
}

// Query reads a span of the rows that a filter selects.
type Query[F, K, T any] = func(ctx context.Context, tx *store.Tx, filter F, span store.Span[K]) ([]T, error)

// Rows lists the rows of a query as they are.
func Rows[F, K, T any](ctx context.Context, r *Request, query Query[F, K, T], filter F, key func(T) K) List[K, T, T] {
	return List[K, T, T]{Fetch: func(span store.Span[K]) ([]T, error) { return query(ctx, r.Tx, filter, span) }, Key: key, Show: AsIs[T]}
}

// PageAllowed is Page with only the rows for which the rules allow the caller what ask returns. That
// counts as the request's decision.
func (l List[K, R, T]) PageAllowed(r *Request, ask func(R) directory.Question) (schemas.Page[T], error) {
	show := l.Show
	l.Show = func(row R) (none T, _ bool) {
		if !r.Allows(ask(row)) {
			return none, false
		}
		return show(row)
	}
	r.filtered = true
	return l.Page(r)
}

// Page answers with the part of the list that the cursor and limit parameters name. The request must be authorized.
func (l List[K, R, T]) Page(r *Request) (schemas.Page[T], error) {
	params := r.Params()
	cursor, limit := params.Get("cursor"), params.Limit()
	if err := params.Err(); err != nil {
		return schemas.Page[T]{}, err
	}
	return l.PageAt(r, r.Gin.Request.URL.Path, cursor, limit)
}

// PageAt reads on past hidden rows, so that neither a short page nor a cursor tells of them. A page
// also ends at http.max_page_bytes. A cursor is good only for the list that it was given for.
func (l List[K, R, T]) PageAt(r *Request, list, cursor string, limit int) (page schemas.Page[T], err error) {
	// Few rows are asked for until their size is known.
	span, maxBytes := store.Span[K]{Limit: min(limit, defaultLimit) + 1}, r.Settings.HTTP.MaxPageBytes
	if span.After, err = readCursor[K](list, cursor); err != nil {
		return page, err
	}
	var size byteCount
	for lastShown := span.After; ; {
		// The extra half leaves room for the row that shows whether there is a next page.
		span.Budget = &store.Budget{Bytes: maxBytes + maxBytes/2}
		rows, err := l.Fetch(span)
		for _, row := range rows {
			span.After = l.Key(row)
			item, shown := l.Show(row)
			switch {
			case !shown:
			case len(page.Items) == limit, int(size) >= maxBytes:
				page.NextCursor = writeCursor(list, lastShown)
				return page, nil
			default:
				page.Items, lastShown = append(page.Items, item), span.After
				_ = json.MarshalWrite(&size, item) // the answer's own encoding reports a failure
			}
		}
		if err != nil || len(rows) < span.Limit && !span.Budget.Cut {
			return page, err
		}
		span.Limit = max(limit+1-len(page.Items), defaultLimit)
		if used := span.Budget.Used; used > 0 {
			span.Limit = min(span.Limit, span.Budget.Bytes*len(rows)/used+1)
		}
	}
}

// byteCount is a writer that only counts.
type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// cursorTagLen is how much of a hash marks a cursor as this list's. A cursor gives no rights, so the
// mark only catches mistakes and need not be secret.
const cursorTagLen = 8

func writeCursor[K any](list string, after K) string {
	text := base64.RawURLEncoding.EncodeToString(store.JSON(after))
	return keyring.Digest(list + text)[:cursorTagLen] + text
}

func readCursor[K any](list, cursor string) (after K, err error) {
	if cursor == "" {
		return after, nil
	}
	text := cursor[min(cursorTagLen, len(cursor)):]
	key, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || cursor != keyring.Digest(list + text)[:cursorTagLen]+text || json.Unmarshal(key, &after) != nil {
		return after, schemas.NewProblem(schemas.CodeCursorInvalid, "")
	}
	return after, nil
}

// AsIs shows a row unchanged.
func AsIs[T any](row T) (T, bool) { return row, true }

// ListOfIDs lists what show makes of sorted IDs.
func ListOfIDs[T any](ids []schemas.ID, show func(schemas.ID) (T, bool)) List[schemas.ID, schemas.ID, T] {
	return List[schemas.ID, schemas.ID, T]{
		Fetch: func(span store.Span[schemas.ID]) ([]schemas.ID, error) {
			return After(ids, span, schemas.ID.Compare), nil
		},
		Key:  func(id schemas.ID) schemas.ID { return id },
		Show: show,
	}
}

// After cuts a span out of sorted keys.
func After[K any](sorted []K, span store.Span[K], compare func(a, b K) int) []K {
	start, found := slices.BinarySearchFunc(sorted, span.After, compare)
	if found {
		start++
	}
	return sorted[start:min(start+span.Limit, len(sorted))]
}
