package symbolic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"

	"example.com/assent/engine/tools/proof/circuit"
	"example.com/assent/engine/tools/proof/pattern"
)

// A likeTest says whether an unknown string matches a pattern. The circuit knows only about the
// pattern's start and end, and [State.refinePatterns] rejects the models that no strings fit.
type likeTest struct {
	subject *atom
	pattern *pattern.Pattern
	matches Bit
}

type likeKey struct {
	subject *atom
	pattern string
}

func (st *State) like(arg Value, p types.Pattern) Field {
	subject, ok := as(arg, func(s sort) bool { return s == text })
	if !ok {
		return absent
	}
	return truth(st.any(subject, func(a *atom) Bit {
		if s, ok := a.literal.(types.String); ok {
			return circuit.Const(p.Match(s))
		}
		key := likeKey{a, string(p.MarshalCedar())}
		if _, ok := st.likeWires[key]; !ok {
			st.likeWires[key] = st.newLikeTest(a, p)
		}
		return st.likeWires[key]
	}))
}

func (st *State) newLikeTest(subject *atom, source types.Pattern) Bit {
	p, err := pattern.New(source)
	if err != nil {
		st.err = err
		return no
	}
	segments := p.Segments()
	start, end := segments[0], []byte(segments[len(segments)-1])
	if len(segments) == 1 {
		return st.sameAtom(subject, st.literalAtom(types.String(start)))
	}
	slices.Reverse(end)
	matches := st.And(st.startsWith(&subject.first, []byte(start)), st.startsWith(&subject.last, end))
	if len(segments) > 2 || start != "" && len(end) > 0 {
		matches = st.And(matches, st.Input())
	}
	st.PreferFalse(avoidMembers, matches)
	st.likeTests = append(st.likeTests, likeTest{subject, p, matches})
	return matches
}

// startsWith compares unknown bytes with known ones, and adds as many unknown ones as that takes.
// Without these, each two patterns with different starts would cost a call of the solver to tell apart.
func (st *State) startsWith(unknown *[]circuit.Word, known []byte) Bit {
	same := yes
	for i, b := range known {
		if i == len(*unknown) {
			word, _ := st.InputWord(int64(pattern.Hole[0]), 8)
			*unknown = append(*unknown, word)
		}
		same = st.And(same, st.Equal((*unknown)[i], circuit.ConstWord(int64(b), 8)))
	}
	return same
}

// A likeGroup has the tests of all unknowns that are the same string in a model.
type likeGroup struct {
	code        code
	tests       []likeTest
	constraints []pattern.Constraint // for each test, what the model says
}

func (st *State) likeGroups(m *circuit.Model) (groups []*likeGroup) {
	groupOf := map[*atom]*likeGroup{}
	for _, t := range st.likeTests {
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

// refinePatterns asserts an axiom that m breaks, unless there are strings that match as m says.
func (st *State) refinePatterns(m *circuit.Model) {
	// An axiom can name a new literal, whose code the model may already have given to a string.
	for known := 0; known != len(st.atoms[text]); {
		known = len(st.atoms[text])
		for _, g := range st.likeGroups(m) {
			if n := int(g.code.n); n < known && st.atoms[text][n].literal != nil {
				st.refineLiteral(g, st.atoms[text][n])
			} else {
				st.refineUnknown(g)
			}
		}
	}
}

func (st *State) refineLiteral(g *likeGroup, literal *atom) {
	for i, t := range g.tests {
		if c := g.constraints[i]; !c.MetBy(string(literal.literal.(types.String))) {
			st.Assert(st.Implies(st.sameAtom(t.subject, literal), st.Xor(t.matches, circuit.Const(c.Matches))))
		}
	}
}

// refineUnknown leaves alone constraints with infinitely many solutions, as one of those differs
// from every other string. Of any others it asserts that the string is one of their solutions.
func (st *State) refineUnknown(g *likeGroup) {
	solution, err := pattern.Solve(st.ctx, g.constraints)
	if err != nil {
		st.err = err
	}
	if err != nil || solution.Template != "" {
		return
	}
	subject, premise, isSolution := g.tests[solution.Core[0]].subject, yes, no
	for _, i := range solution.Core {
		asModel := st.Xor(g.tests[i].matches, circuit.Const(!g.constraints[i].Matches))
		premise = st.Ands(premise, asModel, st.sameAtom(subject, g.tests[i].subject))
	}
	for _, s := range solution.Only {
		isSolution = st.Or(isSolution, st.sameAtom(subject, st.literalAtom(types.String(s))))
	}
	st.Assert(st.Implies(premise, isSolution))
}

// inventMatching returns a string that matches as the model says, and that nothing else in the
// example has. It returns nil if no pattern bears on the string.
func (r *Reader) inventMatching(c code) types.Value {
	i := slices.IndexFunc(r.likes, func(g *likeGroup) bool { return g.code == c })
	if i < 0 {
		return nil
	}
	constraints := r.likes[i].constraints
	solution, _ := pattern.Solve(r.state.ctx, constraints)
	// Readable text may happen to match a pattern. Characters for private use come last, and do not.
	for n := 1; solution.Template != ""; n++ {
		const letters = "xyzabcdefghijklmnopqrstuvw"
		filler := string(rune(0xF0000 + n))
		if n <= len(letters) && solution.Template == pattern.Hole {
			filler = fmt.Sprint("other-", n)
		} else if n <= len(letters) {
			filler = letters[n-1 : n]
		}
		s := strings.ReplaceAll(solution.Template, pattern.Hole, filler)
		if !r.taken[types.String(s)] && !slices.ContainsFunc(constraints, func(c pattern.Constraint) bool { return !c.MetBy(s) }) {
			r.taken[types.String(s)] = true
			return types.String(s)
		}
	}
	return nil
}
