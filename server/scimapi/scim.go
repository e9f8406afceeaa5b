// Package scimapi serves SCIM 2.0 to a company's identity provider. The library speaks the protocol.
// It runs as a handler of the request chain, so every change is decided, checked and audited like the API's own.
package scimapi

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/elimity-com/scim"
	"github.com/elimity-com/scim/optional"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
)

const (
	base       = "/scim/v2"
	mediaType  = "application/scim+json"
	readAction = "scim.read"
)

// Operations returns one operation for each method. SCIM describes itself, so the OpenAPI document does not.
func Operations() (all []*schemas.Operation) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		all = append(all, &schemas.Operation{
			ID: "scim" + method[:1] + strings.ToLower(method[1:]), Method: method, Path: base + "/*path", Action: readAction, RateClass: "rl.admin",
		})
	}
	return all
}

// Routes returns the handlers of [Operations].
func Routes() api.Routes {
	routes := api.Routes{}
	for _, op := range Operations() {
		routes[op.ID] = api.Speaking(&api.Protocol{MediaType: mediaType, Failure: failureOf}, serve)
	}
	return routes
}

func serve(ctx context.Context, r *api.Request, body []byte) (none api.Document, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	request, err := forLibrary(ctx, r, body)
	if err != nil {
		return none, err
	}
	var failed error
	server, err := scim.NewServer(&scim.ServerArgs{
		ServiceProviderConfig: &scim.ServiceProviderConfig{
			SupportFiltering: true, SupportPatch: true, MaxResults: r.Settings.SCIM.MaxResults,
			AuthenticationSchemes: []scim.AuthenticationScheme{{
				Type: scim.AuthenticationTypeOauthBearerToken, Name: "API token", Primary: true,
				Description: "The token of an app with the scope directory:write.",
			}},
		},
		ResourceTypes: []scim.ResourceType{
			{ID: optional.NewString("User"), Name: "User", Endpoint: "/Users", Schema: userSchema, Handler: handler{r, users{r}, &failed}},
			{ID: optional.NewString("Group"), Name: "Group", Endpoint: "/Groups", Schema: groupSchema, Handler: handler{r, groups{r}, &failed}},
		},
	}, scim.WithBaseURL(r.BaseURL()+base))
	if err != nil {
		return none, err
	}
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, request)
	switch {
	case failed != nil:
		return none, failed
	case answer.Code >= http.StatusBadRequest:
		return none, libraryProblem(answer.Body.Bytes())
	}
	if r.Status = answer.Code; r.Status == http.StatusNoContent {
		return none, nil
	}
	r.Gin.Header("Location", answer.Header().Get("Location"))
	return api.Document{ContentType: mediaType, Body: answer.Body.Bytes()}, nil
}

// forLibrary returns the request as the library wants it, within limits that the library lacks.
func forLibrary(ctx context.Context, r *api.Request, body []byte) (request *http.Request, err error) {
	request = r.Gin.Request.Clone(ctx)
	request.URL.Path = strings.TrimSuffix(r.Gin.Param("path"), "/")
	if err := checkExpression(request.URL.Query().Get("filter"), r.Settings.SCIM); err != nil {
		return nil, err
	}
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); len(body) > 0 {
		err = schemas.CheckJSON(body, r.Settings.HTTP.MaxJSONDepth)
	}
	if err == nil && request.Method == http.MethodPatch {
		body, err = simplifyPatch(body, r.Settings.SCIM)
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	return request, err
}

// authorizeChange decides one of the changes that a request makes, and audits it as the rules ask.
func authorizeChange(r *api.Request, action, kind string, id schemas.ID, details schemas.AuditDetails) error {
	r.AuditAs(kind, id)
	q := r.Question(directory.Question{Action: action, About: id})
	decision := r.Authz.Evaluate(q)
	if !decision.Allowed {
		return r.Authz.Deny(q, decision)
	}
	if decision.Audit {
		r.Authz.AuditAllowed(q, decision, r.Authz.Resource, details)
	}
	return nil
}
