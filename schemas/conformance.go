package schemas

import (
	"errors"
	"fmt"
	"net/http"
)

const eventSchema = "event.v1.json"

// answers validates responses. It refuses members that the document does not mention.
var answers = &validator{adapt: func(schema map[string]any) {
	switch {
	case schema["type"] == "object" && schema["properties"] != nil:
		schema["additionalProperties"] = false
	case schema["format"] == "date-time":
		schema["pattern"] = `\.\d{3}Z$`
	case schema["$ref"] == "#/components/schemas/Event":
		schema["$ref"] = eventSchema
	}
}}

// CheckAnswer reports how an answer departs from the document: by its status, by a body that breaks
// the schema, by a null or by a member that is not documented. It is meant for tests.
func (op *Operation) CheckAnswer(status int, body []byte) error {
	var err error
	switch location, documented := op.answers[status]; {
	case !documented:
		err = errors.New("the status is not documented")
	case location != "":
		err = conforms(location, body)
	case status == http.StatusNoContent && len(body) > 0:
		err = errors.New("there must be no body")
	}
	if err != nil {
		return fmt.Errorf("answer %d of %s: %w", status, op.ID, err)
	}
	return nil
}

// CheckEvent does for an event and its payload what [Operation.CheckAnswer] does for a body.
func CheckEvent(raw []byte) error { return conforms(eventSchema, raw) }

func conforms(location string, raw []byte) error {
	tree, err := parse(raw)
	if err != nil {
		return err
	}
	findings := answers.check(location, tree, "")
	walk(tree, func(node any) {
		findings.report("", unless(node != nil, fault{FindingInvalid, "must not hold null anywhere"}))
	})
	if len(findings) > 0 {
		return fmt.Errorf("departs from the document: %+v", findings)
	}
	return nil
}
