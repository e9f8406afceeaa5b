package setup

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/assent/schemas"
)

// Export writes the state as a setup file, in an order that makes two exports easy to compare.
func (s *State) Export(w io.Writer) error {
	n := s.names()
	people, groups, agents, apps := block(), block(), block(), block()
	for _, u := range s.users {
		people.put(u.Handle, line().text("name", u.DisplayName).text("email", u.Email).text("external_id", u.ExternalID).
			texts("labels", u.Labels).flag("owner", u.Owner).flag("disabled", u.Status == schemas.StatusDisabled).Node)
	}
	for _, g := range s.groups {
		groups.put(g.Name, s.exportMembers(n, g.ID))
	}
	for _, a := range s.agents {
		described := line().text("name", a.DisplayName).text("tool_class", string(a.ToolClass))
		if a.BillingMode == schemas.BillingPersonal {
			described.text("billing_mode", string(a.BillingMode)).text("holder", n.of[a.CredentialHolderID])
		}
		agents.put(a.Handle, described.texts("labels", a.Labels).flag("disabled", a.Status == schemas.StatusDisabled).Node)
	}
	for _, a := range s.apps {
		if a.Status == schemas.StatusActive {
			apps.put(a.Handle, line().text("name", a.DisplayName).texts("scopes", convert[string](a.Scopes)).Node)
		}
	}
	file := block().put("people", people.sorted()).put("groups", groups.sorted()).put("agents", agents.sorted()).put("apps", apps.sorted()).
		put("spaces", s.exportSpaces(n)).put("grants", s.exportGrants(n))
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(file.Node), encoder.Close())
}

func (s *State) exportMembers(n names, group schemas.ID) *yaml.Node {
	members := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, m := range slices.SortedFunc(slices.Values(s.members[group]), func(a, b schemas.Membership) int { return strings.Compare(n.of[a.UserID], n.of[b.UserID]) }) {
		if m.ExpiresAt.IsZero() {
			members.Content = append(members.Content, scalar(n.of[m.UserID]))
		} else {
			members.Content = append(members.Content, line().text("handle", n.of[m.UserID]).time("expires", m.ExpiresAt).Node)
		}
	}
	return members
}

func (s *State) exportSpaces(n names) *yaml.Node {
	operator := func(o schemas.Operator, usual schemas.OperatorMode) string {
		switch o.Mode {
		case usual:
			return ""
		case schemas.OperatorFixed:
			return n.of[o.AgentID]
		}
		return noOperator
	}
	spaces := block()
	for _, space := range s.spaces {
		channels := block()
		for _, c := range s.channels[space.ID] {
			channels.put(n.key[c.ID], line().text("kind", string(c.Kind)).text("operator", operator(c.Operator, schemas.OperatorInherit)).
				texts("labels", c.Labels).flag("read_only", c.ReadOnly).Node)
		}
		spaces.put(n.key[space.ID], block().text("operator", operator(space.Operator, schemas.OperatorNone)).
			texts("labels", space.Labels).put("channels", channels.sorted()).Node)
	}
	return spaces.sorted()
}

func (s *State) exportGrants(n names) *yaml.Node {
	paths := map[string]int{}
	for place := range n.key {
		paths[fold(n.of[place])]++
	}
	lines := map[string]*yaml.Node{}
	for _, g := range s.grants {
		to, at := n.of[g.Subject.ID], n.of[g.Target.ID]
		if to == "" || at == "" {
			continue // the place is archived
		}
		if paths[fold(at)] > 1 {
			at = g.Target.ID.String()
		}
		lines[at+"\n"+to+"\n"+rights(g.Level, g.Capabilities, g.ExpiresAt)] = line().text("to", to).text("at", at).text("level", string(g.Level)).
			texts("capabilities", convert[string](g.Capabilities)).time("expires", g.ExpiresAt).Node
	}
	grants := &yaml.Node{Kind: yaml.SequenceNode}
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		grants.Content = append(grants.Content, lines[key])
	}
	return grants
}

// mapping builds a YAML mapping that leaves out empty values.
type mapping struct{ *yaml.Node }

func block() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode}} }

func line() mapping { return mapping{&yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}} }

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

func (m mapping) put(key string, value *yaml.Node) mapping {
	m.Content = append(m.Content, scalar(key), value)
	return m
}

func (m mapping) putIf(wanted bool, key string, value *yaml.Node) mapping {
	if wanted {
		m.put(key, value)
	}
	return m
}

func (m mapping) text(key, text string) mapping { return m.putIf(text != "", key, scalar(text)) }

func (m mapping) time(key string, t schemas.Time) mapping {
	return m.putIf(!t.IsZero(), key, scalar(t.String()))
}

func (m mapping) flag(key string, set bool) mapping {
	return m.putIf(set, key, &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
}

func (m mapping) texts(key string, texts []string) mapping {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, text := range sorted(texts) {
		list.Content = append(list.Content, scalar(text))
	}
	return m.putIf(len(texts) > 0, key, list)
}

// sorted returns the mapping with its keys in order.
func (m mapping) sorted() *yaml.Node {
	pairs := slices.SortedFunc(slices.Chunk(m.Content, 2), func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
	m.Content = slices.Concat(pairs...)
	return m.Node
}
