// Package typo finds what a person cannot see in text that they typed or pasted.
package typo

import (
	"fmt"
	"strings"
	"unicode"
)

// Invisible reports whether a character shows as nothing or as a space, and is no ASCII white space.
func Invisible(r rune) bool {
	return !strings.ContainsRune(" \t\n\r", r) &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Hint ends a message about a line or a value by naming its first character that is invisible, or
// that a word processor puts in the place of a quote or a hyphen. It returns "" if there is none.
func Hint(text string) string {
	for i, r := range []rune(text) {
		switch {
		case Invisible(r):
			return fmt.Sprintf(" (character %d is invisible: %U)", i+1, r)
		case unicode.In(r, unicode.Pi, unicode.Pf, unicode.Pd) && r != '-':
			return fmt.Sprintf(" (character %d is a typographic quote or dash: %U)", i+1, r)
		}
	}
	return ""
}

// Distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func Distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(last[j], last[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = last[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
