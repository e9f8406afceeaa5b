package apitest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/demo"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// Actor calls one node with one credential, through the typed client or with raw requests.
type Actor struct {
	*client.Client
	ID     schemas.ID
	Bearer string
	url    string
}

// As returns a principal of the example world. A person's session is confirmed when it is first asked for.
func (s *Site) As(handle string) *Actor {
	GinkgoHelper()
	if s.bearers[handle] == "" {
		s.bearers[handle] = s.SignIn(s.ID(handle)).Bearer
	}
	actor := s.With(s.bearers[handle])
	actor.ID = s.ID(handle)
	return actor
}

// SignIn returns any principal with a new credential: a freshly confirmed session, or an API token.
func (s *Site) SignIn(principal schemas.ID) *Actor {
	GinkgoHelper()
	actor := s.With(Must(demo.SignIn(context.Background(), s.Store, principal)))
	actor.ID = principal
	return actor
}

// With returns whoever presents bearer, which may be empty.
func (s *Site) With(bearer string) *Actor {
	actor := &Actor{Client: client.New(s.URL, bearer), Bearer: bearer, url: s.URL}
	actor.HTTP.Transport = contract{}
	return actor
}

// Answer is a response as it came.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request. A path that is not absolute lies under /api/v1/. The body is a string, which is
// sent as it is, nil, or a value to be written as JSON. Headers come as names and values in turn.
func (a *Actor) Do(method, path string, body any, headers ...string) Answer {
	GinkgoHelper()
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/" + path
	}
	text, raw := body.(string)
	if !raw && body != nil {
		text = string(Must(json.Marshal(body)))
	}
	request := Must(http.NewRequestWithContext(context.Background(), method, a.url+path, strings.NewReader(text)))
	request.Header.Set("Content-Type", "application/json")
	if a.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+a.Bearer)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := a.HTTP.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	return Answer{response.StatusCode, response.Header, Must(io.ReadAll(response.Body))}
}

// Parse reads JSON, such as an answer's body or an event's payload.
func Parse[T any](text []byte) (value T) {
	GinkgoHelper()
	Expect(json.Unmarshal(text, &value)).To(Succeed(), string(text))
	return value
}

// contract is a transport that refuses answers and events which the OpenAPI document does not describe.
type contract struct{}

var connections = &http.Transport{MaxIdleConnsPerHost: 64}

func (contract) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := connections.RoundTrip(request)
	op := schemas.OperationFor(request.Method, request.URL.Path)
	if err != nil || op == nil {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil {
		err = op.CheckAnswer(response.StatusCode, body)
	}
	if err == nil && (op.ID == "listEvents" || op.ID == "pollInbox") {
		err = checkEvents(body)
	}
	if err != nil {
		return nil, fmt.Errorf("%s broke the contract with %d %s: %w", op.ID, response.StatusCode, body, err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func checkEvents(body []byte) error {
	var page schemas.Page[jsontext.Value]
	err := json.Unmarshal(body, &page)
	for _, event := range page.Items {
		if err == nil {
			err = schemas.CheckEvent(event)
		}
	}
	return err
}

// Anonymized returns an answer without what differs between any two requests.
func Anonymized(answer Answer) Answer {
	answer.Body = bytes.ReplaceAll(answer.Body, []byte(answer.Header.Get("Correlation-Id")), nil)
	answer.Header.Del("Correlation-Id")
	answer.Header.Del("Date")
	return answer
}
