package engine

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/assent/internal/typo"
)

// hiddenLine matches where an editor may show a new line within a comment, and Cedar sees none.
var hiddenLine = regexp.MustCompile(`//.*([\x{85}\x{2028}\x{2029}\v\f]).*\S`)

// warnOfCharacters finds the rules that do not say what a reader sees.
func (l *loader) warnOfCharacters(s *Schema) {
	served := s.Served()
	for _, file := range l.folder.policies() {
		text, end := l.folder[file], 0
		checkComments := func(upTo int) {
			if at := hiddenLine.FindStringSubmatchIndex(text[end:upTo]); at != nil {
				l.warn(file, end+at[2], "this comment goes on past what looks like the end of its line")
			}
		}
		var before [3]string
		for token := range Lex(text) {
			checkComments(token.Offset)
			switch i := strings.IndexFunc(token.Text, pasted); {
			case token.Text[0] != '"' || before[0] == "@":
			case served && !norm.NFC.IsNormalString(token.Text):
				l.warn(file, token.Offset, `this string has an accent apart from its letter, so it differs from the same text as typed; type it again, or write the accent as \u{...}`)
			case i >= 0 && served:
				r, _ := utf8.DecodeRuneInString(token.Text[i:])
				l.warn(file, token.Offset+i, fmt.Sprintf(`this string is not what it looks like; delete the character, or write \u{%x} if you mean it`, r))
			}
			before, end = [3]string{before[1], before[2], token.Text}, token.Offset+len(token.Text)
		}
		checkComments(len(text))
	}
}

// pasted reports whether a character is invisible, and no part of how some script or emoji is spelled.
func pasted(r rune) bool {
	return typo.Invisible(r) && !unicode.In(r, unicode.Join_Control, unicode.Variation_Selector)
}
