// Package threadsapi serves threads, messages, cards, runs and agents' inboxes.
package threadsapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"createThread":       api.WithBody(createThread),
		"listThreads":        api.Bare(listThreads),
		"getThread":          api.Bare(getThread),
		"createMessage":      api.WithBody(createMessage),
		"listThreadMessages": api.Bare(listThreadMessages),
		"getThreadHistory":   api.Bare(getThreadHistory),
		"getMessage":         api.Bare(getMessage),
		"updateMessage":      api.WithBody(updateMessage),
		"deleteMessage":      api.Bare(deleteMessage),

		"createInteraction":    api.WithBody(createInteraction),
		"updateComponent":      api.WithBody(updateComponent),
		"getInteraction":       api.Bare(getInteraction),
		"respondToInteraction": api.WithBody(respondToInteraction),
		"listApprovals":        api.Bare(listApprovals),
		"listCards":            api.Bare(listCards),

		"listThreadRuns":       api.Bare(listThreadRuns),
		"getRun":               api.Bare(getRun),
		"cancelRun":            api.Bare(cancelRun),
		"startRun":             api.WithBody(startRun),
		"resumeRun":            api.WithBody(resumeRun),
		"renewInvocationToken": api.WithBody(renewInvocationToken),
		"createRunCallToken":   api.Changing(api.WithBody(createRunCallToken)),
		"awaitRunInput":        api.WithBody(awaitRunInput),
		"finishRun":            api.WithBody(finishRun),

		"heartbeat":              api.WithBody(heartbeat),
		"pollInbox":              api.Polling(api.Bare(pollInbox)),
		"ackEvents":              api.WithBody(ackEvents),
		"listServedChannels":     api.Bare(listServedChannels),
		"getServedChannelConfig": api.Bare(getServedChannelConfig),
	}
}
