package pattern

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// These stand among the characters of an automaton.
const (
	wildcard rune = -1 - iota
	hole
	end
)

// maxStates keeps a search to some tens of megabytes.
const maxStates = 1 << 17

var errTooManyStates = errors.New("too many patterns on one string depend on each other")

// An automaton is a pattern as a nondeterministic automaton. Its states are its own indexes.
type automaton []rune

func (p *Pattern) automaton() (a automaton) {
	for _, segment := range p.segments {
		a = append(append(a, []rune(segment)...), wildcard)
	}
	a[len(a)-1] = end
	return a
}

// enter adds a state to those before it. A wildcard can match whatever those can, and replaces them.
func (a automaton) enter(states []int, state int) []int {
	if a[state] == wildcard {
		return []int{state, state + 1}
	}
	if slices.Contains(states, state) {
		return states
	}
	return append(states, state)
}

func (a automaton) step(states []int, char rune) (next []int) {
	for _, state := range states {
		switch a[state] {
		case wildcard:
			next = a.enter(next, state)
		case char:
			next = a.enter(next, state+1)
		}
	}
	return next
}

// A prefix is the start of a string, with the states that it leads to in each automaton.
type prefix struct {
	text      string
	states    [][]int
	needsHole bool
}

// search returns a shortest string that meets the constraints, by a breadth-first search of the
// product of their automata. It tries only the hole and the characters that a required pattern
// expects next, since a solution stays one if holes replace all others.
func (s *solver) search(ctx context.Context, constraints []Constraint, needsHole bool) (string, bool) {
	automata, start := make([]automaton, len(constraints)), prefix{needsHole: needsHole}
	for i, c := range constraints {
		automata[i] = c.Pattern.automaton()
		start.states = append(start.states, automata[i].enter(nil, 0))
	}
	seen := map[string]bool{}
	for queue := []prefix{start}; len(queue) > 0 && s.err == nil; queue = queue[1:] {
		p, chars := queue[0], []rune{hole}
		met, alive := !p.needsHole, true
		for i, c := range constraints {
			accepts := false
			for _, state := range p.states[i] {
				char := automata[i][state]
				if accepts = accepts || char == end; c.Matches && char >= 0 && !slices.Contains(chars, char) {
					chars = append(chars, char)
				}
			}
			met, alive = met && accepts == c.Matches, alive && (len(p.states[i]) > 0 || !c.Matches)
		}
		if met {
			return p.text, true
		}
		if !alive {
			continue
		}
		for _, char := range chars {
			next := p.followedBy(char, automata)
			if key := fmt.Sprint(next.needsHole, next.states); !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
		if s.err = context.Cause(ctx); len(seen) > maxStates {
			s.err = errTooManyStates
		}
	}
	return "", false
}

func (p prefix) followedBy(char rune, automata []automaton) prefix {
	next := prefix{p.text + string(char), make([][]int, len(automata)), p.needsHole}
	if char == hole {
		next.text, next.needsHole = p.text+Hole, false
	}
	for i, a := range automata {
		next.states[i] = a.step(p.states[i], char)
	}
	return next
}
