package console

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"

	"example.com/assent/schemas"
)

// Demo lets whoever has its key be any of some people, without a password or a code.
type Demo struct {
	Key    string
	People []string
	// SignIn returns a freshly confirmed session for one of People.
	SignIn func(ctx context.Context, handle string) (string, error)
}

const demoCookie = "assent_demo"

// Link returns the path that signs a browser in as one of the demo's people.
func (d *Demo) Link(handle string) string {
	return home + "demo?" + url.Values{"as": {handle}, "key": {d.Key}}.Encode()
}

func (d *Demo) opens(key string) bool {
	return d != nil && key != "" && subtle.ConstantTimeCompare([]byte(key), []byte(d.Key)) == 1
}

func enterDemo(v *pageView) error {
	if !v.demo.opens(v.Param("key")) || !slices.Contains(v.demo.People, v.Param("as")) {
		return schemas.NewProblem(schemas.CodeNotFound, "the demo prints a new link each time it starts")
	}
	if err := becomeDemoPerson(v, v.Param("as")); err != nil {
		return err
	}
	http.SetCookie(v.w, v.newCookie(demoCookie, v.demo.Key))
	v.redirect(v.destination(home + "channels"))
	return nil
}

func becomeDemoPerson(v *pageView, handle string) error {
	token, err := v.demo.SignIn(v.r.Context(), handle)
	if err != nil {
		return err
	}
	return v.switchSession(token)
}

// Demo returns the demo to a browser that has shown its key, and otherwise nil.
func (v *pageView) Demo() *Demo {
	if v.demo.opens(v.cookie(demoCookie)) {
		return v.demo
	}
	return nil
}

// IsDemoPerson reports whether the viewer steps up without a code.
func (v *pageView) IsDemoPerson() bool {
	return v.Demo() != nil && slices.Contains(v.demo.People, v.Me.Handle)
}
