package engine

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/assent/internal/typo"
)

// Finding is one fault in a policy folder. Line and Column count from 1, and are 0 when the fault
// is in the file or folder as a whole.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Source  string `json:"source,omitempty"` // the text of that line
}

// String returns "file:line:column: message", then the source line with a mark under the column.
func (f Finding) String() string {
	if f.Line == 0 {
		return cmp.Or(f.File, ".") + ": " + f.Message
	}
	text := fmt.Sprintf("%s:%d:%d: %s", f.File, f.Line, f.Column, f.Message)
	line := []rune(strings.ReplaceAll(f.Source, "\t", " "))
	if len(line) == 0 || f.Column < 1 || f.Column > len(line)+1 {
		return text
	}
	return fmt.Sprintf("%s\n    %s\n    %*s", text, string(line), f.Column, "^")
}

// Findings is the error of [ReadFolder] and [Load]: every fault at once, up to several hundred.
type Findings []Finding //nolint:errname // It is a list first, and an error second.

func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.String()
	}
	return strings.Join(lines, "\n")
}

// maxFindings is where the search for more ends, since placing each one takes a pass over its file.
const maxFindings = 500

func (fs Findings) full() bool { return len(fs) >= maxFindings }

// Err returns the findings sorted by position and without repeats, or nil if there are none.
func (fs Findings) Err() error {
	if len(fs) == 0 {
		return nil
	}
	slices.SortFunc(fs, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(fs)
}

// maxSourceLine keeps a file that is one long line from being repeated in every finding.
const maxSourceLine = 400

// Finding returns a finding at a line and column of one of the folder's files. If that line has a
// character that its author cannot see, the message names it.
func (f Folder) Finding(file string, line, column int, message string) Finding {
	finding := Finding{File: file, Line: line, Column: column, Message: message}
	for source := range strings.Lines(f[file]) {
		if line--; line == 0 {
			if len(source) <= maxSourceLine {
				finding.Message += typo.Hint(source)
				finding.Source = strings.TrimSuffix(source, "\n")
			}
			break
		}
	}
	return finding
}

// findingAt returns a finding at a byte offset.
func (f Folder) findingAt(file string, offset int, message string) Finding {
	line, column := Advance(1, 1, f[file][:offset])
	return f.Finding(file, line, column, message)
}

// Advance returns the position after text, which starts at line and column.
func Advance(line, column int, text string) (int, int) {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		line, column, text = line+strings.Count(text, "\n"), 1, text[last+1:]
	}
	return line, column + utf8.RuneCountInString(text)
}

// Nearest returns the valid name that was most likely meant, or "" if none is close.
func Nearest[S ~string](name S, valid iter.Seq[S]) S {
	typed := []rune(strings.ToLower(string(name)))
	var best S
	least := min(max(1, (len(typed)+1)/3)+1, len(typed))
	for candidate := range valid {
		meant := []rune(strings.ToLower(string(candidate)))
		if gap := len(meant) - len(typed); gap > least || -gap > least {
			continue
		}
		if d := typo.Distance(typed, meant); d < least || d == least && candidate < best {
			best, least = candidate, d
		}
	}
	return best
}

// Hint returns `; did you mean "x"?` for the [Nearest] name, to end a message with, or "".
func Hint[S ~string](name S, valid iter.Seq[S]) string {
	if nearest := Nearest(name, valid); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// hintOrList is [Hint], or failing that a list of the valid names if they are few.
func hintOrList[S ~string](name S, valid []S) string {
	const few = 16
	if hint := Hint(name, slices.Values(valid)); hint != "" || len(valid) == 0 || len(valid) > few {
		return hint
	}
	list := make([]string, len(valid))
	for i, candidate := range valid {
		list[i] = string(candidate)
	}
	return "; expected one of " + strings.Join(list, ", ")
}
