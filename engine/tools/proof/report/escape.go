package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	longestSpan = 200 // in characters
	longestList = 100
)

// code returns text as a code span on one line.
func code(text string) string {
	text = visible(text)
	if runes := []rune(text); len(runes) > longestSpan {
		text = string(runes[:longestSpan]) + "..."
	}
	// The parser takes one space off each end, which keeps a backtick there apart from the delimiter.
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return delimiter(text) + text + delimiter(text)
}

// delimiter returns a run of backticks that is longer than any in text.
func delimiter(text string) string {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

// codes lists texts in a sentence.
func codes(texts []string) string {
	var spans []string
	for _, text := range texts[:min(len(texts), longestList)] {
		spans = append(spans, code(text))
	}
	if more := len(texts) - len(spans); more > 0 {
		spans = append(spans, fmt.Sprint(more, " more"))
	}
	if last := len(spans) - 1; last > 0 {
		return strings.Join(spans[:last], ", ") + " and " + spans[last]
	}
	return strings.Join(spans, "")
}

// GitHub's parser knows no span delimiter of over 80 backticks, and ends any fence at 255, so a run
// that long cannot be quoted.
var longRuns = strings.NewReplacer(strings.Repeat("`", 32), strings.Repeat("`", 31)+`\x60`)

// visible spells out the characters that cannot be seen or that would reorder what can, and breaks
// up long runs of backticks.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\t' {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return longRuns.Replace(b.String())
}
