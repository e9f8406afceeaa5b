package symbolic

import (
	"slices"
	"strings"

	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// An unknown is an expression whose result the solver is free to choose. That hides no request from
// a proof, but it admits examples that are not real.
type unknown struct {
	expression ast.IsNode
	wire       Bit
}

// Unknowns returns the expressions behind goal that are not modelled exactly.
func (w *World) Unknowns(goal Bit) []string {
	seen := map[Bit]bool{}
	var visit func(Bit)
	visit = func(b Bit) {
		if b = b.Var().Pos(); b != 0 && !seen[b] {
			seen[b] = true
			left, right := w.Ins(b)
			visit(left)
			visit(right)
		}
	}
	visit(goal)
	var texts []string
	for _, u := range w.unknowns {
		if seen[u.wire.Var().Pos()] {
			texts = append(texts, Text(u.expression))
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// Text returns an expression as Cedar source.
func Text(n ast.IsNode) string {
	policy := (*cedarast.Policy)(ast.Permit().When(ast.NewNode(n)))
	_, body, _ := strings.Cut(string(policy.MarshalCedar()), "when { ")
	return strings.TrimSuffix(body, " };")
}

// guess returns an unknown result of type t, which may also be a failure, for the operation op.
func (w *World) guess(n ast.IsNode, op string, t resolved.IsType, args ...Value) Field {
	result := w.lookup(tableFor(w.guesses, op), func() Field {
		return Field{w.flag(avoidGuesses).Not(), w.fresh(resolved.Attribute{Type: t}, nil, false).Value}
	}, args...)
	w.unknowns = append(w.unknowns, unknown{n, result.Present})
	return result
}

// A test is a question about one unknown atom, such as a pattern. cedar-go answers it for every
// literal, and the answer for any other string or address is unknown.
type test struct {
	subject *atom
	passes  Bit
	run     func(types.Value) Field
	settled int // atoms of the subject's sort
}

// test applies the operation that build makes. Examples pass it by being one of the samples.
func (w *World) test(n ast.IsNode, subject *atom, build func(ast.Node) ast.Node, samples ...types.Value) Field {
	run := func(v types.Value) Field { return w.run(build(ast.Value(v)).AsIsNode()) }
	if subject.literal != nil {
		return run(subject.literal)
	}
	answers := tableFor(w.guesses, Text(build(ast.Context()).AsIsNode()))
	asked := len(answers.rows)
	passes := w.relate(answers, avoidMembers, subject.value())
	if len(answers.rows) > asked {
		for _, sample := range samples {
			w.literalAtom(sample)
		}
		w.tests = append(w.tests, &test{subject: subject, passes: passes, run: run})
		w.unknowns = append(w.unknowns, unknown{n, passes})
		w.Avoid(avoidGuesses, w.And(passes, w.isLiteral(subject).Not()))
	}
	return truth(passes)
}

func (w *World) isLiteral(subject *atom) Bit {
	is := no
	for _, a := range w.atoms[subject.sort] {
		if a.literal != nil {
			is = w.Or(is, w.sameAtom(subject, a))
		}
	}
	return is
}

// Tested returns whether every string and address that a rule tests is one that cedar-go has
// answered for. Such a model is more likely to be a real example, and less likely to be a simple one.
func (w *World) Tested() Bit {
	all := yes
	for _, t := range w.tests {
		all = w.And(all, w.isLiteral(t.subject))
	}
	return all
}

func (w *World) settleTests() {
	for _, t := range w.tests {
		for atoms := w.atoms[t.subject.sort]; t.settled < len(atoms); t.settled++ {
			if a := atoms[t.settled]; a.literal != nil {
				w.Assert(w.Implies(w.sameAtom(t.subject, a), w.equal(boolean(t.passes), t.run(a.literal).Value)))
			}
		}
	}
}

// run has cedar-go evaluate an expression over literals.
func (w *World) run(n ast.IsNode) Field {
	v, err := eval.Eval(n, eval.Env{})
	if err != nil {
		return absent
	}
	return Field{yes, w.Literal(v)}
}

func (w *World) like(n ast.NodeTypeLike, arg Value) Field {
	subject, ok := as(arg, func(s sort) bool { return s == text })
	if !ok {
		return absent
	}
	// The pattern's source, with something put for each wildcard, is a string that it matches.
	var samples []types.Value
	for _, filler := range []string{"", "x"} {
		source := strings.NewReplacer(`\\`, `\\`, `\*`, "*", "*", filler).Replace(string(n.Value.MarshalCedar()))
		var p cedarast.Policy
		if p.UnmarshalCedar([]byte("permit(principal,action,resource)when{"+source+"};")) == nil {
			samples = append(samples, p.Conditions[0].Body.(ast.NodeValue).Value)
		}
	}
	return w.pick(subject, func(a *atom) Field {
		if a.literal == nil && len(samples) > 0 && samples[0] == samples[1] {
			return truth(w.sameAtom(a, w.literalAtom(samples[0])))
		}
		return w.test(n, a, func(s ast.Node) ast.Node { return s.Like(n.Value) }, append(samples, types.String(""))...)
	})
}

var sampleAddresses = func() (samples []types.Value) {
	for _, s := range []string{"192.0.2.1", "127.0.0.1", "224.0.0.1", "2001:db8::1", "::1", "ff00::1"} {
		ip, _ := types.ParseIPAddr(s)
		samples = append(samples, ip)
	}
	return samples
}()

// callOnAtoms applies a constructor, or a method of IP addresses.
func (w *World) callOnAtoms(n ast.NodeTypeExtensionCall, args []Value) Field {
	wanted, result := address, resolved.IsType(resolved.BoolType{})
	switch n.Name {
	case "ip":
		wanted, result = text, resolved.ExtensionType("ipaddr")
	case "datetime", "duration", "decimal":
		wanted, result = text, resolved.ExtensionType(n.Name)
	}
	isWanted := func(s sort) bool { return s == wanted }
	subject, ok := as(args[0], isWanted)
	last, lastOK := as(args[len(args)-1], isWanted)
	if !ok || !lastOK {
		return absent
	}
	return w.pick(subject, func(a *atom) Field {
		if wanted == text && a.literal == nil {
			return w.guess(n, string(n.Name), result, a.value())
		}
		if len(args) == 1 {
			return w.test(n, a, func(s ast.Node) ast.Node { return ast.NewExtensionCall(n.Name, s) }, sampleAddresses...)
		}
		return w.pick(last, func(b *atom) Field {
			if b.literal == nil {
				return w.guess(n, string(n.Name), result, a.value(), b.value())
			}
			return w.test(n, a, func(s ast.Node) ast.Node { return ast.NewMethodCall(s, n.Name, ast.Value(b.literal)) }, sampleAddresses...)
		})
	})
}
