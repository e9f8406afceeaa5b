package client

import (
	"context"
	"iter"
	"slices"

	"example.com/assent/schemas"
)

// All yields every item of a list, and fetches each page when it is needed. An error ends it.
//
//	for space, err := range client.All(ctx, c.ListSpaces) {
func All[T any](ctx context.Context, list func(context.Context, ...Option) (schemas.Page[T], error), opts ...Option) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for next := opts; ; {
			page, err := list(ctx, next...)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.NextCursor == "" {
				return
			}
			next = append(slices.Clip(opts), Query("cursor", page.NextCursor))
		}
	}
}

// AllIn is [All] for a list that belongs to the object with this ID.
//
//	for message, err := range client.AllIn(ctx, c.ListThreadMessages, threadID) {
func AllIn[T any](
	ctx context.Context, list func(context.Context, schemas.ID, ...Option) (schemas.Page[T], error), id schemas.ID, opts ...Option,
) iter.Seq2[T, error] {
	return All(ctx, func(ctx context.Context, opts ...Option) (schemas.Page[T], error) { return list(ctx, id, opts...) }, opts...)
}

// Collect returns all of a list, which it fetches in the largest pages.
func Collect[T any](ctx context.Context, list func(context.Context, ...Option) (schemas.Page[T], error), opts ...Option) (items []T, err error) {
	for item, err := range All(ctx, list, append([]Option{Query("limit", "1000")}, opts...)...) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// CollectIn is [Collect] for a list that belongs to the object with this ID.
func CollectIn[T any](
	ctx context.Context, list func(context.Context, schemas.ID, ...Option) (schemas.Page[T], error), id schemas.ID, opts ...Option,
) ([]T, error) {
	return Collect(ctx, func(ctx context.Context, opts ...Option) (schemas.Page[T], error) { return list(ctx, id, opts...) }, opts...)
}
