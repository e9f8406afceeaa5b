package schemas

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// reachable calls visit for a schema and for those of all that it can hold.
func reachable(schema *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	if schema == nil {
		return
	}
	visit(schema)
	reachable(schema.Ref, visit)
	reachable(schema.Items2020, visit)
	for _, property := range schema.Properties {
		reachable(property, visit)
	}
}

var _ = ginkgo.Describe("the document", func() {
	ginkgo.It("gives each operation its own ID, an action and a way to succeed", func() {
		ids := map[string]bool{}
		for _, op := range Operations() {
			Expect(ids).NotTo(HaveKey(op.ID))
			ids[op.ID] = true
			Expect(op.ID).To(MatchRegexp(`^[a-z][A-Za-z]+$`))
			Expect(op.Action).To(MatchRegexp(`^[a-z_]+(\.[a-z_]+)+$`), op.ID)
			Expect(op.SuccessStatus).To(BeElementOf(200, 201, 204), op.ID)
			Expect(op.Public).To(Equal(op.Action == "auth.login" || op.Action == "instance.discovery.read"), op.ID)
			Expect(OperationFor(op.Method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(op.Path, "x"))).To(BeIdenticalTo(op))
			if strings.HasPrefix(op.Path, "/api/v1/") {
				Expect(op.RateClass).To(MatchRegexp(`^rl\.(public_auth|read|write|message|trigger|interaction|admin|agent_runtime|call)$`), op.ID)
			}
		}
		Expect(OperationFor("GET", "/api/v1/runs/")).To(BeNil())
	})

	ginkgo.It("takes Idempotency-Key on POST and PATCH, but not for sign-in, for tool calls or beside a client ID", func() {
		for _, op := range Operations() {
			exempt := !strings.HasPrefix(op.Path, "/api/v1/") || strings.Contains(op.Path, "/auth/") ||
				op.ID == "createMessage" || op.ID == "createInteraction" || strings.Contains(op.Path, "/calls") || op.ID == "createRunCallToken"
			Expect(op.Idempotent).To(Equal((op.Method == http.MethodPost || op.Method == http.MethodPatch) && !exempt), op.ID)
		}
	})

	ginkgo.It("describes an operation to the server", func() {
		Expect(OperationFor("PATCH", "/api/v1/components/1")).To(And(
			HaveField("ID", "updateComponent"), HaveField("Action", "component.update"), HaveField("RateClass", "rl.write"),
			HaveField("RequiresIfMatch", true), HaveField("HasBody", true), HaveField("SuccessStatus", 200)))
		Expect(OperationFor("PUT", "/api/v1/channels/1/project-binding").RequiresIfMatch).To(BeFalse())
		Expect(OperationFor("POST", "/api/v1/threads/1/messages").SuccessStatus).To(Equal(201))
	})

	ginkgo.It("refers only to what it defines", func() {
		tree, err := parse(documentJSON())
		Expect(err).NotTo(HaveOccurred())
		components := tree.(map[string]any)["components"].(map[string]any)
		for _, ref := range regexp.MustCompile(`#/components/(\w+)/(\w+)`).FindAllStringSubmatch(string(OpenAPI), -1) {
			Expect(components[ref[1]].(map[string]any)[ref[2]]).NotTo(BeNil(), ref[0])
		}
	})

	ginkgo.It("has a schema for every answer, with formats that are checked", func() {
		known := func(schema *jsonschema.Schema) {
			if schema.Format != nil {
				Expect(formats).To(ContainElement(BeIdenticalTo(schema.Format)), schema.Location)
			}
		}
		for _, op := range Operations() {
			for _, location := range op.answers {
				if location != "" {
					reachable(answers.schema(location), known)
				}
			}
		}
	})

	ginkgo.It("closes every object in a request, except in the decision API's", func() {
		for _, op := range Operations() {
			if !op.HasBody {
				continue
			}
			lenient := op.Action == "access.evaluate" || op.Action == "policy.explain"
			reachable(requests.schema(op.request), func(schema *jsonschema.Schema) {
				// The site's Cedar schema closes these two.
				bySite := strings.HasSuffix(schema.Location, "/SiteEntity/properties/attrs") || strings.HasSuffix(schema.Location, "/SiteEntity/properties/tags")
				// The schema of the change's own operation closes its body.
				byOperation := strings.HasSuffix(schema.Location, "/Change/properties/body")
				if schema.Types != nil && slices.Contains(schema.Types.ToStrings(), "object") && !bySite && !byOperation {
					closed := schema.AdditionalProperties == false
					Expect(closed).To(Equal(!lenient), schema.Location)
				}
			})
		}
	})

	ginkgo.It("has a payload for every type of event", func() {
		for _, typ := range answers.schema(named("EventType")).Enum.Values {
			Expect(CheckEvent(fmt.Appendf(nil, `{"type":%q,"payload":{}}`, typ))).To(MatchError(ContainSubstring("/payload/")), "%v", typ)
		}
	})

	ginkgo.It("has a status and a title for every problem code", func() {
		codes := answers.schema(named("ProblemCode")).Enum.Values
		Expect(problemKinds).To(HaveLen(len(codes)))
		for _, code := range codes {
			Expect(NewProblem(ProblemCode(code.(string)), "").Code).To(BeEquivalentTo(code))
		}
		Expect(NewProblem("unheard_of", "").Status).To(Equal(500))
	})

	ginkgo.It("is all that the JSON Schema files need", func() {
		check := func(file, text string) Findings {
			tree, err := parse([]byte(text))
			Expect(err).NotTo(HaveOccurred())
			return answers.check(file, tree, "")
		}
		const component = `{"custom_id":"a","type":%q,"definition":{"label":"L","value":"v"}}`
		Expect(check("component.v1.json", fmt.Sprintf(component, "button"))).To(BeEmpty())
		Expect(check("component.v1.json", fmt.Sprintf(component, "form"))).To(ContainElement(HaveField("Pointer", "/definition/title")))
		Expect(check("project_runner_config.v1.json", `{"model":"m"}`)).To(BeEmpty())
		Expect(check("project_runner_config.v1.json", `{"model":""}`)).To(HaveLen(1))
	})

	ginkgo.It("never loads a schema from the disk", func() {
		file := filepath.Join(ginkgo.GinkgoT().TempDir(), "any.json")
		Expect(os.WriteFile(file, []byte("{}"), 0o600)).To(Succeed())
		requests.schema(named("Name"))
		_, err := requests.compiler.Compile("file://" + file)
		Expect(err).To(MatchError(ContainSubstring("does not exist")))
	})
})
