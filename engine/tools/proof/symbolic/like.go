package symbolic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/pattern"
)

// patterns is what the rules ask of unknown strings with like.
type patterns struct {
	st    *State
	tests []likeTest
	wires map[likeKey]Bit
}

// A likeTest says whether an unknown string matches a pattern. The circuit knows only about the
// pattern's start and end, and [patterns.refine] rejects the models that no strings fit.
type likeTest struct {
	subject *atom
	pattern *pattern.Pattern
	matches Bit
}

type likeKey struct {
	subject *atom
	pattern string
}

func (ps *patterns) like(arg Value, p types.Pattern) Field {
	subject, ok := as(arg, func(s sort) bool { return s == text })
	if !ok {
		return absent
	}
	return truth(ps.st.any(subject, func(a *atom) Bit {
		if s, ok := a.literal.(types.String); ok {
			return circuit.Const(p.Match(s))
		}
		key := likeKey{a, string(p.MarshalCedar())}
		if _, ok := ps.wires[key]; !ok {
			ps.wires[key] = ps.newTest(a, p)
		}
		return ps.wires[key]
	}))
}

func (ps *patterns) newTest(subject *atom, source types.Pattern) Bit {
	p, err := pattern.New(source)
	if err != nil {
		ps.st.err = err
		return no
	}
	segments := p.Segments()
	start, end := segments[0], []byte(segments[len(segments)-1])
	if len(segments) == 1 {
		return ps.st.sameAtom(subject, ps.st.literalAtom(types.String(start)))
	}
	slices.Reverse(end)
	matches := ps.st.c.And(ps.startsWith(&subject.first, []byte(start)), ps.startsWith(&subject.last, end))
	if len(segments) > 2 || start != "" && len(end) > 0 {
		matches = ps.st.c.And(matches, ps.st.c.Input())
	}
	ps.st.c.PreferFalse(avoidMembers, matches)
	ps.tests = append(ps.tests, likeTest{subject, p, matches})
	return matches
}

// startsWith compares unknown bytes with known ones, and adds as many unknown ones as that takes.
// Without these, each two patterns with different starts would cost a call of the solver to tell apart.
func (ps *patterns) startsWith(unknown *[]circuit.Word, known []byte) Bit {
	same := yes
	for i, b := range known {
		if i == len(*unknown) {
			word, _ := ps.st.c.InputWord(int64(pattern.Hole[0]), 8)
			*unknown = append(*unknown, word)
		}
		same = ps.st.c.And(same, ps.st.c.Equal((*unknown)[i], circuit.ConstWord(int64(b), 8)))
	}
	return same
}

// A likeGroup has the tests of all unknowns that are the same string in a model.
type likeGroup struct {
	code        code
	tests       []likeTest
	constraints []pattern.Constraint // for each test, what the model says
	template    string               // of the strings that meet them, once a [Reader] has solved them
}

func (ps *patterns) groups(m *circuit.Model) (groups []*likeGroup) {
	groupOf := map[*atom]*likeGroup{}
	for _, t := range ps.tests {
		if groupOf[t.subject] == nil {
			c := codeOf(m, t.subject)
			i := slices.IndexFunc(groups, func(g *likeGroup) bool { return g.code == c })
			if i < 0 {
				i, groups = len(groups), append(groups, &likeGroup{code: c})
			}
			groupOf[t.subject] = groups[i]
		}
		g := groupOf[t.subject]
		g.tests, g.constraints = append(g.tests, t), append(g.constraints, pattern.Constraint{Pattern: t.pattern, Matches: m.Holds(t.matches)})
	}
	return groups
}

// refine asserts an axiom that m breaks, unless there are strings that match as m says.
func (ps *patterns) refine(ctx context.Context, m *circuit.Model) {
	// An axiom can name a new literal, whose code the model may already have given to a string.
	for known := 0; known != len(ps.st.atoms[text]); {
		known = len(ps.st.atoms[text])
		for _, g := range ps.groups(m) {
			if n := int(g.code.n); n < known && ps.st.atoms[text][n].literal != nil {
				ps.refineLiteral(g, ps.st.atoms[text][n])
			} else {
				ps.refineUnknown(ctx, g)
			}
		}
	}
}

func (ps *patterns) refineLiteral(g *likeGroup, literal *atom) {
	for i, t := range g.tests {
		if c := g.constraints[i]; !c.MetBy(string(literal.literal.(types.String))) {
			ps.st.c.Assert(ps.st.c.Implies(ps.st.sameAtom(t.subject, literal), ps.st.c.Xor(t.matches, circuit.Const(c.Matches))))
		}
	}
}

// refineUnknown leaves alone constraints with infinitely many solutions, as one of those differs
// from every other string. Of any others it asserts that the string is one of their solutions.
func (ps *patterns) refineUnknown(ctx context.Context, g *likeGroup) {
	solution, err := pattern.Solve(ctx, g.constraints)
	if err != nil {
		ps.st.err = err
	}
	if err != nil || solution.Template != "" {
		return
	}
	subject, premise, isSolution := g.tests[solution.Core[0]].subject, yes, no
	for _, i := range solution.Core {
		asModel := ps.st.c.Xor(g.tests[i].matches, circuit.Const(!g.constraints[i].Matches))
		premise = ps.st.c.Ands(premise, asModel, ps.st.sameAtom(subject, g.tests[i].subject))
	}
	for _, s := range solution.Only {
		isSolution = ps.st.c.Or(isSolution, ps.st.sameAtom(subject, ps.st.literalAtom(types.String(s))))
	}
	ps.st.c.Assert(ps.st.c.Implies(premise, isSolution))
}

// inventMatching returns a string that matches as the model says, and that nothing else in the
// example has. It returns nil if no pattern bears on the string.
func (r *Reader) inventMatching(c code) types.Value {
	i := slices.IndexFunc(r.likes, func(g *likeGroup) bool { return g.code == c })
	if i < 0 {
		return nil
	}
	constraints, template := r.likes[i].constraints, r.likes[i].template
	// Readable text may happen to match a pattern. Characters for private use come last, and do not.
	for n := 1; template != ""; n++ {
		const letters = "xyzabcdefghijklmnopqrstuvw"
		filler := string(rune(0xF0000 + n))
		if n <= len(letters) && template == pattern.Hole {
			filler = fmt.Sprint("other-", n)
		} else if n <= len(letters) {
			filler = letters[n-1 : n]
		}
		s := strings.ReplaceAll(template, pattern.Hole, filler)
		if !r.taken[types.String(s)] && !slices.ContainsFunc(constraints, func(c pattern.Constraint) bool { return !c.MetBy(s) }) {
			r.taken[types.String(s)] = true
			return types.String(s)
		}
	}
	return nil
}
