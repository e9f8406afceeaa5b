package scimapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/elimity-com/scim"
	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/elimity-com/scim/schema"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/internal/settings"
)

type patchRequest struct {
	Schemas    []string    `json:"schemas"`
	Operations []operation `json:"Operations"`
}

type operation struct {
	Op    string         `json:"op"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
}

// simplifyPatch gives every operation a path, and drops those on attributes that are not kept. The
// library would refuse the whole request over one of them, and that may be the request that disables a leaver.
func simplifyPatch(body []byte, limits settings.SCIM) ([]byte, error) {
	var request patchRequest
	if json.Unmarshal(body, &request, json.MatchCaseInsensitiveNames(true)) != nil || len(request.Operations) == 0 {
		return nil, badRequest(scimerrors.ScimTypeInvalidSyntax, "A PATCH needs a list of Operations.")
	}
	var kept []operation
	for _, sent := range request.Operations {
		for _, op := range sent.withPaths() {
			if err := checkExpression(op.Path, limits); err != nil {
				return nil, err
			}
			if op.Value.Kind() == 'n' && strings.EqualFold(op.Op, scim.PatchOperationReplace) {
				op.Op = scim.PatchOperationRemove
			}
			if !ignored(op.Path) {
				kept = append(kept, op)
			}
		}
	}
	if kept == nil { // the library wants an operation
		kept = []operation{{Op: scim.PatchOperationAdd, Value: jsontext.Value("{}")}}
	}
	request.Operations = kept
	return json.Marshal(request)
}

// withPaths splits an operation without a path into one for each member of its value.
func (op operation) withPaths() (split []operation) {
	var members map[string]jsontext.Value
	if op.Path != "" || json.Unmarshal(op.Value, &members) != nil || len(members) == 0 {
		return []operation{op}
	}
	for _, path := range slices.Sorted(maps.Keys(members)) {
		split = append(split, operation{Op: op.Op, Path: path, Value: members[path]})
	}
	return split
}

var standardUser = schema.CoreUserSchema()

// ignored reports whether path is in an extension, or names a standard attribute that is not kept.
// A name that nobody knows is left to be refused.
func ignored(path string) bool {
	name := strings.ToLower(path)
	for _, core := range []string{userSchema.ID, groupSchema.ID} {
		name = strings.TrimPrefix(name, strings.ToLower(core)+":")
	}
	if end := strings.IndexAny(name, ".["); end >= 0 {
		name = name[:end]
	}
	_, standard := standardUser.Attributes.ContainsAttribute(name)
	_, kept := userSchema.Attributes.ContainsAttribute(name)
	// Entra ID names the manager with and without its extension.
	return standard && !kept || strings.HasPrefix(name, "urn:") || slices.Contains([]string{"id", "meta", "schemas", "manager"}, name)
}

// attributeOf returns the attribute that an operation changes, in lower case. It is empty if it changes none.
func attributeOf(op scim.PatchOperation) string {
	if op.Path == nil {
		return ""
	}
	return strings.ToLower(op.Path.AttributePath.AttributeName)
}

// assign applies an operation on an attribute with a single value to the struct that has it.
func assign(op scim.PatchOperation, into any) error {
	value := op.Value
	if op.Op == scim.PatchOperationRemove {
		value = nil
	}
	if sub := cmp.Or(op.Path.AttributePath.SubAttributeName(), op.Path.SubAttributeName()); sub != "" {
		value = map[string]any{sub: value}
	}
	return convert(map[string]any{attributeOf(op): value}, into)
}
