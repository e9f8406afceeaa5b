package console

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/assent/schemas"
	"example.com/assent/server/upload"
)

// readBody takes a large form only from someone who is signed in.
func (v *pageView) readBody(public bool) (upload.Body, error) {
	body, err := v.uploads.Read(v.r, func() (schemas.ID, error) {
		if public {
			return schemas.ID{}, upload.ErrTooLarge
		}
		me, err := v.client.GetMe(v.r.Context())
		return me.ID, err
	})
	if code, failed := upload.ProblemCode(err); failed {
		err = schemas.NewProblem(code, err.Error())
	}
	return body, err
}

func (v *pageView) readForm(body []byte) error {
	v.r.Body = io.NopCloser(bytes.NewReader(body))
	err := v.r.ParseForm()
	for _, values := range v.r.Form {
		if slices.ContainsFunc(values, func(value string) bool { return !utf8.ValidString(value) }) {
			return schemas.NewProblem(schemas.CodeMalformedRequest, "a form must be in UTF-8")
		}
	}
	if err != nil {
		return schemas.NewProblem(schemas.CodeMalformedRequest, "a form must be URL-encoded")
	}
	return nil
}

// field returns a posted value as it was typed: browsers send every line break as CRLF.
func (v *pageView) field(name string) string {
	return strings.ReplaceAll(v.r.PostForm.Get(name), "\r\n", "\n")
}

// Param returns a parameter of the page's address.
func (v *pageView) Param(name string) string { return v.r.URL.Query().Get(name) }

// form is one form on a page. A field is named as the API's pointer to it, such as "runner_config/model".
type form struct {
	Key string
	// ClientID is fixed when the page is made, so that sending the form twice acts once.
	ClientID string
	values   url.Values
	sent     bool
	findings []schemas.FieldError
}

// Form returns the form with that key. If it is the one just sent, it keeps what was typed into it.
func (v *pageView) Form(key string) form {
	f := form{Key: key, ClientID: schemas.NewID().String(), sent: v.field("form") == key}
	if f.sent {
		f.values = v.r.PostForm
	}
	if f.sent && v.Problem != nil {
		f.findings = v.Problem.Errors
		if v.Problem.Status >= http.StatusInternalServerError {
			f.ClientID = v.field("client_id") // it may have taken effect
		}
	}
	return f
}

// input is one field of a form.
type input struct {
	ID, Name, Label, Error string
	values                 []string
}

// Field returns a field, which holds initial until the form is sent.
func (f form) Field(name, label string, initial ...string) input {
	in := input{ID: f.Key + "-" + name, Name: name, Label: label, values: initial}
	if f.sent {
		in.values = f.values[name]
	}
	for _, finding := range f.findings {
		if strings.HasPrefix(finding.Pointer+"/", "/"+name+"/") {
			in.Error = label + " " + finding.Detail + "."
		}
	}
	return in
}

// Value returns the field's text.
func (in input) Value() string { return strings.Join(in.values, "\n") }

// Has reports whether an option is chosen.
func (in input) Has(value string) bool { return slices.Contains(in.values, value) }

// Older returns the address of the page with another cursor.
func (v *pageView) Older(cursor string) string {
	query := v.r.URL.Query()
	query.Set("cursor", cursor)
	return v.r.URL.Path + "?" + query.Encode()
}
