// Package callsapi serves tool calls, their tokens and remembered approvals.
package callsapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"createCallToken": api.Changing(api.WithBody(createCallToken)),

		"createCall":   api.CountingItself(api.WithBody(createCall)),
		"listCalls":    api.Bare(listCalls),
		"getCall":      api.Polling(api.Bare(getCall)),
		"answerCall":   api.WithBody(answerCall),
		"withdrawCall": api.Bare(withdrawCall),
		"reportCall":   api.WithBody(reportCall),

		"listRememberedApprovals":  api.Bare(listRememberedApprovals),
		"revokeRememberedApproval": api.Bare(revokeRememberedApproval),
	}
}
