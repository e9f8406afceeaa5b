// Package console is the site at /console: approvals, threads, access, the audit log and explanations.
// It is a client of the API like any other, and does everything with the session of the person who
// looks at it.
package console

import (
	"embed"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/issuer"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
	"example.com/assent/server/upload"
)

var (
	//go:embed static
	static embed.FS
	//go:embed templates
	templateFiles embed.FS
)

const (
	home       = "/console/"
	signInPath = home + "sign-in"

	contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

type console struct {
	api      http.Handler
	settings *settings.Settings
	demo     *Demo
	uploads  *upload.Budget
	issuer   issuer.Discovery
}

// Mount returns a handler that serves the console at /console, and leaves all else to api. Outside
// the demo, demo is nil.
func Mount(api http.Handler, s *settings.Settings, demo *Demo) http.Handler {
	c := &console{api: api, settings: s, demo: demo, uploads: upload.NewBudget(&s.HTTP)}
	site := http.NewCrossOriginProtection().Handler(c.routes())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := r.URL.Path; !strings.HasPrefix(path, home) && path != "/console" && path != "/" && !isUnknownPage(r) {
			api.ServeHTTP(w, r)
			return
		}
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		site.ServeHTTP(w, r)
	})
}

func (c *console) routes() http.Handler {
	pages := map[string]page{
		"sign-in":                {template: "sign-in", public: true, actions: actions{"sign-in": signIn}},
		"enroll":                 {template: "enroll", public: true, load: loadEnrollment, actions: actions{"begin": beginEnrollment, "enroll": enroll}},
		"sign-out":               {template: "sign-out", public: true, actions: actions{"sign-out": signOut}},
		"step-up":                {template: "step-up", actions: actions{"return": returnToNext}},
		"continue":               {template: "continue", load: loadKeptForm},
		"{$}":                    {template: "approvals", load: loadApprovals, actions: actions{"click": click, "answer": answerCall}},
		"calls/{id}":             {template: "item", load: loadItem, actions: actions{"answer": answerCall}},
		"cards/{id}":             {template: "item", load: loadItem, actions: actions{"click": click}},
		"channels":               {template: "channels", load: loadChannels},
		"channels/{id}":          {template: "channel", load: loadChannel, actions: actions{"start": startThread}},
		"channels/{id}/access":   {template: "access", load: loadAccess, actions: actions{"preview": previewGrant, "grant": grant, "revoke": revoke}},
		"channels/{id}/project":  {template: "project", load: loadProject, actions: actions{"bind": bind, "unbind": unbind}},
		"threads/{id}":           {template: "thread", load: loadThread, actions: actions{"say": say, "click": click, "answer": answerCall, "cancel": cancelRun}},
		"channels/{id}/settings": {template: "settings", load: loadSettings, actions: actions{"operator": setOperator}},
		"connect":                {template: "connect", load: loadConnect, actions: actions{"connect": connect, "revoke": revokeToken, "forget": revokeRemembered}},
		"manage":                 {template: "manage", load: loadOverview},
		"people":                 {template: "people", load: loadPeople, actions: actions{"invite": invite}},
		"groups":                 {template: "groups", load: loadGroups, actions: actions{"create": createGroup}},
		"groups/{id}":            {template: "group", load: loadGroup, actions: actions{"add": addMember, "remove": removeMember, "delete": deleteGroup}},
		"agents":                 {template: "agents", load: loadAgents, actions: actions{"create": createAgent}},
		"spaces":                 {template: "spaces", load: loadSpaces, actions: actions{"space": createSpace, "channel": createChannel}},
		"notifiers":              {template: "notifiers", load: loadNotifiers, actions: actions{"create": createNotifier, "delete": deleteNotifier}},
		"audit":                  {template: "audit", load: loadAudit, actions: actions{"verify": verifyAudit}},
		"why":                    {template: "why", load: loadWhy},
		"people/{id}": {template: "person", load: loadPerson, actions: actions{
			"disable": withReason((*client.Client).DisableUser), "enable": withReason((*client.Client).EnableUser),
			"promote": makeOwner, "demote": withReason((*client.Client).RevokeOwner), "enroll": renewEnrollment, "revoke": revokeToken,
		}},
		"agents/{id}": {template: "agent", load: loadAgent, actions: actions{
			"disable": withReason((*client.Client).DisableAgent), "enable": withReason((*client.Client).EnableAgent),
			"token": createAgentToken, "revoke": revokeToken,
		}},
	}
	mux := http.NewServeMux()
	for path, p := range pages {
		mux.Handle("GET "+home+path, c.serve(p.process))
		mux.Handle("POST "+home+path, c.serve(p.process))
	}
	mux.Handle("GET /{$}", http.RedirectHandler(home, http.StatusSeeOther))
	mux.Handle("GET "+home+"static/{file}", http.StripPrefix(home, http.FileServerFS(static)))
	mux.HandleFunc("GET "+home+"news", c.serveJSON(pollFeed))
	mux.HandleFunc("GET "+home+"suggest", c.serveJSON(suggest))
	mux.HandleFunc("/", c.serve(notFound))
	if c.settings.Auth.OIDC.Issuer != "" {
		mux.HandleFunc("GET "+companyPath, c.serve(leaveForIssuer))
		mux.HandleFunc("GET "+callbackPath, c.serve(returnFromIssuer))
	}
	if c.demo != nil {
		mux.HandleFunc("GET "+home+"demo", c.serve(enterDemo))
	}
	return mux
}

// inProcess carries the calls made for one request of a browser to the API's handler. They come from
// that browser's address, so that the API limits its rate as it would without the console.
type inProcess struct {
	api     http.Handler
	browser *http.Request
}

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.RemoteAddr = t.browser.RemoteAddr
	r.Header["X-Forwarded-For"] = t.browser.Header["X-Forwarded-For"]
	answer := httptest.NewRecorder()
	t.api.ServeHTTP(answer, r)
	if answer.Code == http.StatusTooManyRequests {
		// The wait is in the header, which the SDK's error would not have.
		seconds, _ := strconv.Atoi(answer.Header().Get("Retry-After"))
		problem := schemas.NewProblem(schemas.CodeRateLimited, tryAgainIn(seconds))
		// Someone whose session has ended must get to the sign-in, whatever others at their address do.
		var refusal schemas.Problem
		if json.Unmarshal(answer.Body.Bytes(), &refusal) == nil && refusal.Reason == string(schemas.CodeUnauthenticated) {
			problem = schemas.NewProblem(schemas.CodeUnauthenticated, "")
		}
		problem.CorrelationID = answer.Header().Get("Correlation-Id")
		return nil, problem
	}
	return answer.Result(), nil
}
