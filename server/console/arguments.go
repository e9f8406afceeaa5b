package console

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// argument is a JSON value with its members in their order, and its numbers digit for digit.
type argument struct {
	Name string
	Kind jsontext.Kind
	// Text is a string's content, or any other scalar as it was written.
	Text    string
	Members []argument
	// Default says that the agent left it out, and the tool's schema supplies it.
	Default bool
}

// argumentsOf returns what the tool will get, or nil if the arguments are no longer kept.
func argumentsOf(call schemas.Call) (*argument, error) {
	if call.Arguments == nil {
		return nil, nil //nolint:nilnil // a call outlives its arguments
	}
	given, err := readArgument(jsontext.NewDecoder(bytes.NewReader(call.Arguments)))
	all := given
	if err == nil && call.EffectiveArguments != nil {
		all, err = readArgument(jsontext.NewDecoder(bytes.NewReader(call.EffectiveArguments)))
		all.markDefaults(given)
	}
	if err != nil {
		return nil, errors.New("the arguments of a call cannot be read") // the cause would quote them
	}
	return &all, nil
}

func readArgument(in *jsontext.Decoder) (a argument, err error) {
	token, err := in.ReadToken()
	if err != nil {
		return a, err
	}
	if a.Kind = token.Kind(); !a.IsObject() && !a.IsList() {
		a.Text = token.String()
		return a, nil
	}
	for !slices.Contains([]jsontext.Kind{'}', ']'}, in.PeekKind()) {
		var name argument
		if a.IsObject() {
			if name, err = readArgument(in); err != nil {
				return a, err
			}
		}
		member, err := readArgument(in)
		if err != nil {
			return a, err
		}
		member.Name = name.Text
		a.Members = append(a.Members, member)
	}
	_, err = in.ReadToken()
	return a, err
}

func (a argument) markDefaults(given argument) {
	byName := map[string]argument{}
	for _, member := range given.Members {
		byName[member.Name] = member
	}
	for i := range a.Members {
		member := &a.Members[i]
		twin, found := byName[member.Name]
		if found && a.IsList() && i < len(given.Members) {
			twin = given.Members[i]
		}
		if member.Default = !found; found {
			member.markDefaults(twin)
		}
	}
}

// IsObject reports whether the members have names.
func (a argument) IsObject() bool { return a.Kind == '{' }

// IsList reports whether the value is an array.
func (a argument) IsList() bool { return a.Kind == '[' }

// IsText reports whether the value is a string.
func (a argument) IsText() bool { return a.Kind == '"' }
