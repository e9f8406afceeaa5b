package console

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"net/url"
	"sync"

	"github.com/go-json-experiment/json"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// page is one address. Its forms post to that same address, so a refusal is shown on the page with the form.
type page struct {
	template string
	public   bool
	load     func(*pageView) (any, error)
	actions  actions
}

// actions are what a page's forms do, by their field "do". One that succeeds is followed by a
// redirect, unless it sets a Result.
type actions map[string]func(*pageView) error

// pageView is one request of a browser. Templates see its exported fields and methods.
type pageView struct {
	*console
	w      http.ResponseWriter
	r      *http.Request
	client *client.Client
	// next is where the browser goes after an action.
	next  string
	names names

	Me      schemas.Me
	Menu    verdicts
	Page    any
	Result  any
	Problem *schemas.Problem
	// Feed is the query with which a live page waits for news.
	Feed string
}

func (c *console) newPageView(w http.ResponseWriter, r *http.Request) *pageView {
	v := &pageView{console: c, w: w, r: r, next: r.URL.RequestURI(), names: names{}}
	v.client = client.New("http://console.invalid", v.cookie(sessionCookie))
	v.client.HTTP.Transport = inProcess{c.api, r}
	return v
}

// serve answers with a page, or with the page of its failure.
func (c *console) serve(show func(*pageView) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := c.newPageView(w, r)
		if err := show(v); err != nil {
			v.fail(err)
		}
	}
}

// serveJSON answers a page's script.
func (c *console) serveJSON(load func(*pageView) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer, err := load(c.newPageView(w, r))
		if err != nil {
			http.Error(w, "", problemOf(err).Status)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, answer) // a browser that has left cannot be told
	}
}

func (p page) process(v *pageView) (err error) {
	body, err := v.readBody(p.public)
	if err != nil {
		return err
	}
	defer body.Release()
	if err := v.readForm(body.Bytes); err != nil {
		return err
	}
	if !p.public {
		if err := v.identify(); err != nil {
			return err
		}
	}
	if v.r.Method == http.MethodPost {
		act := p.actions[v.field("do")]
		if act == nil {
			return schemas.NewProblem(schemas.CodeMalformedRequest, "this page has no such form")
		}
		if err := v.stepUp(); err != nil {
			v.Problem = problemOf(err)
			return v.render("step-up")
		}
		switch err := act(v); {
		case schemas.IsProblem(err, schemas.CodeStepUpRequired):
			return err
		case err != nil:
			v.Problem = problemOf(err)
		case v.Result == nil:
			v.redirect(v.next)
			return nil
		}
	}
	if p.load != nil {
		if v.Page, err = p.load(v); err != nil {
			return err
		}
	}
	return v.render(p.template)
}

func (v *pageView) identify() (err error) {
	if v.cookie(sessionCookie) == "" {
		return schemas.NewProblem(schemas.CodeUnauthenticated, "")
	}
	if v.Me, err = v.client.GetMe(v.r.Context()); err != nil {
		return err
	}
	v.names[v.Me.ID] = entry{schemas.DirectoryEntry{Kind: schemas.EntryKind(v.Me.Kind), ID: v.Me.ID, Name: v.Me.DisplayName, Handle: v.Me.Handle}}
	v.Menu, err = v.ask(question{action: "audit.read", kind: "instance"}, question{action: "policy.explain", kind: "instance"},
		question{action: "user.create", kind: "instance"})
	return err
}

// fail answers a request whose page cannot be shown.
func (v *pageView) fail(err error) {
	back := "?" + url.Values{"next": {v.Here()}}.Encode()
	name := "problem"
	v.Feed = ""
	switch v.Problem = problemOf(err); {
	case v.Problem.Code == schemas.CodeUnauthenticated:
		v.redirect(signInPath + back + ended(v))
		return
	case v.Problem.Code == schemas.CodeStepUpRequired && v.r.Method != http.MethodPost:
		v.redirect(home + "step-up" + back)
		return
	case v.Problem.Code == schemas.CodeStepUpRequired:
		name, v.Problem, v.Result = "step-up", nil, keepForm(v)
	}
	if err := v.render(name); err != nil {
		http.Error(v.w, problemOf(err).Title, http.StatusInternalServerError)
	}
}

// ended returns the parameter with which the sign-in page tells someone why they are there.
func ended(v *pageView) string {
	switch {
	case v.r.Method == http.MethodPost:
		return "&ended=unsent"
	case v.cookie(sessionCookie) != "":
		return "&ended=1"
	}
	return ""
}

func (v *pageView) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

// templates are parsed at first use, since every command of the binary would otherwise wait for that.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(wording).ParseFS(templateFiles, "templates/*.html"))
})

func (v *pageView) render(name string) error {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name+".html", v); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Problem != nil {
		v.w.WriteHeader(v.Problem.Status)
	}
	_, _ = html.WriteTo(v.w) // a browser that has left cannot be told
	return nil
}

// Here returns the address of the page.
func (v *pageView) Here() string { return v.r.URL.RequestURI() }

// IsAt reports whether the page is the one at a path below /console/.
func (v *pageView) IsAt(path string) bool { return v.r.URL.Path == home+path }

// id returns the ID in the page's address.
func (v *pageView) id() schemas.ID { return idOf(v.r.PathValue("id")) }

// idOf returns the zero ID for text that is none, which the API then finds nowhere.
func idOf(text string) schemas.ID {
	id, _ := schemas.ParseID(text)
	return id
}

// problemOf returns the API's refusal, and for any other error one that hides the cause.
func problemOf(err error) *schemas.Problem {
	if problem, ok := errors.AsType[*schemas.Problem](err); ok {
		return problem
	}
	if !errors.Is(err, context.Canceled) {
		slog.Error("the console failed", "error", err)
	}
	return schemas.NewProblem(schemas.CodeInternal, "")
}
