package schemas

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CheckValues checks what a person submitted against the component's definition. Absent values count
// as {}. Every finding has the code interaction_values_invalid.
func (c Component) CheckValues(values jsontext.Value) error {
	tree, err := parse(orEmpty(values))
	sent, isObject := tree.(map[string]any)
	if err != nil || !isObject {
		return Invalid("/values", FindingValuesInvalid, "must be an object")
	}

	var findings Findings
	switch c.Type {
	case ComponentButton:
		findings.report("/values", expect(len(sent) == 0, "must be empty for a button"))
	case ComponentSelect:
		var choice SelectDefinition
		err = json.Unmarshal(c.Definition, &choice)
		choice.checkValues(&findings, sent)
	case ComponentForm:
		var form FormDefinition
		err = json.Unmarshal(c.Definition, &form)
		form.checkValues(&findings, sent)
	}
	if err != nil || !c.Type.Valid() {
		// Not wrapped: the library's message would carry the card's text into a log.
		return fmt.Errorf("component %s has a definition that cannot be read", c.ID)
	}
	return findings.Err()
}

// SameValues reports whether two submissions are the same JSON, however they are spelled.
func SameValues(a, b jsontext.Value) bool {
	return bytes.Equal(canonical(orEmpty(a)), canonical(orEmpty(b)))
}

func orEmpty(values jsontext.Value) jsontext.Value {
	if len(values) == 0 {
		return jsontext.Value("{}")
	}
	return values
}

func expect(ok bool, rule string) fault { return unless(ok, fault{FindingValuesInvalid, rule}) }

func (d *SelectDefinition) checkValues(f *Findings, sent map[string]any) {
	const pointer = "/values/selected"
	selected, isList := sent["selected"].([]any)
	fewest, most := d.bounds()
	f.report(pointer, expect(len(sent) == 0 || len(sent) == 1 && isList, "must be a list, and the only member"))
	count := fmt.Sprintf("%d to %d", fewest, most)
	if fewest == most {
		count = fmt.Sprint(most)
	}
	f.report(pointer, expect(fewest <= len(selected) && len(selected) <= most, "must be "+count+" of the options"))

	left := map[string]bool{}
	for _, option := range d.Options {
		left[option.Value] = true
	}
	for i, entry := range selected {
		value, isText := entry.(string)
		f.report(item(pointer, i), expect(isText && left[value], "must be the value of an option, and be chosen only once"))
		delete(left, value)
	}
}

func (d *FormDefinition) checkValues(f *Findings, sent map[string]any) {
	for _, field := range d.Fields {
		if value, given := sent[field.Name]; given {
			f.report("/values/"+field.Name, field.checkValue(value))
		} else {
			f.report("/values/"+field.Name, expect(!field.isRequired(), "is required"))
		}
		delete(sent, field.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		f.Add(member("/values", name), FindingValuesInvalid, "is not a field of the form")
	}
}

func (field FormField) isRequired() bool { return field.Required != nil && *field.Required }

func (field FormField) checkValue(value any) fault {
	text, isText := value.(string)
	switch field.Type {
	case FieldNumber:
		_, isNumber := value.(float64)
		return expect(isNumber, "must be a number, such as 49.5")
	case FieldBoolean:
		_, isBool := value.(bool)
		return expect(isBool, "must be true or false")
	case FieldChoice:
		return expect(isText && slices.Contains(field.Choices, text), "must be one of the choices")
	default:
		broken := storable(text)
		if field.MaxLength != nil {
			broken = cmp.Or(broken, within(text, *field.MaxLength))
		}
		return cmp.Or(
			expect(isText, "must be a string"),
			expect(!field.isRequired() || strings.TrimSpace(text) != "", faultBlank.detail),
			expect(field.Type == FieldTextarea || !strings.ContainsAny(text, lineBreaks), "must not hold line breaks"),
			expect(broken == fault{}, broken.detail),
		)
	}
}
