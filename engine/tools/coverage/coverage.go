// Package coverage counts how often each rule matched, and how often each of its conditions was
// true and false.
package coverage

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/conditions"
)

// Report is the coverage of a folder's own rules, in reading order.
type Report struct {
	Rules []*Rule `json:"rules"`
}

// Rule is the coverage of one rule.
type Rule struct {
	ID         string       `json:"id"`
	File       string       `json:"file"`
	Line       int          `json:"line"`
	Column     int          `json:"column"`
	Matched    int          `json:"matched"`
	Conditions []*Condition `json:"conditions"`

	clauses []conditions.Clause
}

// Condition is the coverage of one condition. It counts only where Cedar would evaluate it.
type Condition struct {
	Text   string `json:"text"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	True   int    `json:"true"`
	False  int    `json:"false"`
}

// Measure runs the cases through every stage. Of an overlay, only its own rules are measured.
func Measure(rules *engine.Rules, list []cases.Case) Report {
	var report Report
	byID, counts := map[string]*Rule{}, map[*conditions.Expr]*Condition{}
	for _, rule := range rules.All() {
		if rule.Builtin && rules.Manifest().Overlay {
			continue
		}
		r := &Rule{ID: rule.ID, File: rule.File, Line: rule.Line, Column: rule.Column, clauses: conditions.Of(&rule)}
		for _, clause := range r.clauses {
			for e := range clause.Body.Conditions() {
				counts[e] = &Condition{Text: e.Text, Line: e.Line, Column: e.Column}
				r.Conditions = append(r.Conditions, counts[e])
			}
		}
		byID[rule.ID], report.Rules = r, append(report.Rules, r)
	}
	count := func(e *conditions.Expr, value conditions.Value) {
		switch value {
		case conditions.True:
			counts[e].True++
		case conditions.False:
			counts[e].False++
		}
	}
	for _, c := range list {
		trace := rules.Trace(c.Request)
		for _, step := range trace.Steps {
			env := conditions.Env(trace, step)
			for _, rule := range step.Rules {
				if r := byID[rule.ID]; r != nil && conditions.InScope(rule.Policy, env) {
					if value, _ := conditions.Match(r.clauses, env, count); value == conditions.True {
						r.Matched++
					}
				}
			}
		}
	}
	return report
}

// Gaps returns the rules that never matched, and the conditions that were not seen both ways.
func (r Report) Gaps() (gaps engine.Findings) {
	for _, rule := range r.Rules {
		if rule.Matched == 0 {
			gaps = append(gaps, engine.Finding{File: rule.File, Line: rule.Line, Column: rule.Column, Message: rule.ID + " never matched"})
		}
		for _, c := range rule.Conditions {
			if never := c.never(); never != "" {
				gaps = append(gaps, engine.Finding{File: rule.File, Line: c.Line, Column: c.Column, Message: "never " + never + ": " + c.Text})
			}
		}
	}
	return gaps
}

func (c Condition) never() string {
	switch {
	case c.True == 0 && c.False == 0:
		return "evaluated"
	case c.True == 0:
		return "true"
	case c.False == 0:
		return "false"
	}
	return ""
}

// String returns the totals.
func (r Report) String() string {
	var matched, all, both int
	for _, rule := range r.Rules {
		matched += min(rule.Matched, 1)
		for _, c := range rule.Conditions {
			all, both = all+1, both+min(c.True, c.False, 1)
		}
	}
	return fmt.Sprintf("%d of %d rules matched, %d of %d conditions seen both true and false", matched, len(r.Rules), both, all)
}

// WriteLCOV writes the report as an LCOV trace file, in which a condition is a block with two
// branches. dir is where the folder lies.
func (r Report) WriteLCOV(w io.Writer, dir string) error {
	var b strings.Builder
	lines, block := map[int]int{}, 0
	for i, rule := range r.Rules {
		if i == 0 || r.Rules[i-1].File != rule.File {
			fmt.Fprintf(&b, "SF:%s\n", path.Join(dir, rule.File))
		}
		lines[rule.Line] += rule.Matched
		for _, c := range rule.Conditions {
			fmt.Fprintf(&b, "BRDA:%d,%d,0,%d\nBRDA:%[1]d,%[2]d,1,%[4]d\n", c.Line, block, c.True, c.False)
			lines[c.Line] += c.True + c.False
			block++
		}
		if i == len(r.Rules)-1 || r.Rules[i+1].File != rule.File {
			for _, line := range slices.Sorted(maps.Keys(lines)) {
				fmt.Fprintf(&b, "DA:%d,%d\n", line, lines[line])
			}
			b.WriteString("end_of_record\n")
			clear(lines)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
