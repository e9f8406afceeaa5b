// Package signinapi serves sign-in, sessions and tokens.
package signinapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"beginEnrollment": api.WithBody(beginEnrollment),
		"enroll":          api.WithBody(enroll),
		"login":           api.WithBody(login),
		"exchange":        api.WithBody(new(exchanger).exchange),
		"stepUp":          api.WithBody(stepUp),
		"logout":          api.Changing(api.Bare(logout)),
		"getMe":           api.Bare(getMe),
		"createToken":     api.Changing(api.WithBody(createToken)),
		"listTokens":      api.Bare(listTokens),
		"revokeToken":     api.Changing(api.Bare(revokeToken)),
	}
}
