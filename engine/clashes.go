package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/schema/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// A new version of Assent may add an action or a rule under a name that an applied folder already has,
// and must not put that folder out of force. So the two are told apart, and the tools ask for another name.

const (
	// siteSuffix goes on the site's action, since the server must never ask that in place of its own.
	siteSuffix = " (site)"
	// builtinSuffix goes on the built-in rule, so that the site's answers name the rule that they did.
	builtinSuffix = " (built in)"
)

const renameYours = "%q is already declared by Assent; rename yours, or put it in a namespace"

// firstFacts are the attributes that the first release filled in the context of any action, by their names.
var firstFacts = []types.String{
	"via", "credential", "step_up_age", "step_up_max_age", "time", "acting_for", "thread", "user", "agent", "app",
	"group", "through", "grant", "token", "stage", "mentioned", "active_run", "component", "revoked", "active_owners",
}

// isFact reports whether an attribute of a context is for the server to fill. A later fact must be declared
// exactly as for a built-in action, or it would replace a site's own attribute of that name.
func (s *Schema) isFact(name types.String, attribute resolved.Attribute) bool {
	return slices.Contains(firstFacts, name) || slices.ContainsFunc(Builtin().schema.Leaves, func(action types.EntityUID) bool {
		applies := s.Actions[action].AppliesTo
		return applies != nil && reflect.DeepEqual(applies.Context[name], attribute)
	})
}

// findNameClashes notes the folder's own actions that have the name of a later built-in one.
func (l *loader) findNameClashes(overlay bool) {
	l.clashes = map[types.EntityUID]bool{}
	trial, files, served := loader{folder: l.folder}, map[types.EntityUID]string{}, overlay
	for _, file := range l.folder.files(schemaFile) {
		for path, space := range trial.parseSchema(file, l.folder[file]) {
			served = served || path == "Standing"
			for name, own := range space.Actions {
				uid := actionIn(path, name)
				builtin, taken := Builtin().schema.Actions[uid]
				// A folder that stands alone has copies of the built-in actions, with their marks.
				_, copied := own.Annotations["optional"]
				if taken && (isOptional(builtin) && (overlay || !copied) || overlay && path == "" && builtin.AppliesTo == nil) {
					files[uid] = file
				}
			}
		}
	}
	for uid, file := range files {
		if served {
			l.clashes[uid] = true
			l.warn(file, max(0, locate(l.folder[file], string(uid.ID))), fmt.Sprintf(renameYours, string(uid.ID)))
		}
	}
}

func actionIn(namespace types.Path, name types.String) types.EntityUID {
	return types.NewEntityUID(types.EntityType(strings.TrimPrefix(string(namespace)+"::Action", "::")), name)
}

// renameDeclared renames the clashing actions in one of the folder's schema files.
func (l *loader) renameDeclared(spaces declarations) {
	for path, space := range spaces {
		actions := ast.Actions{}
		for name, action := range space.Actions {
			for i, parent := range action.Parents {
				uid := types.NewEntityUID(types.EntityType(parent.Type), parent.ID)
				if parent.Type == "" {
					uid = actionIn(path, parent.ID)
				}
				if l.clashes[uid] {
					action.Parents[i].ID += siteSuffix
				}
			}
			if also := action.Annotations["also"]; l.clashes[actionIn("", also)] {
				action.Annotations["also"] += siteSuffix
			}
			if l.clashes[actionIn(path, name)] {
				name += siteSuffix
			}
			actions[name] = action
		}
		space.Actions = actions
		spaces[path] = space
	}
}

// renameUsed renames the clashing actions in the text of a rule.
func (l *loader) renameUsed(text string) string {
	if len(l.clashes) == 0 {
		return text
	}
	tokens := slices.Collect(Lex(text))
	for i, token := range slices.Backward(tokens) {
		id, err := strconv.Unquote(token.Text)
		if err != nil {
			continue
		}
		var path string
		for j := i - 1; j >= 0 && (strings.HasPrefix(tokens[j].Text, ":") || strings.HasPrefix(path, "::")); j-- {
			path = tokens[j].Text + path
		}
		if end := token.Offset + len(token.Text) - 1; l.clashes[types.NewEntityUID(types.EntityType(strings.TrimSuffix(path, "::")), types.String(id))] {
			text = text[:end] + siteSuffix + text[end:]
		}
	}
	return text
}

// joinRules returns the built-in rules or properties, and then the folder's own, which keep their IDs.
func (l *loader) joinRules(builtin, own []Rule) []Rule {
	for i := range builtin {
		if j := slices.IndexFunc(own, func(rule Rule) bool { return rule.ID == builtin[i].ID }); j >= 0 {
			builtin[i].ID += builtinSuffix
			l.warn(own[j].File, own[j].idOffset(), fmt.Sprintf("duplicate ID %q: it is also among the built-in ones; choose another, or list that one in %s", own[j].ID, ManifestFile))
		}
	}
	return append(builtin, own...)
}

func (r *Rule) idOffset() int { return r.Policy.Position.Offset + max(0, locate(r.Text, r.ID)) }
