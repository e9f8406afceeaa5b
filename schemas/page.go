package schemas

// Page is one stretch of a list. An empty NextCursor ends the list.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitzero"`
}
