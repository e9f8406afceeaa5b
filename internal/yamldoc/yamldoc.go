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

	"go.yaml.in/yaml/v3"

	"example.com/assent/internal/typo"
)

// Error is a fault at a place in a file. It never repeats the file's text, which may hold secrets.
type Error struct {
	Line, Column int
	Message      string
}

// Parse returns the file's first document that has content, or nil if there is none. A second one is
// an error. With a fault that lies after the first document, both are returned.
func Parse(text string) (root *yaml.Node, fault *Error) {
	text = tolerate(text)
	documents, err := decode(text)
	if err != nil {
		text = repair(text, err)
		documents, err = decode(text)
	}
	if unmask(documents); len(documents) > 0 {
		root = documents[0]
	}
	switch {
	case err != nil:
		fault = locate(text)
	case len(documents) > 1:
		fault = &Error{documents[1].Line, documents[1].Column, "only one YAML document is allowed"}
	}
	return root, fault
}

var noise = regexp.MustCompile(`^yaml: (line \d+: )?| '.*' referenced`)

func decode(text string) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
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
