// Package pattern decides which strings match some of Cedar's `like` patterns and not others.
//
// It rests on one fact. Put a character that no pattern contains into a string, and only a wildcard
// can match it. So if such a string is a solution, there are infinitely many, and if none is, there
// are only finitely many.
package pattern

import (
	"context"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
)

// Hole stands for a character that no pattern contains. It is not UTF-8, so none can.
const Hole = "\xff"

// Pattern is a Cedar pattern.
type Pattern struct {
	segments []string
	match    func(types.String) bool
}

// New takes a pattern apart.
func New(p types.Pattern) (*Pattern, error) {
	// cedar-go shows the parts of a pattern only as JSON.
	data, err := p.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var parts []any
	if err := json.Unmarshal(data, &parts); err != nil {
		return nil, err
	}
	segments := []string{""}
	for _, part := range parts {
		if literal, ok := part.(map[string]any); ok {
			segments[len(segments)-1] += literal["Literal"].(string)
		} else {
			segments = append(segments, "")
		}
	}
	return &Pattern{segments, p.Match}, nil
}

// Segments returns the text before, between and after the wildcards.
func (p *Pattern) Segments() []string { return p.segments }

// Constraint says that a string matches a pattern, or that it does not.
type Constraint struct {
	Pattern *Pattern
	Matches bool
}

// MetBy reports whether s meets the constraint.
func (c Constraint) MetBy(s string) bool { return c.Pattern.match(types.String(s)) == c.Matches }

// Solution describes the strings that meet some constraints.
type Solution struct {
	// Template is a solution with at least one [Hole]. It is empty if solutions are finitely many.
	Template string
	// Otherwise Core has the indexes of a few constraints that only the strings in Only meet, which
	// may be none.
	Core []int
	Only []string
}

// Solve finds the strings that meet all constraints. The search can take exponential time, so it
// covers only the constraints that a simple candidate breaks, and gives up when ctx ends.
func Solve(ctx context.Context, constraints []Constraint) (Solution, error) {
	s := solver{all: constraints}
	var core []int
	for template, found := Hole, true; found; template, found = s.search(ctx, s.pick(core), true) {
		var rest []int
		for i, c := range constraints {
			if c.Matches && !c.MetBy(template) {
				rest = append(rest, i)
			}
		}
		candidate := s.extend(template, rest)
		broken := slices.IndexFunc(constraints, func(c Constraint) bool { return !c.MetBy(candidate) })
		if broken < 0 {
			return Solution{Template: candidate}, nil
		}
		if c := constraints[broken]; !c.Matches {
			core = append(core, shrink(rest, func(some []int) bool { return !c.MetBy(s.extend(template, some)) })...)
		}
		if !slices.Contains(core, broken) {
			core = append(core, broken)
		}
	}
	core = shrink(core, func(some []int) bool {
		_, found := s.search(ctx, s.pick(some), true)
		return !found
	})
	return Solution{Core: core, Only: s.enumerate(ctx, s.pick(core))}, s.err
}

type solver struct {
	all []Constraint
	err error // why a search was cut short
}

func (s *solver) pick(indexes []int) []Constraint {
	picked := make([]Constraint, len(indexes))
	for i, index := range indexes {
		picked[i] = s.all[index]
	}
	return picked
}

// extend puts the inner segments of some patterns into the template's first hole. Then it matches
// each of them whose start and end it had.
func (s *solver) extend(template string, indexes []int) string {
	var inner strings.Builder
	for _, c := range s.pick(indexes) {
		for i := 1; i < len(c.Pattern.segments)-1; i++ {
			inner.WriteString(Hole + c.Pattern.segments[i])
		}
	}
	return strings.Replace(template, Hole, inner.String()+Hole, 1)
}

// enumerate returns all solutions of constraints that have finitely many.
func (s *solver) enumerate(ctx context.Context, constraints []Constraint) (solutions []string) {
	for {
		solution, found := s.search(ctx, constraints, false)
		if !found {
			return solutions
		}
		solutions = append(solutions, solution)
		constraints = append(constraints, Constraint{Pattern: &Pattern{segments: []string{solution}}})
	}
}

// shrink removes each item without which the rest is still enough.
func shrink(items []int, enough func([]int) bool) []int {
	for i := range slices.Backward(items) {
		if fewer := slices.Concat(items[:i], items[i+1:]); enough(fewer) {
			items = fewer
		}
	}
	return items
}
