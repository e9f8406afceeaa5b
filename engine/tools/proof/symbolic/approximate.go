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

// Approximations are the operations that a state does not model exactly.
type Approximations struct {
	st         *State
	made       []approximation
	functions  map[string]*table
	predicates []*predicate
}

// An approximation is an expression whose result the solver is free to choose. Proofs stay sound, but
// an example may not be real.
type approximation struct {
	expression ast.IsNode
	wire       Bit
}

// Behind returns the expressions that goal depends on and that are not modelled exactly.
func (ap *Approximations) Behind(goal Bit) []string {
	seen := map[Bit]bool{}
	var visit func(Bit)
	visit = func(b Bit) {
		if b = b.Var().Pos(); b != 0 && !seen[b] {
			seen[b] = true
			left, right := ap.st.c.Ins(b)
			visit(left)
			visit(right)
		}
	}
	visit(goal)
	var texts []string
	for _, u := range ap.made {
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

// uninterpreted returns an unknown result of type t, which may also be a failure, for the operation op.
func (ap *Approximations) uninterpreted(n ast.IsNode, op string, t resolved.IsType, args ...Value) Field {
	result := ap.st.lookup(tableFor(ap.functions, op), func() Field {
		return Field{ap.st.flag(avoidInexact).Not(), ap.st.fresh(resolved.Attribute{Type: t}, nil, false).Value}
	}, args...)
	ap.made = append(ap.made, approximation{n, result.Present})
	return result
}

// A predicate is a test of one unknown IP address. cedar-go evaluates it for every literal, and its
// result for any other address is unknown.
type predicate struct {
	subject *atom
	passes  Bit
	run     func(types.Value) Field
	covered int // atoms of the subject's sort
}

// predicate applies the operation that build makes. Examples pass it by being one of sampleAddresses.
func (ap *Approximations) predicate(n ast.IsNode, subject *atom, build func(ast.Node) ast.Node) Field {
	run := func(v types.Value) Field { return ap.run(build(ast.Value(v)).AsIsNode()) }
	if subject.literal != nil {
		return run(subject.literal)
	}
	answers := tableFor(ap.functions, Text(build(ast.Context()).AsIsNode()))
	asked := len(answers.rows)
	passes := ap.st.lookupBit(answers, avoidMembers, subject.value())
	if len(answers.rows) > asked {
		for _, sample := range sampleAddresses {
			ap.st.literalAtom(sample)
		}
		ap.predicates = append(ap.predicates, &predicate{subject: subject, passes: passes, run: run})
		ap.made = append(ap.made, approximation{n, passes})
		ap.st.c.PreferFalse(avoidInexact, ap.st.c.And(passes, ap.isLiteral(subject).Not()))
	}
	return truth(passes)
}

func (ap *Approximations) isLiteral(subject *atom) Bit {
	is := no
	for _, a := range ap.st.atoms[subject.sort] {
		if a.literal != nil {
			is = ap.st.c.Or(is, ap.st.sameAtom(subject, a))
		}
	}
	return is
}

// OnlyLiterals returns whether every address under a predicate is a literal. Such a model
// is more likely to be a real example, and less likely to be a simple one.
func (ap *Approximations) OnlyLiterals() Bit {
	all := yes
	for _, p := range ap.predicates {
		all = ap.st.c.And(all, ap.isLiteral(p.subject))
	}
	return all
}

func (ap *Approximations) assertPredicates() {
	for _, p := range ap.predicates {
		for atoms := ap.st.atoms[p.subject.sort]; p.covered < len(atoms); p.covered++ {
			if a := atoms[p.covered]; a.literal != nil {
				ap.st.c.Assert(ap.st.c.Implies(ap.st.sameAtom(p.subject, a), ap.st.equal(boolean(p.passes), p.run(a.literal).Value)))
			}
		}
	}
}

// run has cedar-go evaluate an expression over literals.
func (ap *Approximations) run(n ast.IsNode) Field {
	v, err := eval.Eval(n, eval.Env{})
	if err != nil {
		return absent
	}
	return Field{yes, ap.st.Literal(v)}
}

var sampleAddresses = func() (samples []types.Value) {
	for _, s := range []string{"192.0.2.1", "127.0.0.1", "224.0.0.1", "2001:db8::1", "::1", "ff00::1"} {
		ip, _ := types.ParseIPAddr(s)
		samples = append(samples, ip)
	}
	return samples
}()

// callOnAtoms applies a constructor, or a method of IP addresses.
func (ap *Approximations) callOnAtoms(n ast.NodeTypeExtensionCall, args []Value) Field {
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
	return ap.st.pick(subject, func(a *atom) Field {
		if wanted == text && a.literal == nil {
			return ap.uninterpreted(n, string(n.Name), result, a.value())
		}
		if len(args) == 1 {
			return ap.predicate(n, a, func(s ast.Node) ast.Node { return ast.NewExtensionCall(n.Name, s) })
		}
		return ap.st.pick(last, func(b *atom) Field {
			if b.literal == nil {
				return ap.uninterpreted(n, string(n.Name), result, a.value(), b.value())
			}
			return ap.predicate(n, a, func(s ast.Node) ast.Node { return ast.NewMethodCall(s, n.Name, ast.Value(b.literal)) })
		})
	})
}
