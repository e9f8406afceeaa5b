package console

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// click operates the component whose ID is in the field named form.
func click(v *pageView) error {
	seen, err := strconv.ParseInt(v.field("seen_message_version"), 10, 64)
	if err != nil {
		return schemas.Invalid("/seen_message_version", schemas.FindingRequired, "is required")
	}
	values, err := json.Marshal(clickValues(v))
	if err != nil {
		return schemas.Invalid("/values", schemas.FindingInvalid, "must have names in UTF-8")
	}
	_, err = v.client.CreateInteraction(v.r.Context(), idOf(v.field("form")), schemas.InteractionCreate{
		ClientInteractionID: idOf(v.field("client_id")), SeenMessageVersion: &seen, Values: values,
	})
	switch {
	case schemas.IsProblem(err, schemas.CodeComponentUsed, schemas.CodeNotFound): // the second, if the card was deleted
		return tooLate()
	case schemas.IsProblem(err, schemas.CodeVersionConflict):
		problemOf(err).Title = "The card has changed, so your answer was not sent. Read it again"
	}
	return err
}

// clickValues gives a form's texts the types of their fields, which the form names as "type/NAME".
// What does not fit its type goes as text, for the API to refuse at that field.
func clickValues(v *pageView) map[string]any {
	values := map[string]any{}
	for key := range v.r.PostForm {
		name, isField := strings.CutPrefix(key, "type/")
		if !isField {
			continue
		}
		text := v.field("values/" + name)
		switch kind, number := v.field(key), jsontext.Value(strings.TrimSpace(text)); {
		case kind == string(schemas.ComponentSelect):
			values[name] = v.r.PostForm["values/"+name]
		case kind == string(schemas.FieldBoolean):
			values[name] = text != ""
		case kind == string(schemas.FieldNumber) && number.Kind() == '0' && number.IsValid():
			values[name] = number
		case text != "":
			values[name] = text
		}
	}
	return values
}
