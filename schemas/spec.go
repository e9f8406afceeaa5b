package schemas

import (
	"cmp"
	_ "embed"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// OpenAPI is the document that describes the API.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Operation is what the document says about one method on one path.
type Operation struct {
	ID        string
	Method    string // in upper case
	Path      string // in full, with parameters in braces
	Action    string // what the policies decide
	RateClass string // such as "rl.read"; empty if calls are not counted

	Public          bool // needs no credential
	Idempotent      bool // takes Idempotency-Key
	RequiresIfMatch bool
	HasBody         bool
	SuccessStatus   int // of a call that is not a repeat

	nullIsAbsent bool
	request      string         // where the body's schema is
	answers      map[int]string // by status, where the schema is; empty for an answer that is not JSON
}

// Operations returns every operation, sorted by path and method. Callers must not change them.
func Operations() []*Operation { return operations() }

// OperationByID returns the operation with that operationId, or nil.
func OperationByID(id string) *Operation {
	if i := slices.IndexFunc(Operations(), func(op *Operation) bool { return op.ID == id }); i >= 0 {
		return Operations()[i]
	}
	return nil
}

// OperationFor returns the operation that serves a request's method and path, or nil.
func OperationFor(method, path string) *Operation {
	sent := strings.Split(path, "/")
	// "{" sorts after the letters, so a fixed segment is tried before a parameter.
	for _, op := range Operations() {
		if op.Method == method && slices.EqualFunc(strings.Split(op.Path, "/"), sent, func(want, got string) bool {
			return want == got || strings.HasPrefix(want, "{") && got != ""
		}) {
			return op
		}
	}
	return nil
}

// documentJSON is the document as JSON, from which each reader takes its own copy.
var documentJSON = sync.OnceValue(func() []byte {
	var tree any
	must(yaml.Unmarshal(OpenAPI, &tree))
	text, err := json.Marshal(tree)
	must(err)
	return text
})

// must stops on a fault in an embedded file. No input can cause one, and the tests load them all.
func must(err error) {
	if err != nil {
		panic("schemas: " + err.Error())
	}
}

type operationObject struct {
	ID           string                    `json:"operationId"`
	Action       string                    `json:"x-action"`
	RateClass    string                    `json:"x-rate-class"`
	Idempotent   bool                      `json:"x-idempotent"`
	NullIsAbsent bool                      `json:"x-null-is-absent"`
	Security     *[]jsontext.Value         `json:"security"`
	RequestBody  jsontext.Value            `json:"requestBody"`
	Responses    map[string]responseObject `json:"responses"`
}

type responseObject struct {
	Ref      string                    `json:"$ref"`
	Content  map[string]jsontext.Value `json:"content"`
	Statuses []int                     `json:"x-statuses"`
}

var operations = sync.OnceValue(func() []*Operation {
	var document struct {
		Paths      map[string]map[string]jsontext.Value `json:"paths"`
		Components struct {
			Responses map[string]responseObject `json:"responses"`
		} `json:"components"`
	}
	must(json.Unmarshal(documentJSON(), &document))

	var all []*Operation
	for path, methods := range document.Paths {
		delete(methods, "parameters")
		for method, raw := range methods {
			var object operationObject
			must(json.Unmarshal(raw, &object))
			all = append(all, newOperation(path, method, object, document.Components.Responses["Failure"].Statuses))
		}
	}
	slices.SortFunc(all, func(a, b *Operation) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Method, b.Method))
	})
	return all
})

func newOperation(path, method string, object operationObject, commonFailures []int) *Operation {
	const jsonSchema = "/content/application~1json/schema"
	at := "openapi.yaml#" + member("/paths", path) + "/" + method
	op := &Operation{
		ID:           object.ID,
		Method:       strings.ToUpper(method),
		Path:         path,
		Action:       object.Action,
		RateClass:    object.RateClass,
		Public:       object.Security != nil && len(*object.Security) == 0,
		Idempotent:   object.Idempotent,
		HasBody:      object.RequestBody != nil,
		nullIsAbsent: object.NullIsAbsent,
		request:      at + "/requestBody" + jsonSchema,
		answers:      map[int]string{},
	}
	for _, status := range commonFailures {
		op.answers[status] = named("Problem")
	}
	delete(object.Responses, "default")
	for code, response := range object.Responses {
		status, err := strconv.Atoi(code)
		must(err)
		switch {
		case response.Ref != "":
			op.answers[status] = named("Problem")
		case response.Content["application/json"] != nil:
			op.answers[status] = at + "/responses/" + code + jsonSchema
		default:
			op.answers[status] = ""
		}
		if status < http.StatusMultipleChoices {
			op.SuccessStatus = max(op.SuccessStatus, status)
		}
	}
	_, op.RequiresIfMatch = op.answers[http.StatusPreconditionRequired]
	return op
}
