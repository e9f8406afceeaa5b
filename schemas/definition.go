package schemas

import (
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var faultUnknownValue = fault{FindingInvalid, "is not one of the known values"}

// onCard narrows a fault to the four codes that findings about a card have.
func onCard(broken fault) fault {
	switch broken.code {
	case "", FindingRequired, FindingTooLong, FindingLimitReached:
		return broken
	default:
		return fault{FindingInvalid, broken.detail}
	}
}

// uniqueTexts finds the repeats in a list of texts. An empty or unreadable one has its own finding.
type uniqueTexts map[string]bool

func (s uniqueTexts) add(text string) fault {
	repeat := s[text] && text != ""
	s[text] = true
	return unless(!repeat, fault{FindingInvalid, "must differ from the earlier ones"})
}

// definition is the Go form of what a component shows.
type definition interface {
	// complete applies the defaults, and checks the rules that span several members.
	complete(f *Findings, pointer string, limits CardLimits)
}

// CheckDefinition checks the definition of a component of type typ, which the request has at
// pointer. It returns it with the defaults applied and in canonical form, so that two definitions
// mean the same exactly when their bytes are equal.
func CheckDefinition(typ ComponentType, raw jsontext.Value, pointer string, limits CardLimits) (jsontext.Value, error) {
	var findings Findings
	checked := findings.checkDefinition(typ, raw, pointer, limits)
	if err := findings.Err(); err != nil {
		return nil, err
	}
	return checked, nil
}

func (f *Findings) checkDefinition(typ ComponentType, raw jsontext.Value, pointer string, limits CardLimits) jsontext.Value {
	var schema string
	var typed definition
	switch typ {
	case ComponentButton:
		schema, typed = "ButtonDefinition", new(ButtonDefinition)
	case ComponentSelect:
		schema, typed = "SelectDefinition", new(SelectDefinition)
	case ComponentForm:
		schema, typed = "FormDefinition", new(FormDefinition)
	}
	tree, err := parse(raw)
	if err != nil || typed == nil {
		f.report(pointer, unless(len(raw) > 0, fault{FindingRequired, "is required"}))
		f.Add(pointer, FindingInvalid, "must define a button, a select or a form")
		return nil
	}
	for _, finding := range requests.check(named(schema), tree, pointer) {
		f.report(finding.Pointer, onCard(fault{finding.Code, finding.Detail}))
	}
	f.unmarshal(raw, typed, pointer)
	typed.complete(f, pointer, limits)
	checked, err := json.Marshal(typed)
	f.report(pointer, unless(err == nil, fault{FindingInvalid, "cannot be written as JSON"}))
	return canonical(checked)
}

func (d *ButtonDefinition) complete(*Findings, string, CardLimits) {
	d.Style = cmp.Or(d.Style, StyleSecondary)
}

func (d *SelectDefinition) complete(f *Findings, pointer string, _ CardLimits) {
	values := uniqueTexts{}
	for i, option := range d.Options {
		f.report(item(pointer+"/options", i)+"/value", values.add(option.Value))
	}
	fewest, most := d.bounds()
	d.MinValues, d.MaxValues = &fewest, &most
	if most < 1 || len(d.Options) == 0 {
		return // the schema has named the cause
	}
	f.report(pointer+"/min_values", unless(fewest <= most, fault{FindingInvalid, "must not exceed max_values"}))
	f.report(pointer+"/max_values", unless(most <= len(d.Options), fault{FindingInvalid, "must not exceed the number of options"}))
}

// bounds returns how many options may be chosen.
func (d *SelectDefinition) bounds() (fewest, most int) {
	return *cmp.Or(d.MinValues, new(1)), *cmp.Or(d.MaxValues, new(1))
}

func (d *FormDefinition) complete(f *Findings, pointer string, limits CardLimits) {
	f.report(pointer+"/fields", unless(len(d.Fields) <= limits.FormMaxFields, tooMany(limits.FormMaxFields)))
	names := uniqueTexts{}
	for i := range d.Fields {
		field, at := &d.Fields[i], item(pointer+"/fields", i)
		field.Required = cmp.Or(field.Required, new(false))
		f.report(at+"/name", names.add(field.Name))
		if !field.Type.Valid() {
			continue // the schema has named the cause
		}
		if field.MaxLength != nil && field.Type != FieldText && field.Type != FieldTextarea {
			f.Add(at+"/max_length", FindingInvalid, "is only for text and textarea")
		}
		if field.Type == FieldChoice {
			f.report(at+"/choices", unless(field.Choices != nil, fault{FindingRequired, "is required for a choice"}))
		} else {
			f.report(at+"/choices", unless(field.Choices == nil, fault{FindingInvalid, "is only for a choice"}))
		}
		choices := uniqueTexts{}
		for j, choice := range field.Choices {
			f.report(item(at+"/choices", j), choices.add(choice))
		}
	}
}
