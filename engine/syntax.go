package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

const misplacedSlot = "the slots of a template are ?principal and ?resource, each in its own part of a rule's scope"

var (
	syntaxError   = regexp.MustCompile(`(?s)<input>:(\d+):(\d+)(?: "(?:[^"\\]|\\.)*")?: (.*)`)
	expectedToken = regexp.MustCompile(`^exact got (.*) want (.*)$`)
	unknownCall   = regexp.MustCompile("^`(.*)` is not a (method|function)")

	keywords = strings.Fields("permit forbid when unless principal action resource context true false")
	callable = strings.Fields(`contains containsAll containsAny isEmpty hasTag getTag datetime duration decimal ip
		offset durationSince toDate toTime toDays toHours toMinutes toSeconds toMilliseconds
		lessThan lessThanOrEqual greaterThan greaterThanOrEqual isIpv4 isIpv6 isLoopback isMulticast isInRange`)
)

// reportSyntax reports why the policy at start did not parse. It returns false if the rest of the file
// cannot be read, since after a missing quote every string is taken for code and all code for a string.
func (l *loader) reportSyntax(start ast.Position, text string, parsed rewritten, err error) (resume bool) {
	offset, message := 0, err.Error()
	if m := syntaxError.FindStringSubmatch(message); m != nil {
		offset, message = explainSyntax(text, min(len(text), parsed.original(number(m[1]), number(m[2]))), m[3])
	}
	offset, message = blameOpenString(text, offset, message)
	l.unparsed = true
	l.report(start.Filename, start.Offset+offset, message)
	return openString(text) < 0
}

// blameOpenString moves an error back to a string before it that may lack its closing quote.
func blameOpenString(text string, offset int, message string) (int, string) {
	if open := openString(text); open >= 0 && open <= offset {
		return open, "this string goes on past its line, so a quote may be missing; further on: " + message
	}
	return offset, message
}

// openString returns the offset of the first string that goes on past its line, or -1.
func openString(text string) int {
	for token := range Lex(text) {
		if token.Text[0] == '"' && strings.Contains(token.Text, "\n") {
			return token.Offset
		}
	}
	return -1
}

// explainSyntax rewords the parser's message, which comes with the place after the token at fault.
func explainSyntax(text string, offset int, message string) (int, string) {
	var last Lexeme
	for token := range Lex(text[:offset]) {
		last = token
	}
	if m := unknownCall.FindStringSubmatch(message); m != nil {
		return max(0, locate(text, m[1])), message + Hint(m[1], slices.Values(callable))
	}
	if strings.HasPrefix(last.Text, "?") {
		return last.Offset, misplacedSlot
	}
	hint := ""
	if !slices.Contains(keywords, last.Text) {
		hint = Hint(last.Text, slices.Values(keywords))
	}
	switch m := expectedToken.FindStringSubmatch(message); {
	case m != nil && m[1] == "":
		return offset, fmt.Sprintf("expected `%s`, found the end of the file", m[2])
	case m != nil:
		return last.Offset, fmt.Sprintf("expected `%s`, found `%s`%s", m[2], m[1], hint)
	case strings.HasPrefix(message, "unexpected effect"):
		return last.Offset, fmt.Sprintf("expected `permit` or `forbid`, found `%s`%s", last.Text, hint)
	case message == "invalid primary":
		return last.Offset, fmt.Sprintf("expected a value, found `%s`%s", cmp.Or(last.Text, ";"), hint)
	}
	return offset, message
}

// offsetOf returns the byte offset of a position in text.
func offsetOf(text string, line, column int) int {
	for offset, r := range text {
		if line == 1 {
			if column--; column <= 0 {
				return offset
			}
		} else if r == '\n' {
			line--
		}
	}
	return len(text)
}
