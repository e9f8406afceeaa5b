package console

import (
	"crypto/rand"
	"net/http"
	"net/url"

	"github.com/google/uuid"

	"example.com/assent/schemas"
)

const (
	stepUpField  = "step_up_code"
	attemptField = "attempt"

	// formCookie keeps an interrupted form while its sender is at the issuer.
	formCookie     = "assent_form"
	formCookieAge  = 15 * 60
	maxCookieBytes = 4000
	continuePath   = home + "continue"
)

// stepUp confirms the session, if the form that was sent has a code for that.
func (v *pageView) stepUp() error {
	switch {
	case !v.r.PostForm.Has(stepUpField):
		return nil
	case v.IsDemoPerson():
		return becomeDemoPerson(v, v.Me.Handle)
	}
	_, err := v.client.StepUp(v.r.Context(), schemas.StepUpRequest{
		TOTPCode: withoutSpaces(v.field(stepUpField)), AttemptID: idOf(v.field(attemptField)),
	})
	return refusal(err, badStepUp)
}

// Attempt returns a new ID for a form with a code, so that a double click is not taken for a replay.
func (v *pageView) Attempt() string { return uuid.NewString() }

// Carried returns the form that a step-up has interrupted, to be sent again after it.
func (v *pageView) Carried() url.Values {
	if v.r.Method != http.MethodPost {
		return url.Values{"do": {"return"}}
	}
	v.r.PostForm.Del(stepUpField)
	v.r.PostForm.Del(attemptField)
	return v.r.PostForm
}

// keepForm has the browser keep the interrupted form for a step-up at the issuer, and returns where
// it goes on. It returns nothing for a form that no cookie can hold, which must stay in its tab.
func keepForm(v *pageView) string {
	id := rand.Text()
	kept := url.Values{"id": {id}, "by": {v.Me.ID.String()}, "to": {v.Here()}, "fields": {v.Carried().Encode()}}.Encode()
	if !v.ByCompany() || len(kept) > maxCookieBytes {
		return ""
	}
	cookie := v.newCookie(formCookie, kept)
	cookie.MaxAge = formCookieAge
	http.SetCookie(v.w, cookie)
	return continuePath + "?form=" + id
}

// keptForm is an interrupted form. Its sender sends it again, as a link alone must change nothing.
type keptForm struct {
	To     string
	Fields url.Values
}

func loadKeptForm(v *pageView) (any, error) {
	kept := v.cookieValues(formCookie)
	if kept.Get("id") != v.Param("form") || kept.Get("by") != v.Me.ID.String() {
		return keptForm{}, nil
	}
	fields, err := url.ParseQuery(kept.Get("fields"))
	return keptForm{To: within(kept.Get("to"), home), Fields: fields}, err
}
