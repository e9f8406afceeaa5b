package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/typo"
	"example.com/assent/schemas"
)

// Options say how a file is applied.
type Options struct {
	// Prune takes away what the file's sections do not name.
	Prune bool
	// Reason goes to the audit log with each change that takes one.
	Reason string
	Now    time.Time
}

// Plan is what would make an instance match a file.
type Plan struct {
	Steps []Step `json:"changes"`
	// Notes name differences that stay.
	Notes []string `json:"notes"`

	file string
}

// Step is one call of the API.
type Step struct {
	Operation string `json:"operation"`
	// Text starts with +, ~ or -, for what is added, changed or taken away.
	Text string `json:"text"`
	Line int    `json:"line,omitzero"`

	on, user *object // the parameters of the path
	creates  *object
	// body is called once everything that it refers to has its real ID.
	body func() any
}

// object is a principal, group or place that exists, or will. Until it does, its ID is a stand-in.
type object struct {
	id   schemas.ID
	kind string
	name string
	// named says that the file mentions it, which keeps it from being pruned.
	named bool
}

// order is the order of the steps. What others refer to comes first. Labels and operators, which
// restrict, come before grants. New rights come before old ones end, so that no run is cancelled in
// between. A new company identity may end the very session that applies the file.
var order = []string{
	"createUser", "updateUser", "setUserLabels", "enableUser", "addOwner", "createGroup", "createApp", "createAgent", "updateAgent", "enableAgent",
	"createSpace", "createChannel", "setSpaceLabels", "setChannelLabels", "setChannelReadOnly", "setChannelOperator", "setSpaceOperator",
	"addGroupMember", "createGrant",
	"revokeGrant", "removeGroupMember", "deleteGroup", "archiveChannel", "archiveSpace",
	"disableAgent", "disableApp", "disableUser", "revokeOwner", "setExternalID",
}

type planner struct {
	Options
	file   *File
	state  *State
	names  names
	plan   Plan
	faults FaultsError

	objects  map[schemas.ID]*object
	subjects map[string]*object   // by folded handle, or group: and name
	places   map[string][]*object // by folded path, which a slash in a name can make ambiguous
	// unpruned counts the steps that Prune would add.
	unpruned int
}

// Plan compares the file with the state. An error is [*FaultsError].
func (f *File) Plan(state *State, opts Options) (*Plan, error) {
	p := &planner{
		Options: opts, file: f, state: state, names: state.names(),
		plan: Plan{file: f.faults.File}, faults: FaultsError{f.faults.File, slices.Clone(f.faults.List)},
		objects: map[schemas.ID]*object{}, subjects: map[string]*object{}, places: map[string][]*object{},
	}
	for _, id := range schemas.SortIDs(slices.Collect(maps.Keys(p.names.of))) {
		p.register(id, p.names.kind[id], p.names.of[id])
	}
	p.planPeople()
	p.planApps()
	p.planAgents()
	p.planGroups()
	p.planSpaces()
	p.planGrants()
	p.pruneUnnamed()
	if err := p.faults.err(); err != nil {
		return nil, err
	}
	if p.unpruned > 0 {
		p.note("The instance has more than the file says. --prune would make %d more %s.", p.unpruned, plural(p.unpruned, "change"))
	}
	slices.SortStableFunc(p.plan.Steps, func(a, b Step) int { return slices.Index(order, a.Operation) - slices.Index(order, b.Operation) })
	return &p.plan, nil
}

func (p *planner) register(id schemas.ID, kind, name string) *object {
	t := &object{id: id, kind: kind, name: name}
	p.objects[id] = t
	if schemas.TargetKind(kind).Valid() {
		p.places[fold(name)] = append(p.places[fold(name)], t)
	} else {
		p.subjects[fold(name)] = t
	}
	return t
}

// declare returns the object that an entry describes: the one with that ID, or a new one if the ID is zero.
func (p *planner) declare(e entry, id schemas.ID, kind, name string) *object {
	t := p.objects[id]
	if id.IsZero() {
		if other := p.subjects[fold(name)]; other != nil && !schemas.TargetKind(kind).Valid() {
			p.faults.add(e.at.Line, "the handle %q belongs to %s", e.key, kinds[other.kind])
		}
		t = p.register(schemas.NewID(), kind, name)
	}
	t.named = true
	return t
}

var kinds = map[string]string{"user": "a person", "agent": "an agent", "app": "an app", "group": "a group", "": "a person, agent, app or group"}

// refer returns the subject that a field names, which must be of that kind if one is given. After a fault it returns a stand-in.
func (p *planner) refer(e entry, key, name, kind string) *object {
	if rest, isGroup := strings.CutPrefix(name, groupPrefix); isGroup {
		name = groupPrefix + strings.TrimSpace(rest)
	}
	if t := p.subjects[fold(name)]; t != nil && (kind == "" || kind == t.kind) {
		t.named = true
		return t
	}
	hint := typo.Hint(name)
	if kind == "" && p.subjects[fold(groupPrefix+name)] != nil {
		hint = fmt.Sprintf("; for the group, write %q", groupPrefix+name)
	}
	if name == "" {
		p.faults.add(e.line(key), "%s is missing", key)
	} else {
		p.faults.add(e.line(key), "%q is not %s, in the file or in the instance%s", name, kinds[kind], hint)
	}
	return &object{id: schemas.NewID(), kind: cmp.Or(kind, "user")}
}

// fileKeys are the keys of a file that the API calls otherwise.
var fileKeys = map[string]string{"display_name": "name", "credential_holder_id": "holder", "expires_at": "expires"}

// add plans a step for an entry, and holds its body to the API's own schema now, before anything changes.
func (p *planner) add(e entry, step Step) {
	if step.Line = e.line(""); step.body == nil {
		step.body = func() any { return struct{}{} }
	}
	p.plan.Steps = append(p.plan.Steps, step)
	body, err := json.Marshal(step.body())
	if err == nil {
		const depth = 3
		err = schemas.OperationByID(step.Operation).Decode(body, depth, new(any))
	}
	problem, invalid := errors.AsType[*schemas.Problem](err)
	if err != nil && (!invalid || problem.Errors == nil) {
		p.faults.add(step.Line, "%v", err)
	} else if invalid {
		for _, finding := range problem.Errors {
			key, _, _ := strings.Cut(strings.TrimPrefix(finding.Pointer, "/"), "/")
			key = cmp.Or(fileKeys[key], key)
			p.faults.add(e.line(key), "%s %s", key, finding.Detail)
		}
	}
}

// prune plans a step that takes something away, if that was asked for.
func (p *planner) prune(e entry, step Step) {
	if p.Prune {
		p.add(e, step)
	} else {
		p.unpruned++
	}
}

// labels returns the labels that something is to have, and whether they differ from those it has.
func (p *planner) labels(has, listed []string) ([]string, bool) {
	want := sorted(has, listed)
	if len(want) > len(listed) && p.Prune {
		want = listed
	} else if len(want) > len(listed) {
		p.unpruned++
	}
	return want, !slices.Equal(sorted(has), want)
}

func (p *planner) planLabels(e entry, operation string, t *object, has, listed []string) {
	if want, differ := p.labels(has, listed); differ {
		p.add(e, Step{Operation: operation, Text: fmt.Sprintf("~ %s: labels %v", t.name, want), on: t, body: fixedBody(schemas.LabelsUpdate{Labels: want, Reason: p.Reason})})
	}
}

// reasonStep returns a step that needs only a reason.
func (p *planner) reasonStep(operation string, on *object, format string) Step {
	return Step{Operation: operation, Text: fmt.Sprintf(format, on.name), on: on, body: fixedBody(schemas.ReasonBody{Reason: p.Reason})}
}

func (p *planner) note(format string, args ...any) {
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(format, args...))
}

// pruneUnnamed takes away what the file mentions nowhere. Owners stay, so that no file can lock them
// out, and so does what an app provisions.
func (p *planner) pruneUnnamed() {
	unnamed := func(section string, id schemas.ID, operation, format string) {
		if t := p.objects[id]; p.file.sections[section] && !t.named {
			p.prune(entry{}, p.reasonStep(operation, t, format))
		}
	}
	for _, user := range p.state.users {
		if user.Status == schemas.StatusActive && !user.Owner && user.ManagedBy.IsZero() {
			unnamed("people", user.ID, "disableUser", "- disable %s")
		}
	}
	for _, agent := range p.state.agents {
		if agent.Status == schemas.StatusActive {
			unnamed("agents", agent.ID, "disableAgent", "- disable %s")
		}
	}
	for _, app := range p.state.apps {
		if app.Status == schemas.StatusActive {
			unnamed("apps", app.ID, "disableApp", "- disable %s, for good")
		}
	}
	for _, group := range p.state.groups {
		if t := p.objects[group.ID]; p.file.sections["groups"] && !t.named && group.ManagedBy.IsZero() {
			p.prune(entry{}, Step{Operation: "deleteGroup", Text: "- delete " + t.name, on: t})
		}
	}
	for _, space := range p.state.spaces {
		channels := p.state.channels[space.ID]
		if !p.objects[space.ID].named && !slices.ContainsFunc(channels, func(c schemas.Channel) bool { return p.objects[c.ID].named }) {
			unnamed("spaces", space.ID, "archiveSpace", "- archive %s with its channels, for good")
			continue
		}
		for _, channel := range channels {
			unnamed("spaces", channel.ID, "archiveChannel", "- archive %s, for good")
		}
	}
}

// fixedBody is the body of a step that needs no ID from an earlier step.
func fixedBody(body any) func() any { return func() any { return body } }

// changed returns the file's value if it is set and differs from the current one, and otherwise nil.
func changed[T ~string](has T, says string) *T {
	if says == "" || says == string(has) {
		return nil
	}
	return new(T(says))
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Summary counts the steps.
func (p *Plan) Summary() string {
	count := map[byte]int{}
	for _, step := range p.Steps {
		count[step.Text[0]]++
	}
	return fmt.Sprintf("%d added, %d changed, %d taken away", count['+'], count['~'], count['-'])
}
