package schemas_test

import (
	"testing"

	"example.com/assent/schemas"
)

// FuzzDecodeQuestion holds the one-pass reading of a question to the verdict of the schema.
func FuzzDecodeQuestion(f *testing.F) {
	const parts = `"subject":{"type":"user","id":"a"},"resource":{"type":"channel","id":"b"}`
	for _, rest := range []string{
		`"action":{"name":"x"}`, `"action":{"name":""}`, `"action":{"name":null}`, `"action":null`, `"Action":{"name":"x"}`,
		`"action":{"name":"x\u0000"}`, `"action":{"name":"x","name":"y"}`, `"action":{"name":"x","properties":null}`,
		`"action":{"name":"x","properties":[]}`, `"action":{"name":"x","properties":{"a": [1e999]}}`,
		`"action":{"name":"x"},"context":1`, `"action":{"name":"x"},"context":null`,
		`"action":{"name":"x"},"other":[[[[[[[[]]]]]]]]`, `"action":{"name":"x"},"other":{"a":1,"a":2}`,
	} {
		f.Add([]byte("{" + parts + "," + rest + "}"))
	}
	type bySchema schemas.EvaluationRequest
	f.Fuzz(func(t *testing.T, body []byte) {
		var quick schemas.EvaluationRequest
		var slow bySchema
		op := operation("evaluate")
		quickErr, slowErr := op.Decode(body, 8, &quick), op.Decode(body, 8, &slow)
		if refused(t, quickErr) != refused(t, slowErr) {
			t.Fatalf("in one pass: %v; by the schema: %v", quickErr, slowErr)
		}
		if a, b := marshal(quick), marshal(slow); quickErr == nil && a != b {
			t.Fatalf("in one pass: %s; by the schema: %s", a, b)
		}
	})
}
