package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// cedar-go has no templates. So a slot is parsed as an entity of a reserved type, and each link
// becomes a rule of its own, with the text and the place in the reading order of its template.

var slotNames = [...]string{"?principal", "?resource"}

func slot(name string) types.EntityUID {
	return types.NewEntityUID("__assent::Slot", types.String(name))
}

// slotsOf returns the slots that a policy has, in the order of [slotNames].
func slotsOf(policy *ast.Policy) (names []string) {
	for i, scope := range [...]any{policy.Principal, policy.Resource} {
		var uid types.EntityUID
		switch scope := scope.(type) {
		case ast.ScopeTypeEq:
			uid = scope.Entity
		case ast.ScopeTypeIn:
			uid = scope.Entity
		case ast.ScopeTypeIsIn:
			uid = scope.Entity
		}
		if uid == slot(slotNames[i]) {
			names = append(names, slotNames[i])
		}
	}
	return names
}

type entityScope interface {
	ast.IsPrincipalScopeNode
	ast.IsResourceScopeNode
}

// fill returns a template with entities in its slots. A slot without one matches every entity.
func fill(template *ast.Policy, values map[string]types.EntityUID) *ast.Policy {
	filled := func(scope any, uid types.EntityUID) entityScope {
		switch scope := scope.(type) {
		case ast.ScopeTypeIsIn:
			if uid.IsZero() {
				return ast.ScopeTypeIs{Type: scope.Type}
			}
			return ast.ScopeTypeIsIn{Type: scope.Type, Entity: uid}
		case ast.ScopeTypeIn:
			if !uid.IsZero() {
				return ast.ScopeTypeIn{Entity: uid}
			}
		case ast.ScopeTypeEq:
			if !uid.IsZero() {
				return ast.ScopeTypeEq{Entity: uid}
			}
		}
		return ast.ScopeTypeAll{}
	}
	policy := *template
	for _, name := range slotsOf(template) {
		if name == slotNames[0] {
			policy.Principal = filled(policy.Principal, values[name])
		} else {
			policy.Resource = filled(policy.Resource, values[name])
		}
	}
	return &policy
}

type link struct {
	template, id string
	values       map[string]types.EntityUID
}

// parseLink takes the form that Cedar's command line writes, and that of its JSON policy sets.
func (s *Schema) parseLink(raw jsontext.Value) (link, error) {
	var given struct {
		Template string                    `json:"template_id,case:ignore"`
		LinkID   string                    `json:"link_id"`
		NewID    string                    `json:"newId"`
		Args     map[string]jsontext.Value `json:"args"`
		Values   map[string]jsontext.Value `json:"values"`
	}
	if json.Unmarshal(raw, &given, json.RejectUnknownMembers(true)) != nil || given.LinkID+given.NewID == "" || given.Args != nil && given.Values != nil {
		return link{}, errors.New(`expected {"template_id": "...", "link_id": "...", "args": {"?principal": "User::\"alex\""}}`)
	}
	l := link{given.Template, cmp.Or(given.LinkID, given.NewID), map[string]types.EntityUID{}}
	for _, values := range []map[string]jsontext.Value{given.Args, given.Values} {
		for name, value := range values {
			uid, err := parseUID(value)
			if text, notText := decodeAs[string](value, ""); notText == nil {
				err = uid.UnmarshalCedar([]byte(text))
			}
			if err != nil {
				return link{}, fmt.Errorf(`%s: expected an entity, such as "User::\"alex\""`, name)
			}
			if l.values[name], err = uid, s.checkDeclared(uid.Type); err != nil {
				return link{}, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return l, nil
}

// link replaces each template among the rules by the rules that the folder links to it.
func (l *loader) link(rules []Rule, s *Schema) (linked []Rule) {
	templates := map[string][]int{}
	for i, rule := range rules {
		if slotsOf(rule.Policy) != nil {
			id, _ := rule.annotation("id")
			id = cmp.Or(id, fmt.Sprint("policy", i)) // as Cedar numbers them
			templates[id] = append(templates[id], i)
		}
	}
	links, ids, size := map[int][]Rule{}, map[string]bool{}, 0
	add := func(raw jsontext.Value, _ int) error {
		link, err := s.parseLink(raw)
		named := templates[link.template]
		switch {
		case err != nil || named == nil && l.unparsed:
			return err
		case named == nil:
			return fmt.Errorf("no template has the ID %q%s", link.template, Hint(link.template, maps.Keys(templates)))
		case len(named) > 1:
			return fmt.Errorf("several templates have the ID %q", link.template)
		case ids[link.id]:
			return fmt.Errorf("duplicate ID %q", link.id)
		}
		i := named[0]
		if slots := slotsOf(rules[i].Policy); !slices.Equal(slices.Sorted(maps.Keys(link.values)), slots) {
			return fmt.Errorf("a link to %q needs exactly %s", link.template, strings.Join(slots, " and "))
		}
		if size += len(rules[i].Text); size > MaxFolderBytes {
			return fmt.Errorf("with their links written out, the templates are larger than %d MiB", MaxFolderBytes>>20)
		}
		ids[link.id], links[i] = true, append(links[i], rules[i].linked(link))
		return nil
	}
	for _, file := range l.folder.files(linksFile) {
		l.eachElement(file, "links", add)
	}
	for _, link := range l.links {
		if err := add(link.raw, 0); err != nil && !l.findings.full() {
			link.at.Message = err.Error()
			l.findings = append(l.findings, link.at)
		}
	}
	for i, rule := range rules {
		if slotsOf(rule.Policy) == nil {
			linked = append(linked, rule)
			continue
		}
		if links[i] == nil && rule.Policy.Effect == ast.EffectForbid && s.Served() {
			l.warn(rule.File, rule.Policy.Position.Offset, "this template forbids nothing, since links.json has no link to it")
		}
		rule.Policy = fill(rule.Policy, nil)
		linked, l.templates = append(linked, links[i]...), append(l.templates, rule)
	}
	return linked
}

func (r *Rule) linked(link link) Rule {
	rule := *r
	rule.ID, rule.Policy = link.id, fill(r.Policy, link.values)
	for _, name := range slotsOf(r.Policy) {
		rule.Link += fmt.Sprintf("// %s is %s\n", name, link.values[name])
	}
	rule.compile()
	return rule
}
