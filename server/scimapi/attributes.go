package scimapi

import (
	"slices"

	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/elimity-com/scim/schema"
	"github.com/go-json-experiment/json"
)

var (
	userSchema  = withAttributes(schema.CoreUserSchema(), "userName", "name", "displayName", "emails", "active")
	groupSchema = schema.CoreGroupSchema()
)

// Entra ID sends active as "False". The library has only a switch for the whole process.
func init() { schema.SetAllowStringValues(true) } //nolint:gochecknoinits // it must be set before any request

// withAttributes narrows a schema to the attributes that are kept, so that discovery promises no others.
func withAttributes(s schema.Schema, names ...string) schema.Schema {
	s.Attributes = slices.DeleteFunc(s.Attributes, func(a schema.CoreAttribute) bool { return !slices.Contains(names, a.Name()) })
	return s
}

// convert lays the library's untyped values over a typed one, or the reverse. Null clears a member.
func convert(from, into any) error {
	text, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(text, into, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil {
		return badRequest(scimerrors.ScimTypeInvalidValue, "A value does not have its attribute's type.")
	}
	return nil
}
