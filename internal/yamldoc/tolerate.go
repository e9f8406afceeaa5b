package yamldoc

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
)

// The library follows YAML 1.1 in a few things that YAML 1.2 and editors see otherwise. This file
// rewrites those, and keeps every line where it is.

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	version    = regexp.MustCompile(`(?m)^%YAML 1\.2`)
	blankTabs  = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#|$)`)
	jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]\w\w\\u\w{4}|\\.`)
)

// tolerate takes care of what is safe to change in any file.
func tolerate(text string) string {
	text = lineEnds.Replace(strings.TrimLeft(text, "\uFEFF"))
	text = blankTabs.ReplaceAllStringFunc(text, func(start string) string { return strings.ReplaceAll(start, "\t", " ") })
	return strings.Map(mask, version.ReplaceAllString(text, "%YAML 1.1"))
}

// repair takes care of what the library has refused: the question mark in {reason: why?}, and JSON's
// escapes of a slash and of an emoji.
func repair(text string, refusal error) string {
	if strings.Contains(refusal.Error(), "escape") {
		text = jsonEscape.ReplaceAllStringFunc(text, func(escape string) (plain string) {
			if escape != `\/` && len(escape) < len(`\ud83d\ude00`) || json.Unmarshal([]byte(`"`+escape+`"`), &plain) != nil {
				return escape
			}
			return plain
		})
	}
	return strings.ReplaceAll(text, "?", string(rune(privateUse+'?')))
}

// privateUse is added to a character that the library must not see.
const privateUse = 0x100000

// mask hides control characters, which the library refuses even in a comment, and Unicode's line
// separators, at which it would end one.
func mask(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) && r != '\t' && r != '\n' && r != 0 {
		return privateUse + r
	}
	return r
}

func unmask(nodes []*yaml.Node) {
	for _, node := range nodes {
		node.Value = strings.Map(func(r rune) rune {
			if plain := r - privateUse; plain == '?' || plain > 0 && mask(plain) == r {
				return plain
			}
			return r
		}, node.Value)
		unmask(node.Content)
	}
}
