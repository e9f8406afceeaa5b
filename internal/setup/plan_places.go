package setup

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/assent/internal/typo"
	"example.com/assent/schemas"
)

func (p *planner) planSpaces() {
	spaces := index(p.state.spaces, func(s schemas.Space) string { return p.names.key[s.ID] })
	byName := index(p.state.spaces, func(s schemas.Space) string { return s.Name })
	for _, want := range p.file.spaces {
		has, exists := spaces[fold(want.key)]
		t := p.declare(want.entry, has.ID, "space", want.key)
		if !exists {
			p.refuseAmbiguous(want.entry, byName[fold(want.key)].ID)
			has.Operator.Mode = schemas.OperatorNone
			p.add(want.entry, Step{Operation: "createSpace", Text: "+ space " + t.name, creates: t, body: fixedBody(schemas.SpaceCreate{Name: want.key})})
		}
		p.planLabels(want.entry, "setSpaceLabels", t, has.Labels, want.labels)
		p.planOperator(want.place, "setSpaceOperator", t, has.Operator, schemas.OperatorNone)
		p.planChannels(want, t)
	}
}

func (p *planner) planChannels(in space, parent *object) {
	channels := index(p.state.channels[parent.id], func(c schemas.Channel) string { return p.names.key[c.ID] })
	byName := index(p.state.channels[parent.id], func(c schemas.Channel) string { return c.Name })
	for _, want := range in.channels {
		has, exists := channels[fold(want.key)]
		t := p.declare(want.entry, has.ID, "channel", parent.name+"/"+want.key)
		if !exists {
			p.refuseAmbiguous(want.entry, byName[fold(want.key)].ID)
			has.Operator.Mode = schemas.OperatorInherit
			p.add(want.entry, Step{Operation: "createChannel", Text: "+ channel " + t.name, on: parent, creates: t, body: fixedBody(schemas.ChannelCreate{
				Name: want.key, Kind: cmp.Or(schemas.ChannelKind(want.kind), schemas.ChannelText),
			})})
		} else if changed(has.Kind, want.kind) != nil {
			p.faults.add(want.line("kind"), "%s has the kind %s, which cannot change", t.name, has.Kind)
		}
		p.planLabels(want.entry, "setChannelLabels", t, has.Labels, want.labels)
		p.planOperator(want.place, "setChannelOperator", t, has.Operator, schemas.OperatorInherit)
		if want.readOnly != nil && *want.readOnly != has.ReadOnly {
			p.add(want.entry, Step{
				Operation: "setChannelReadOnly", Text: fmt.Sprintf("~ %s: read_only %t", t.name, *want.readOnly),
				on: t, body: fixedBody(schemas.ReadOnlyUpdate{ReadOnly: *want.readOnly, Reason: p.Reason}),
			})
		}
	}
}

// refuseAmbiguous refuses a name that several places have. One of them is example.
func (p *planner) refuseAmbiguous(e entry, example schemas.ID) {
	if !example.IsZero() {
		p.faults.add(e.at.Line, "several places are named %q; write the ID of one, such as %s", e.key, example)
	}
}

// planOperator plans a place's agent. Where the file names none, the place is to have the mode of a new one.
func (p *planner) planOperator(want place, operation string, t *object, has schemas.Operator, usual schemas.OperatorMode) {
	mode, agent, plan := schemas.OperatorFixed, &object{}, p.add
	switch want.operator {
	case "":
		mode, plan = usual, p.prune
	case noOperator:
		mode = schemas.OperatorNone
	default:
		agent = p.refer(want.entry, "operator", want.operator, "agent")
	}
	if has != (schemas.Operator{Mode: mode, AgentID: agent.id}) {
		plan(want.entry, Step{Operation: operation, Text: changes(t, "operator "+cmp.Or(agent.name, string(mode))), on: t, body: func() any {
			return schemas.OperatorUpdate{Mode: mode, AgentID: agent.id, Reason: p.Reason}
		}})
	}
}

// grantKey is what makes two grants the same. The reason is no part of it.
type grantKey struct {
	to, at *object
	rights string
}

func rights(level schemas.Level, capabilities []schemas.Capability, expires schemas.Time) string {
	return strings.Join(append([]string{string(level)}, convert[string](sorted(capabilities))...), ", ") + until(expires)
}

func (t grantKey) String() string {
	return fmt.Sprintf("grant to %s at %s: %s", t.to.name, t.at.name, t.rights)
}

func (p *planner) planGrants() {
	has, listed := map[grantKey]bool{}, map[grantKey]bool{}
	keyOf := func(g schemas.Grant) grantKey {
		return grantKey{p.objects[g.Subject.ID], p.objects[g.Target.ID], rights(g.Level, g.Capabilities, g.ExpiresAt)}
	}
	for _, g := range p.state.grants {
		has[keyOf(g)] = true
	}
	for _, want := range p.file.grants {
		level, capabilities := schemas.Level(want.level), convert[schemas.Capability](want.capabilities)
		t := grantKey{p.refer(want.entry, "to", want.to, ""), p.locate(want), rights(level, capabilities, want.expires)}
		if listed[t] || p.expired(want.entry, want.expires) {
			continue
		}
		if listed[t] = true; !has[t] {
			p.add(want.entry, Step{Operation: "createGrant", Text: "+ " + t.String(), body: func() any {
				return schemas.GrantCreate{
					Subject: schemas.Subject{Kind: schemas.SubjectKind(t.to.kind), ID: t.to.id}, Target: schemas.Target{Kind: schemas.TargetKind(t.at.kind), ID: t.at.id},
					Level: level, Capabilities: capabilities, ExpiresAt: want.expires, Reason: cmp.Or(want.reason, p.Reason),
				}
			}})
		}
	}
	for _, g := range p.state.grants {
		// A grant at an archived place has no name in a file.
		if t := keyOf(g); p.file.sections["grants"] && !listed[t] && t.to != nil && t.at != nil {
			p.prune(entry{}, p.reasonStep("revokeGrant", &object{id: g.ID, name: t.String()}, "- %s"))
		}
	}
}

// locate returns the place of a grant. After a fault it returns a stand-in.
func (p *planner) locate(g grant) *object {
	found := p.places[fold(g.where)]
	if id, err := schemas.ParseID(g.where); err == nil && p.names.key[id] != "" {
		found = []*object{p.objects[id]}
	}
	switch {
	case len(found) == 1:
		found[0].named = true
		return found[0]
	case g.where == "":
		p.faults.add(g.line("at"), "at is missing; write SPACE, SPACE/CHANNEL, or %s for the whole instance", instance)
	case len(found) == 0:
		p.faults.add(g.line("at"), "%q is not a SPACE or SPACE/CHANNEL, in the file or in the instance%s", g.where, typo.Hint(g.where))
	default:
		p.faults.add(g.line("at"), "%q could be several places; write the ID of one", g.where)
	}
	return &object{id: schemas.NewID(), kind: "space"}
}
