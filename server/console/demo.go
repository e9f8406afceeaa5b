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

func (c *console) enterDemo(w http.ResponseWriter, r *http.Request) {
	v := c.newPageView(w, r)
	if !c.demo.opens(v.Param("key")) || !slices.Contains(c.demo.People, v.Param("as")) {
		v.fail(schemas.NewProblem(schemas.CodeNotFound, "the demo prints a new link each time it starts"))
		return
	}
	if err := becomeDemoPerson(v, v.Param("as")); err != nil {
		v.fail(err)
		return
	}
	http.SetCookie(w, v.newCookie(demoCookie, c.demo.Key))
	v.redirect(v.destination(home + "channels"))
}

func becomeDemoPerson(v *pageView, handle string) error {
	token, err := v.demo.SignIn(v.ctx, handle)
	if err != nil {
		return err
	}
	return v.become(token)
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
