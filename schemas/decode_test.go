package schemas_test

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/schemas"
)

func decode(id, body string) error {
	return operation(id).Decode([]byte(body), maxDepth, new(jsontext.Value))
}

var _ = Describe("Decode", func() {
	const question = `"subject":{"type":"user","id":"a"},"resource":{"type":"space","id":"b"},"action":{"name":"x"}`
	nested := func(depth int) string {
		return `{` + question + `,"x":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}

	DescribeTable("refuses what is not one JSON value",
		func(body, cause string) {
			problem := problemOf(decode("evaluate", body))
			Expect(problem.Code).To(Equal(schemas.CodeMalformedRequest))
			Expect(problem.Detail).To(ContainSubstring(cause))
		},
		Entry("text", canary, "not JSON"),
		Entry("white space", " ", "not JSON"),
		Entry("cut short", `{"CANARY":`, "not JSON"),
		Entry("a member twice", `{"CANARY":1,"CANARY":2}`, "member twice"),
		Entry("a member twice by an escape", `{"context":{"a":1,"\u0061":2}}`, "member twice"),
		Entry("invalid UTF-8", "{\"a\":\"CANARY\xff\"}", "UTF-8"),
		Entry("half a surrogate pair", `{"a":"\ud800"}`, "UTF-8"),
		Entry("junk after it", `{}CANARY`, "goes on"),
		Entry("a second value", `{} {}`, "goes on"),
		Entry("one level too deep", nested(maxDepth+1), "deeper than 32"),
		Entry("a megabyte of brackets", strings.Repeat("[", 1<<20), "deeper than 32"),
	)

	DescribeTable("names each finding",
		func(id, body string, want ...string) { Expect(findings(decode(id, body))).To(Equal(want)) },
		Entry("empty body", "createUser", ``, "/display_name required", "/handle required"),
		Entry("not an object", "createSpace", `[]`, " invalid"),
		Entry("null body", "updateSpace", `null`, " invalid"),
		Entry("null member", "updateSpace", `{"name":null}`, "/name invalid"),
		Entry("other letter case", "createSpace", `{"Name":"CANARY"}`, "/Name unknown_member", "/name required"),
		Entry("member that needs escapes", "updateSpace", `{"a/b~":1}`, "/a~1b~0 unknown_member"),
		Entry("member unfit to show", "updateSpace", `{"CANARY\u0000":1}`, " unknown_member"),
		Entry("blank name", "createSpace", `{"name":" \u00a0"}`, "/name required"),
		Entry("invisible name", "createSpace", `{"name":"\u200b\u3164"}`, "/name required"),
		Entry("bidi in a name", "createSpace", `{"name":"CANARY\u202e"}`, "/name invalid_characters"),
		Entry("long name", "createSpace", `{"name":"`+strings.Repeat("é", 201)+`"}`, "/name too_long"),
		Entry("pattern", "createUser", `{"handle":"CANARY!","display_name":"Alex"}`, "/handle invalid_format"),
		Entry("line break after a pattern", "createUser", `{"handle":"alex\n","display_name":"Alex"}`, "/handle invalid_format"),
		Entry("short password", "enroll", `{"code":"x","password":"CANARY"}`, "/password invalid"),
		Entry("UUID", "addOwner", `{"user_id":"CANARY","reason":"r"}`, "/user_id invalid_format"),
		Entry("nil UUID", "awaitRunInput", `{"message_id":"00000000-0000-0000-0000-000000000000"}`, "/message_id invalid_format"),
		Entry("UUID version 4", "createInteraction", `{"client_interaction_id":"01900000-0000-4000-8000-000000000001"}`,
			"/client_interaction_id not_uuid_v7"),
		Entry("time", "createToken", `{"name":"n","expires_at":"CANARY"}`, "/expires_at invalid_format"),
		Entry("time that would read as none", "createToken", `{"name":"n","expires_at":"0001-01-01T00:00:00Z"}`, "/expires_at invalid_format"),
		Entry("enum", "finishRun", `{"state":"running"}`, "/state invalid"),
		Entry("NUL in text", "updateMessage", `{"content_md":"CANARY\u0000"}`, "/content_md invalid_characters"),
		Entry("NUL in free JSON", "evaluate", `{`+question+`,"context":{"a":["CANARY\u0000"]}}`, "/context invalid_characters"),
		Entry("huge exponent", "searchActions", `{`+question+`,"page":{"limit":1e1000001}}`, "/page/limit invalid"),
		Entry("huge exponent in a unique list", "setUserLabels", `{"reason":"r","labels":[1e1000001,1e1000001]}`,
			"/labels/0 invalid", "/labels/1 invalid"),
		Entry("entry twice", "setUserLabels", `{"reason":"r","labels":["CANARY","CANARY"]}`, "/labels invalid"),
		Entry("too many entries", "ackEvents", `{"event_ids":[`+strings.Repeat(`"`+someID+`",`, 1000)+`"`+someID+`"]}`, "/event_ids limit_reached"),
		Entry("too many tokens", "ackEvents", `{"event_ids":[`+strings.Repeat("1,", 100_000)+`1]}`, " limit_reached"),
		Entry("space that inherits", "setSpaceOperator", `{"mode":"inherit","reason":"r"}`, "/mode invalid"),
		Entry("fixed without an agent", "setChannelOperator", `{"mode":"fixed","reason":"r"}`, "/agent_id required"),
		Entry("none with an agent", "setChannelOperator", `{"mode":"none","agent_id":"`+someID+`","reason":"r"}`, "/agent_id invalid"),
		Entry("target without an ID", "createGrant",
			`{"subject":{"kind":"user","id":"`+someID+`"},"target":{"kind":"space"},"level":"read","reason":"r"}`, "/target/id required"),
		Entry("header field in an update", "updateComponent", `{"run_id":"x","restricted_to":"any","required_capability":"upload"}`,
			"/required_capability unknown_member", "/restricted_to unknown_member", "/run_id unknown_member"),
		Entry("question without an ID", "evaluate", `{"subject":{"type":"user"},"resource":{"type":"a","id":"b"},"action":{"name":"x"}}`,
			"/subject/id required"),
		Entry("search without an action", "searchSubjects", `{"subject":{"type":"user"},"resource":{"type":"a","id":"b"}}`, "/action required"),
	)

	DescribeTable("accepts",
		func(id, body string) { Expect(decode(id, body)).To(Succeed()) },
		Entry("an empty body as {}", "cancelRun", ``),
		Entry("{} where no body is needed", "logout", `{}`),
		Entry("a file with a BOM and CRLF", "createSpace", "\ufeff{\r\n\"name\": \"Support\"\r\n}\r\n"),
		Entry("any script and joined emoji", "createSpace", `{"name":"פיתוח 👩\u200d💻"}`),
		Entry("the deepest nesting", "evaluate", nested(maxDepth)),
		Entry("unknown members in the decision API", "evaluate", `{`+question+`,"extra":null}`),
		Entry("bad items of a batch", "evaluateBatch", `{"evaluations":[1,{"subject":null},{}]}`),
		Entry("values that are checked later", "createInteraction", `{"client_interaction_id":"`+someID+`","values":1e999}`),
		Entry("a definition that is checked later", "updateComponent", `{"definition":{"label":"\u0000","x":null}}`),
	)

	It("refuses integers that Go cannot take", func() {
		for _, number := range []string{"1e30", "9223372036854775808", "1.5"} {
			body := `{"client_interaction_id":"` + someID + `","seen_message_version":` + number + `}`
			err := operation("createInteraction").Decode([]byte(body), maxDepth, new(schemas.InteractionCreate))
			Expect(findings(err)).To(ConsistOf("/seen_message_version invalid"), number)
		}
	})

	It("reads a time with an offset, also with its plus sign escaped", func() {
		var in schemas.TokenCreate
		Expect(operation("createToken").Decode([]byte(`{"name":"n","expires_at":"2027-01-02T05:04:05\u002B02:00"}`), maxDepth, &in)).To(Succeed())
		Expect(in).To(Equal(schemas.TokenCreate{Name: "n", ExpiresAt: now}))
	})

	It("tells an absent member from a false one", func() {
		var in schemas.ChannelBehaviorUpdate
		Expect(operation("putChannelBehavior").Decode([]byte(`{"require_mention":false}`), maxDepth, &in)).To(Succeed())
		Expect(in).To(Equal(schemas.ChannelBehaviorUpdate{RequireMention: new(false)}))
	})

	It("keeps the order and the digits of values", func() {
		const values = `{"b":9007199254740993,"a":1.50}`
		var in schemas.InteractionCreate
		body := `{"client_interaction_id":"` + someID + `","values":` + values + `}`
		Expect(operation("createInteraction").Decode([]byte(body), maxDepth, &in)).To(Succeed())
		Expect(string(in.Values)).To(Equal(values))
	})

	It("gives the same hundred findings for a body with thousands", func() {
		var members []string
		for i := range 3000 {
			members = append(members, fmt.Sprintf(`"m%d":1`, i))
		}
		body := "{" + strings.Join(members, ",") + "}"
		Expect(findings(decode("updateSpace", body))).To(And(HaveLen(100), Equal(findings(decode("updateSpace", body)))))
	})
})
