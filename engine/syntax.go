package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/x/exp/ast"
)

var (
	syntaxError   = regexp.MustCompile(`(?s)<input>:(\d+):(\d+)(?: "(?:[^"\\]|\\.)*")?: (.*)`)
	expectedToken = regexp.MustCompile(`^exact got (.*) want (.*)$`)
	unknownCall   = regexp.MustCompile("^`(.*)` is not a (method|function)")

	keywords = strings.Fields("permit forbid when unless principal action resource context true false")
	callable = strings.Fields(`contains containsAll containsAny isEmpty hasTag getTag datetime duration decimal ip
		offset durationSince toDate toTime toDays toHours toMinutes toSeconds toMilliseconds
		lessThan lessThanOrEqual greaterThan greaterThanOrEqual isIpv4 isIpv6 isLoopback isMulticast isInRange`)
)

// reportSyntax reports why the policy at start did not parse.
func (l *loader) reportSyntax(start ast.Position, text string, err error) {
	offset, message := 0, err.Error()
	if m := syntaxError.FindStringSubmatch(message); m != nil {
		offset, message = explainSyntax(text, offsetOf(text, number(m[1]), number(m[2])), m[3])
	}
	l.unparsed = true
	l.findings = append(l.findings, l.folder.findingAt(start.Filename, start.Offset+offset, message))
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
	if last.Text == "?" {
		return last.Offset, "templates are not supported; write the linked policy out"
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
