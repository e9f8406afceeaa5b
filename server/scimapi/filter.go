package scimapi

import (
	"fmt"
	"strings"
	"unicode/utf8"

	scimerrors "github.com/elimity-com/scim/errors"
	"github.com/go-json-experiment/json"
	"github.com/scim2/filter-parser/v2"

	"example.com/assent/internal/settings"
	"example.com/assent/server/api"
	"example.com/assent/store/provisioning"
)

// checkExpression bounds a filter or a path before the parser sees it, as that recurses without a limit.
func checkExpression(text string, limits settings.SCIM) error {
	if len(text) > limits.MaxFilterBytes || !utf8.ValidString(text) {
		return badRequest(scimerrors.ScimTypeInvalidFilter, fmt.Sprintf("A filter or path may have %d bytes of UTF-8.", limits.MaxFilterBytes))
	}
	return nil
}

func unsupportedFilter() error {
	return badRequest(scimerrors.ScimTypeInvalidFilter,
		"A filter may compare id, externalId, userName, displayName and members.value with a text by eq, each once, joined by and.")
}

// equalities is what a filter asks, by attribute in lower case.
type equalities map[string]string

// add reads eq and and, which is all that Okta and Entra ID send. It reports false for anything else.
func (e equalities) add(prefix string, expression filter.Expression) bool {
	switch x := expression.(type) {
	case *filter.LogicalExpression:
		return x.Operator == filter.AND && e.add(prefix, x.Left) && e.add(prefix, x.Right)
	case *filter.ValuePath:
		return e.add(x.AttributePath.AttributeName+".", x.ValueFilter)
	case *filter.AttributeExpression:
		name := strings.ToLower(strings.TrimSuffix(prefix+x.AttributePath.AttributeName+"."+x.AttributePath.SubAttributeName(), "."))
		escaped, _ := x.CompareValue.(string) // the parser drops the quotes, and leaves the escapes
		var value string
		if x.Operator != filter.EQ || json.Unmarshal([]byte(`"`+escaped+`"`), &value) != nil || e[name] != "" {
			return false
		}
		e[name] = value
		return value != "" && !strings.ContainsRune(value, 0)
	}
	return false
}

// narrow has f select what a request's filter does. The library has checked that the attributes exist.
func narrow(f *provisioning.Filter, expression filter.Expression) error {
	wanted := equalities{}
	if !wanted.add("", expression) {
		return unsupportedFilter()
	}
	for name, value := range wanted {
		switch name {
		case "id":
			f.ID = api.IDOrNowhere(value)
		case "externalid":
			f.ExternalID = value
		case "username":
			f.UserName = value
		case "displayname":
			f.DisplayName = value
		case "members", "members.value":
			f.Member = api.IDOrNowhere(value)
		default:
			return unsupportedFilter()
		}
	}
	return nil
}

// selected returns the value that the filter of a PATCH path asks of one sub-attribute, such as "work" of type.
func selected(path *filter.Path, subAttribute string) (string, error) {
	wanted := equalities{}
	if !wanted.add("", path.ValueExpression) || len(wanted) != 1 || wanted[subAttribute] == "" {
		return "", badRequest(scimerrors.ScimTypeInvalidFilter, "The filter of this path must be: "+subAttribute+" eq a text.")
	}
	return wanted[subAttribute], nil
}
