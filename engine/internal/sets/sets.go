// Package sets treats slices as sets that keep their order. It modifies none that it is given.
package sets

import "slices"

// Union returns a, then what only b has.
func Union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, member := range b {
		if !slices.Contains(a, member) {
			a = append(a, member)
		}
	}
	return a
}

// Overlap reports whether a and b have a member in common.
func Overlap[T comparable](a, b []T) bool {
	for _, member := range a {
		if slices.Contains(b, member) {
			return true
		}
	}
	return false
}

// Subset reports whether whole has every member of part.
func Subset[T comparable](part, whole []T) bool {
	for _, member := range part {
		if !slices.Contains(whole, member) {
			return false
		}
	}
	return true
}

// Ancestors returns all that parents leads to from start, the nearest first.
func Ancestors[T comparable](start T, parents func(T) []T) (all []T) {
	seen := map[T]bool{}
	for queue := []T{start}; len(queue) > 0; queue = queue[1:] {
		for _, parent := range parents(queue[0]) {
			if !seen[parent] {
				seen[parent], queue, all = true, append(queue, parent), append(all, parent)
			}
		}
	}
	return all
}
