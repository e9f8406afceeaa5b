// Package instanceapi serves health, signing keys and the feed of events.
package instanceapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"getHealth":        api.Offline(api.Bare(getHealth)),
		"getOpenAPI":       api.Offline(api.Bare(getOpenAPI)),
		"getReadiness":     api.Bare(getReadiness),
		"getJWKS":          api.Bare(getJWKS),
		"rotateSigningKey": api.Changing(api.WithBody(rotateSigningKey)),

		"listEvents": api.Polling(api.Bare(listEvents)),
	}
}
