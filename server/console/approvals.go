package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type approvalsPage struct {
	Items []item
	// Open are those of the items that still wait.
	Open  []schemas.ID
	First bool
	// Full says that more is waiting than the page has room for.
	Full bool
	// Older is the address of the next page, if there is one.
	Older string
}

// listEnd stands for the cursor of a list that has no more pages.
const listEnd = "end"

// waiting returns the part of a list that the page's parameter of that name leads to, and the next cursor.
func waiting[T any](v *pageView, name string, list func(context.Context, ...client.Option) (schemas.Page[T], error), filter ...client.Option) ([]T, string, error) {
	if v.Param(name) == listEnd {
		return nil, listEnd, nil
	}
	page, err := list(v.r.Context(), append(filter, client.Query("limit", "10"), client.Query("cursor", v.Param(name)))...)
	return page.Items, cmp.Or(page.NextCursor, listEnd), err
}

// loadApprovals keeps what the browser shows where it is, and puts what is new after it.
func loadApprovals(v *pageView) (any, error) {
	if err := v.follow(""); err != nil {
		return nil, err
	}
	cards, nextCards, err := waiting(v, "cards", v.client.ListApprovals)
	if err != nil {
		return nil, err
	}
	calls, nextCalls, err := waiting(v, "calls", v.client.ListCalls, client.Query("answerable", "true"))
	if err != nil {
		return nil, err
	}
	var arrived []schemas.ID
	for _, card := range cards {
		arrived = append(arrived, card.Message.ID)
	}
	for _, call := range calls {
		arrived = append(arrived, call.ID)
	}
	slices.SortFunc(arrived, func(a, b schemas.ID) int { return b.Compare(a) })
	ids := distinct(append(shownIDs(v), arrived...))

	p := approvalsPage{First: v.Param("cards") == "" && v.Param("calls") == "", Full: len(ids) > maxShown}
	if nextCards != listEnd || nextCalls != listEnd {
		p.Older = home + "?" + url.Values{"cards": {nextCards}, "calls": {nextCalls}}.Encode()
	}
	p.Items, err = loadItems(v, ids[:min(len(ids), maxShown)])
	for _, it := range p.Items {
		if it.open() {
			p.Open = append(p.Open, it.ID)
		}
	}
	return p, err
}
