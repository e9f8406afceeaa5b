package console_test

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/demo"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/console"
)

func TestConsole(t *testing.T) { RunSuite(t, "Console") }

// instance is a site with the console in front of it.
type instance struct {
	*Site
	handler http.Handler
	demo    *console.Demo
}

func newInstance(configure ...func(*settings.Settings)) *instance {
	s := &instance{Site: New(configure...)}
	s.demo = &console.Demo{Key: "the-key-of-this-test", People: demo.People, SignIn: func(ctx context.Context, handle string) (string, error) {
		return demo.SignIn(ctx, s.Store, s.ID(handle))
	}}
	s.handler = console.Mount(s.Server, &s.Store.Settings, s.demo)
	return s
}

func (s *instance) threadPath() string { return "/console/threads/" + s.Thread("General").String() }

func (s *instance) channelPath(name, tab string) string {
	return "/console/channels/" + s.ID(name).String() + tab
}

// enrollmentCode returns the code of a new person, whose handle is kim.
func (s *instance) enrollmentCode() string {
	return Must(s.As("owner").CreateUser(context.Background(), schemas.UserCreate{Handle: "kim", DisplayName: "Kim"})).EnrollmentCode
}

type answer struct {
	Status  int
	Header  http.Header
	Body    string
	Cookies []*http.Cookie
}

// send posts form, or gets without one, with the session of a person or of nobody.
func (s *instance) send(person, path string, form url.Values, adjust ...func(*http.Request)) answer {
	request := httptest.NewRequest(http.MethodGet, path, nil)
	if form != nil {
		request = httptest.NewRequest(http.MethodPost, path, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if person != "" {
		request.AddCookie(&http.Cookie{Name: "assent_session", Value: s.As(person).Bearer})
	}
	for _, change := range adjust {
		change(request)
	}
	recorder := httptest.NewRecorder()
	s.handler.ServeHTTP(recorder, request)
	response := recorder.Result()
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(Must(io.ReadAll(response.Body))), response.Cookies()}
}

func header(name, value string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, value) }
}

// fields makes a form of names and values in turn.
func fields(pairs ...string) url.Values {
	form := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		form.Add(pairs[i], pairs[i+1])
	}
	return form
}

var hiddenInput = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)">`)

// hidden returns the hidden fields of the page's form that has this key.
func (a answer) hidden(key string) url.Values {
	GinkgoHelper()
	for markup := range strings.SplitSeq(a.Body, "<form") {
		form := url.Values{}
		for _, input := range hiddenInput.FindAllStringSubmatch(markup, -1) {
			form.Add(input[1], html.UnescapeString(input[2]))
		}
		if form.Get("form") == key {
			return form
		}
	}
	Fail("the page has no form " + key + ":\n" + a.Body)
	return nil
}

func redirectTo(location string) OmegaMatcher {
	return And(HaveField("Status", http.StatusSeeOther), HaveField("Header", HaveKeyWithValue("Location", []string{location})))
}

func show(status int, texts ...string) OmegaMatcher {
	all := []OmegaMatcher{HaveField("Status", status)}
	for _, text := range texts {
		all = append(all, HaveField("Body", ContainSubstring(text)))
	}
	return And(all...)
}
