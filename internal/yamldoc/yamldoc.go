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
)

// Error is a fault at a place in a file. It never repeats the file's text, which may hold secrets.
type Error struct {
	Line, Column int
	Message      string
}

// Parse returns the file's one document that has content, or nil if there is none.
func Parse(text string) (*yaml.Node, *Error) {
	text = version.ReplaceAllString(text, "%YAML 1.1")
	documents, err := decode(text)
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
	version = regexp.MustCompile(`(?m)^%YAML 1\.2`) // The library reads 1.2, but refuses its directive.
	noise   = regexp.MustCompile(`^yaml: (line \d+: )?| '.*' referenced`)
)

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
	indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " "))
	return &Error{i + 1, indent + 1, "not valid YAML: " + noise.ReplaceAllString(whole, "")}
}
