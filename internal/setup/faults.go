package setup

import (
	"fmt"
	"slices"
	"strings"
)

// FaultsError is all that is wrong with a file.
type FaultsError struct {
	File string  `json:"file"`
	List []Fault `json:"faults"`
}

// Fault is one mistake in a file.
type Fault struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (f *FaultsError) add(line int, format string, args ...any) {
	f.List = append(f.List, Fault{line, fmt.Sprintf(format, args...)})
}

func (f *FaultsError) err() error {
	if len(f.List) == 0 {
		return nil
	}
	slices.SortStableFunc(f.List, func(a, b Fault) int { return a.Line - b.Line })
	f.List = slices.Compact(f.List)
	return f
}

func (f *FaultsError) Error() string {
	var text strings.Builder
	text.WriteString("the file has faults, so nothing was changed")
	for _, fault := range f.List {
		fmt.Fprintf(&text, "\n%s:%d: %s", f.File, fault.Line, fault.Message)
	}
	return text.String()
}
