package cases

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/explain"
)

// ErrNoCases is the verdict on a folder that tests nothing.
var ErrNoCases = errors.New("no cases, so nothing is tested; add some under tests/")

// Result is a case with the answer that it got.
type Result struct {
	Case
	Got    engine.Decision `json:"actual"`
	Passed bool            `json:"passed"`
	// Explanation is there if the case failed.
	Explanation *explain.Explanation `json:"explanation,omitzero"`
	// Hint names a likely slip in the expected reason.
	Hint string `json:"hint,omitzero"`
}

// Summary says in three lines how a case failed.
func (r Result) Summary() string {
	return fmt.Sprintf("%s:%d: %s\n  expected: %s%s\n  actual:   %s", r.File, r.Line, r.Name, r.Want, r.Hint, explain.Answer(r.Got))
}

// Results are those of one run, in the order of the cases.
type Results []Result

// Run decides each case.
func Run(rules *engine.Rules, cases []Case) Results {
	reasons := Reasons(rules)
	results := make(Results, len(cases))
	for i, c := range cases {
		got := rules.Evaluate(c.Request)
		results[i] = Result{Case: c, Got: got, Passed: c.Want.MetBy(got)}
		if results[i].Passed {
			continue
		}
		results[i].Explanation = new(explain.Request(rules, c.Request))
		if c.Want.Reason != "" && !slices.Contains(reasons, c.Want.Reason) {
			results[i].Hint = ", which no rule gives" + engine.Hint(c.Want.Reason, slices.Values(reasons))
		}
	}
	return results
}

// Reasons returns every reason that the rules can give, sorted.
func Reasons(rules *engine.Rules) []string {
	reasons := []string{engine.ReasonNotPermitted, engine.ReasonEvaluationError}
	if rules.Schema().IsTool(engine.AnyTool) {
		reasons = append(reasons, engine.ReasonApprovalRequired, engine.ReasonInvalidArguments, engine.ReasonAmbiguousPath)
	}
	for _, rule := range rules.All() {
		if rule.Reason != "" {
			reasons = append(reasons, rule.Reason)
		}
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// Failures returns the results that did not pass.
func (rs Results) Failures() Results {
	return slices.DeleteFunc(slices.Clone(rs), func(r Result) bool { return r.Passed })
}

// Err returns nil if there are cases and all of them passed. Otherwise it says which did not.
func (rs Results) Err() error {
	if len(rs) == 0 {
		return ErrNoCases
	}
	var summaries []string
	for _, r := range rs.Failures() {
		summaries = append(summaries, r.Summary())
	}
	if summaries == nil {
		return nil
	}
	return fmt.Errorf("%d of %d cases fail:\n%s", len(summaries), len(rs), strings.Join(summaries, "\n"))
}

// WriteJUnit writes the results as JUnit XML, with one suite for each file.
func (rs Results) WriteJUnit(w io.Writer) error {
	type failure struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Line    int      `xml:"line,attr"`
		Failure *failure `xml:"failure"`
	}
	type suite struct {
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Cases    []testCase `xml:"testcase"`
	}
	var report struct {
		XMLName xml.Name `xml:"testsuites"`
		Suites  []*suite `xml:"testsuite"`
	}
	var s *suite
	for _, r := range rs {
		if s == nil || s.Name != r.File {
			s = &suite{Name: r.File}
			report.Suites = append(report.Suites, s)
		}
		c := testCase{Name: r.Name, Class: r.File, Line: r.Line}
		if !r.Passed {
			s.Failures++
			c.Failure = &failure{fmt.Sprintf("expected %s, got %s", r.Want, explain.Answer(r.Got)), r.Explanation.String()}
		}
		s.Tests, s.Cases = s.Tests+1, append(s.Cases, c)
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
