package report

import (
	"strings"

	"example.com/assent/engine/tools/proof"
)

// Proofs is the report on a folder's properties.
type Proofs struct {
	// Builtin is the digest of the built-in rules that were assumed, if any were.
	Builtin    string     `json:"builtin,omitzero"`
	Properties []Property `json:"properties"`
	// Idle has the rules that can never decide anything, and those for which that is undecided.
	Idle []IdleRule `json:"idle_rules"`
}

// Status is the answer about a property.
type Status string

// The values of [Status].
const (
	Holds     Status = "holds"
	Broken    Status = "broken"
	Undecided Status = "undecided"
	Waived    Status = "waived"
)

// Property is what became of one property.
type Property struct {
	ID       string `json:"id"`
	Status   Status `json:"status"`
	Position string `json:"position,omitzero"`
	// Counterexample is a case with the decision that breaks the property.
	Counterexample string           `json:"counterexample,omitzero"`
	Undecided      *proof.Undecided `json:"undecided,omitzero"`
	Reason         string           `json:"reason,omitzero"` // for the waiver
}

// IdleRule is a rule whose removal changes no result.
type IdleRule struct {
	ID        string           `json:"id"`
	Position  string           `json:"position"`
	Undecided *proof.Undecided `json:"undecided,omitzero"`
}

// OfProofs reports on the properties of a folder, and on its idle rules.
func OfProofs(folder Folder, proofs []proof.Proof, idle []proof.Idle) *Proofs {
	r := &Proofs{Builtin: assumedBuiltin(folder)}
	for _, p := range proofs {
		property := Property{ID: p.Property.ID, Status: Holds, Position: folder.position(&p.Property), Undecided: p.Undecided}
		if p.Counterexample != nil {
			property.Status, property.Counterexample = Broken, folder.render("breaks "+p.Property.ID, *p.Counterexample)
		} else if p.Undecided != nil {
			property.Status = Undecided
		}
		r.Properties = append(r.Properties, property)
	}
	for _, waiver := range folder.Rules.Manifest().Waived {
		r.Properties = append(r.Properties, Property{ID: waiver.ID, Status: Waived, Reason: waiver.Reason})
	}
	for _, i := range idle {
		r.Idle = append(r.Idle, IdleRule{i.Rule.ID, folder.position(&i.Rule), i.Undecided})
	}
	return r
}

// Count returns how many properties have the status.
func (r *Proofs) Count(status Status) (n int) {
	for _, p := range r.Properties {
		if p.Status == status {
			n++
		}
	}
	return n
}

// Text returns the report for a terminal.
func (r *Proofs) Text() string {
	var p page
	for _, property := range r.Properties {
		switch property.Status {
		case Holds:
			p.line("holds   %s", property.ID)
		case Waived:
			p.line("waived  %s: %s", property.ID, strings.Join(strings.Fields(property.Reason), " "))
		case Broken:
			p.line("BROKEN  %s (%s)", property.ID, property.Position)
			p.block(property.Counterexample)
		case Undecided:
			p.line("COULD NOT DECIDE  %s (%s)", property.ID, property.Position)
			p.undecided(property.Undecided)
		}
	}
	for _, rule := range r.Idle {
		if rule.Undecided == nil {
			p.line("idle    %s (%s): removing this one rule changes no result", rule.ID, rule.Position)
		} else {
			p.line("could not decide whether %s (%s) is idle", rule.ID, rule.Position)
			p.undecided(rule.Undecided)
		}
	}
	p.assumed(r.Builtin)
	if len(r.Properties) == 0 {
		p.line("There are no properties to prove. They go into properties/*.cedar.")
	} else {
		p.line("Properties: %d proven, %d broken, %d undecided, %d waived.", r.Count(Holds), r.Count(Broken), r.Count(Undecided), r.Count(Waived))
	}
	return p.String()
}
