package engine

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// Actions are those of some rules that can be asked about by name: no groups, no tools, and none of
// Standing or Check.
type Actions struct {
	names     []string
	namesakes map[string][]string
	renamed   map[string]string

	schema   *Schema
	entities *Entities
	typed    func() *typedRules
}

func newActions(rules *Rules) *Actions {
	as := &Actions{namesakes: map[string][]string{}, renamed: rules.renamed, schema: rules.schema, entities: rules.entities, typed: rules.typed}
	for _, uid := range as.schema.Leaves {
		if !as.schema.askable(uid) {
			continue
		}
		name, plain := ActionName(uid), string(uid.ID)
		if as.names = append(as.names, name); name != plain {
			as.namesakes[plain] = append(as.namesakes[plain], name)
		}
	}
	slices.Sort(as.names)
	return as
}

// Names returns the full name of each, sorted.
func (as *Actions) Names() []string { return slices.Clip(as.names) }

// Has reports whether name is one of the actions.
func (as *Actions) Has(name string) bool {
	a := as.typed().actions[name]
	return a != nil && a.askable
}

// IsInvocation reports whether an action sets an agent to work: its context has a stage.
func (as *Actions) IsInvocation(name string) bool {
	a := as.typed().actions[name]
	return a != nil && a.invocation
}

// IsForeign reports whether an action has a site's own types or context attributes, so that it is
// asked through [Actions.Request] and not [Rules.Decide].
func (as *Actions) IsForeign(name string) bool {
	a := as.typed().actions[name]
	return a != nil && a.foreign
}

// Names are what a request of the decision API calls its action, and the types of its subject and resource.
type Names struct {
	Action, Subject, Resource string
	// AtPlace says that Resource is one of the server's kinds, such as a channel, which rules see as a Place.
	AtPlace bool
}

// Resolve returns which of the actions a request means, or "". A name means the action of
// that full name, unless the request's types do not fit it. Otherwise it means the action of that
// name in a namespace, if the types fit that of only one.
func (as *Actions) Resolve(n Names) string {
	if own, renamed := as.renamed[n.Action]; renamed && as.Has(own) {
		return own
	}
	namesakes := as.namesakes[n.Action]
	if as.Has(n.Action) && (namesakes == nil || as.fits(n.Action, n)) {
		return n.Action
	}
	fitting := slices.DeleteFunc(slices.Clone(namesakes), func(action string) bool { return !as.fits(action, n) })
	if len(fitting) == 1 {
		return fitting[0]
	}
	return ""
}

// For returns, sorted, the shortest name of each action that a request with these types can ask.
func (as *Actions) For(n Names) (names []string) {
	for _, action := range as.names {
		if !as.fits(action, n) {
			continue
		}
		if n.Action = strings.TrimSuffix(string(as.typed().actions[action].uid.ID), siteSuffix); as.Resolve(n) == action {
			action = n.Action
		}
		names = append(names, action)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Namesakes returns those of the actions that are in a namespace, by their name without it.
func (as *Actions) Namesakes() map[string][]string { return as.namesakes }

// SiteTypes returns the site's entity types that a request's type names mean for an action. Each is ""
// if the name means a built-in type, or none that the action has in that position.
func (as *Actions) SiteTypes(action, subject, resource string) (subjectType, resourceType types.EntityType) {
	a := as.typed().actions[action]
	if a == nil || !a.foreign {
		return "", ""
	}
	siteType := func(name string, candidates []types.EntityType) types.EntityType {
		if t := typeNamed(name, candidates); factTypes[t] == nil {
			return t
		}
		return ""
	}
	applies := as.schema.Actions[a.uid].AppliesTo
	return siteType(subject, applies.Principals), siteType(resource, applies.Resources)
}

func (as *Actions) fits(action string, n Names) bool {
	applies := as.schema.Actions[as.typed().actions[action].uid].AppliesTo
	_, resource := as.SiteTypes(action, n.Subject, n.Resource)
	return typeNamed(n.Subject, applies.Principals) != "" && (resource != "" || n.AtPlace && slices.Contains(applies.Resources, placeType))
}

// typeNamed returns the one of the candidates that a name means, or "" if there is none or a choice.
// A full name goes before one without its namespace, and an exact spelling before a loose one.
func typeNamed(name string, candidates []types.EntityType) types.EntityType {
	var best types.EntityType
	bestRank, loose := 0, loosely(name)
	for _, t := range candidates {
		full := string(t)
		base := full[strings.LastIndex(full, ":")+1:]
		rank := 0
		switch {
		case name == full:
			return t
		case loose == loosely(full):
			rank = 3
		case name == base:
			rank = 2
		case loose == loosely(base):
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = t, rank
		} else if rank == bestRank && t != best {
			best = ""
		}
	}
	return best
}

var separators = strings.NewReplacer("_", "", "-", "")

// loosely spells LineItem, line_item and line-item alike.
func loosely(name string) string { return strings.ToLower(separators.Replace(name)) }
