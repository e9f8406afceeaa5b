package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/assent/internal/typo"
)

// hiddenLine matches where an editor may show a new line within a comment, and Cedar sees none.
var hiddenLine = regexp.MustCompile(`//.*([\x{85}\x{2028}\x{2029}\v\f]).*\S`)

// warnOfCharacters finds the rules and links that do not say what a reader sees. It reads the folder as it
// was written, since a translation from JSON spells such characters out.
func (l *loader) warnOfCharacters(written Folder, s *Schema) {
	served, links := s.Served(), written.files(linksFile)
	for _, file := range append(written.policies(), links...) {
		text, end := written[file], 0
		warn := func(offset int, message string) {
			if !l.warnings.full() {
				l.warnings = append(l.warnings, written.findingAt(file, offset, message))
			}
		}
		checkComments := func(upTo int) {
			if at := hiddenLine.FindStringSubmatchIndex(text[end:upTo]); at != nil {
				warn(end+at[2], "this comment goes on past what looks like the end of its line")
			}
		}
		inJSON := isJSON(file) || slices.Contains(links, file)
		var before [3]string
		inAnnotations := false
		for token := range Lex(text) {
			checkComments(token.Offset)
			inAnnotations = token.Text != "}" && (inAnnotations || inJSON && before == [3]string{`"annotations"`, ":", "{"})
			switch i := strings.IndexFunc(token.Text, isStrayInvisible); {
			case !served || token.Text[0] != '"' || before[0] == "@" || inAnnotations:
			case !norm.NFC.IsNormalString(token.Text):
				warn(token.Offset, `this string has an accent apart from its letter, so it differs from the same text as typed; type it again, or write the accent as an escape`)
			case i >= 0:
				r, _ := utf8.DecodeRuneInString(token.Text[i:])
				warn(token.Offset+i, "this string is not what it looks like; delete the character, or write "+escaped(r, inJSON)+" if you mean it")
			}
			before, end = [3]string{before[1], before[2], token.Text}, token.Offset+len(token.Text)
		}
		checkComments(len(text))
	}
}

func escaped(r rune, inJSON bool) (text string) {
	if !inJSON {
		return fmt.Sprintf(`\u{%x}`, r)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		text += fmt.Sprintf(`\u%04x`, unit)
	}
	return text
}

// isStrayInvisible reports whether a character is invisible, and no part of how some script or emoji is spelled.
func isStrayInvisible(r rune) bool {
	return typo.Invisible(r) && !unicode.In(r, unicode.Join_Control, unicode.Variation_Selector)
}
