// Package yamldoc parses the YAML files that people write: settings, policy.yaml and cases.
package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/typo"
)

// Error is a fault at a place in a file. It never repeats the file's text, which may hold secrets.
type Error struct {
	Line, Column int
	Message      string
}

// Parse returns the file's one document that has content, or nil if there is none.
func Parse(text string) (*yaml.Node, *Error) {
	text = tolerate(text)
	documents, err := decode(text)
	if err != nil {
		text = strings.Map(mask, text)
		documents, err = decode(text)
		unmask(documents)
	}
	switch {
	case err != nil:
		return nil, locate(text)
	case len(documents) > 1:
		return nil, &Error{documents[1].Line, documents[1].Column, "only one YAML document is allowed"}
	case len(documents) == 1:
		return documents[0], nil
	}
	return nil, nil
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// The library reads YAML 1.2 but refuses its directive, and a tab before a comment or on an empty line.
	version   = regexp.MustCompile(`(?m)^%YAML 1\.2`)
	blankTabs = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#|$)`)
	noise     = regexp.MustCompile(`^yaml: (line \d+: )?| '.*' referenced`)
)

func tolerate(text string) string {
	text = lineEnds.Replace(strings.TrimLeft(text, "\uFEFF"))
	text = blankTabs.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\t", " ") })
	return version.ReplaceAllString(text, "%YAML 1.1")
}

// The library also refuses a question mark in {reason: why?}, and a control character even in a
// comment. To get them past it, mask moves them into a private use area, and unmask moves them back.
const privateUse = 0x10FE00

func mask(r rune) rune {
	if r == '?' || unicode.IsControl(r) && r != '\t' && r != '\n' && r != 0 {
		return privateUse + r
	}
	return r
}

func unmask(nodes []*yaml.Node) {
	for _, node := range nodes {
		node.Value = strings.Map(func(r rune) rune {
			if r&^0xFF == privateUse {
				return r - privateUse
			}
			return r
		}, node.Value)
		unmask(node.Content)
	}
}

func decode(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, root)
		}
	}
}

// locate finds the first line up to which the text has its syntax error. The library names only the
// line where the enclosing block began, and none if that is the first, hence the added line.
func locate(text string) *Error {
	lines := slices.Collect(strings.Lines(text))
	upTo := func(n int) string {
		_, err := decode("\n" + strings.Join(lines[:n], ""))
		return fmt.Sprint(err)
	}
	whole := upTo(len(lines))
	i := sort.Search(len(lines)-1, func(i int) bool { return upTo(i+1) == whole })
	// After a no-break space in place of a space, only the next line is wrong.
	if i > 0 && strings.ContainsFunc(lines[i-1], typo.Invisible) && !strings.ContainsFunc(lines[i], typo.Invisible) && !strings.Contains(lines[i-1], "#") {
		i--
	}
	indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " "))
	cause := noise.ReplaceAllString(whole, "")
	if strings.HasPrefix(lines[i][indent:], "\t") {
		cause = "indent with spaces, not tabs"
	}
	return &Error{i + 1, indent + 1, "not valid YAML: " + cause}
}
