// Package decisionapi serves the AuthZEN decision API, and the entities that it reads.
package decisionapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"getAuthZENConfiguration": api.Bare(getAuthZENConfiguration),
		"evaluate":                api.WithBody(evaluate),
		"evaluateBatch":           api.WithBody(evaluateBatch),
		"searchSubjects":          api.WithBody(searchSubjects),
		"searchResources":         api.WithBody(searchResources),
		"searchActions":           api.WithBody(searchActions),
		"writeEntities":           api.Changing(api.WithBody(writeEntities)),
		"listEntities":            api.Bare(listEntities),
		"explainPolicy":           api.WithBody(explainPolicy),
	}
}
