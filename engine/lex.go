package engine

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cedar-policy/cedar-go/types"
)

// Lexeme is a word, a quoted string or an operator of Cedar text. cedar-go keeps no positions within
// a policy, so findings take theirs from these.
type Lexeme struct {
	Text   string // as written, with a string's quotes
	Offset int    // in bytes
}

// Lex splits a policy or a schema, without its comments. It accepts any text.
func Lex(text string) iter.Seq[Lexeme] {
	return func(yield func(Lexeme) bool) {
		for offset := 0; offset < len(text); {
			length, significant := nextToken(text[offset:])
			if significant && !yield(Lexeme{text[offset : offset+length], offset}) {
				return
			}
			offset += length
		}
	}
}

func nextToken(text string) (length int, significant bool) {
	switch text[:min(2, len(text))] {
	case "//":
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), false
	case "/*":
		if comment, _, closed := strings.Cut(text[2:], "*/"); closed {
			return len(comment) + len("/**/"), false
		}
		return len(text), true
	case "&&", "||", "==", "!=", "<=", ">=", "::":
		return 2, true
	}
	r, length := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(r) {
		return length, false
	}
	switch first := text[0]; {
	case first == '"':
		for ; length < len(text) && text[length] != '"'; length++ {
			if text[length] == '\\' {
				length++
			}
		}
		return min(length+1, len(text)), true
	case inWord(first) || first == '?': // the start of a template's slot
		if end := strings.IndexFunc(text[length:], endsWord); end >= 0 {
			return length + end, true
		}
		return len(text), true
	}
	return length, true
}

func endsWord(r rune) bool {
	return unicode.IsSpace(r) || r < utf8.RuneSelf && !inWord(byte(r))
}

func inWord(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= 0x80
}

// statements yields the offset and text of each policy, from its first token to its semicolon.
func statements(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start, end := -1, 0
		for token := range Lex(text) {
			if start < 0 {
				start = token.Offset
			}
			if end = token.Offset + len(token.Text); token.Text == ";" {
				if !yield(start, text[start:end]) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, text[start:end])
		}
	}
}

// spells reports whether the token is the name, bare or in quotes.
func (t Lexeme) spells(name string) bool {
	return t.Text == name || t.Text[0] == '"' && t.Text == string(types.String(name).MarshalCedar())
}

// locate returns the offset of the first token in text that spells the name, or -1.
func locate(text, name string) int {
	for token := range Lex(text) {
		if token.spells(name) {
			return token.Offset
		}
	}
	return -1
}
