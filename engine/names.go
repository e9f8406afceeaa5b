package engine

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

// Names are what a request of the decision API calls its action, and the types of its subject and resource.
type Names struct {
	Action, Subject, Resource string
	// AtPlace says that Resource is one of the server's kinds, such as a channel, which rules see as a Place.
	AtPlace bool
}

// ResolveAction returns which of [Rules.Actions] a request means, or "". A name means the action of
// that full name, unless the request's types do not fit it. Otherwise it means the action of that
// name in a namespace, if the types fit that of only one.
func (r *Rules) ResolveAction(n Names) string {
	if own, renamed := r.renamed[n.Action]; renamed && r.Has(own) {
		return own
	}
	namesakes := r.namesakes()[n.Action]
	if r.Has(n.Action) && (namesakes == nil || r.fits(n.Action, n)) {
		return n.Action
	}
	fitting := slices.DeleteFunc(slices.Clone(namesakes), func(action string) bool { return !r.fits(action, n) })
	if len(fitting) == 1 {
		return fitting[0]
	}
	return ""
}

// ActionsFor returns, sorted, the shortest name of each action that a request with these types can ask.
func (r *Rules) ActionsFor(n Names) (names []string) {
	for _, action := range r.Actions() {
		if !r.fits(action, n) {
			continue
		}
		if n.Action = strings.TrimSuffix(string(r.typed().actions[action].uid.ID), siteSuffix); r.ResolveAction(n) == action {
			action = n.Action
		}
		names = append(names, action)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Namesakes returns those of [Rules.Actions] that are in a namespace, by their name without it.
func (r *Rules) Namesakes() map[string][]string { return r.namesakes() }

func (r *Rules) listNamesakes() map[string][]string {
	all := map[string][]string{}
	for _, uid := range r.schema.Leaves {
		if name := ActionName(uid); r.askable(uid) && name != string(uid.ID) {
			all[string(uid.ID)] = append(all[string(uid.ID)], name)
		}
	}
	return all
}

// SiteTypes returns the site's entity types that a request's type names mean for an action. Each is ""
// if the name means a built-in type, or none that the action has in that position.
func (r *Rules) SiteTypes(action, subject, resource string) (subjectType, resourceType types.EntityType) {
	a := r.typed().actions[action]
	if a == nil || !a.foreign {
		return "", ""
	}
	siteType := func(name string, candidates []types.EntityType) types.EntityType {
		if t := typeNamed(name, candidates); factTypes[t] == nil {
			return t
		}
		return ""
	}
	applies := r.schema.Actions[a.uid].AppliesTo
	return siteType(subject, applies.Principals), siteType(resource, applies.Resources)
}

func (r *Rules) fits(action string, n Names) bool {
	applies := r.schema.Actions[r.typed().actions[action].uid].AppliesTo
	_, resource := r.SiteTypes(action, n.Subject, n.Resource)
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
