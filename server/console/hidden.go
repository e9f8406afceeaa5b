package console

import (
	"fmt"
	"strings"
	"unicode"
)

// span is a part of a text. A Hidden one spells out characters as [U+202E].
type span struct {
	Text   string
	Hidden bool
}

// isHidden reports whether a character could reorder a text, hide in it, or pass for a space.
func isHidden(r rune) bool {
	const brailleBlank = '\u2800'
	return r != '\n' && r != '\t' &&
		(!unicode.IsPrint(r) || r == brailleBlank || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// exact spells out every hidden character, for text that a tool will act on.
func exact(text string) []span { return spellOut(text, isHidden) }

// visible spells out the hidden characters of prose, so that people approve what they read. It leaves
// those that emoji, several scripts and ordinary typography need.
func visible(text string) string {
	var shown strings.Builder
	for _, part := range spellOut(text, func(r rune) bool {
		return isHidden(r) && !unicode.Is(unicode.Zs, r) && !strings.ContainsRune("\r\u200c\u200d\ufe0e\ufe0f", r)
	}) {
		shown.WriteString(part.Text)
	}
	return shown.String()
}

func spellOut(text string, hidden func(rune) bool) (spans []span) {
	for text != "" {
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return !hidden(r) })
		plain := text[:len(text)-len(rest)]
		text = strings.TrimLeftFunc(rest, hidden)
		var spelled strings.Builder
		for _, r := range rest[:len(rest)-len(text)] {
			fmt.Fprintf(&spelled, "[%U]", r)
		}
		if spans = append(spans, span{Text: plain}); spelled.Len() > 0 {
			spans = append(spans, span{Text: spelled.String(), Hidden: true})
		}
	}
	return spans
}
