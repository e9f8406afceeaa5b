package server

import "example.com/assent/schemas"

// handler is what is particular to one operation. The chain does the rest.
type handler struct {
	decode func(c *call, body []byte) (in any, err error)
	run    func(c *call, in any) (answer any, err error)
	// locksRights has the chain take the lock that every change of the directory needs.
	locksRights bool
	// offline operations answer without the database.
	offline bool
}

// nothing is the answer of an operation that answers 204, and the body of one that takes none.
type nothing = struct{}

// withBody adapts a handler that takes a request body.
func withBody[In, Out any](handle func(*call, In) (Out, error)) handler {
	return handler{
		decode: func(c *call, body []byte) (any, error) {
			in := new(In)
			return in, c.op.Decode(body, c.server.store.Settings.HTTP.MaxJSONDepth, in)
		},
		run: func(c *call, in any) (any, error) { return handle(c, *in.(*In)) },
	}
}

// bare adapts a handler that takes none.
func bare[Out any](handle func(*call) (Out, error)) handler {
	return withBody(func(c *call, _ nothing) (Out, error) { return handle(c) })
}

func rights(h handler) handler {
	h.locksRights = true
	return h
}

func offline(h handler) handler {
	h.offline = true
	return h
}

// handlers names the handler of each operation ID. Paths, actions and rate classes are in the document.
func handlers() map[string]handler {
	return map[string]handler{
		"getHealth":        offline(bare(getHealth)),
		"getOpenAPI":       offline(bare(getOpenAPI)),
		"getReadiness":     bare(getReadiness),
		"getJWKS":          bare(getJWKS),
		"rotateSigningKey": rights(withBody(rotateSigningKey)),

		"enroll":      withBody(enroll),
		"login":       withBody(login),
		"exchange":    withBody(exchange),
		"stepUp":      withBody(stepUp),
		"logout":      rights(bare(logout)),
		"getMe":       bare(getMe),
		"createToken": rights(withBody(createToken)),
		"listTokens":  bare(listTokens),
		"revokeToken": rights(bare(revokeToken)),

		"createUser":           rights(withBody(createUser)),
		"listUsers":            bare(listUsers),
		"createEnrollmentCode": rights(withBody(createEnrollmentCode)),
		"setExternalID":        rights(withBody(setExternalID)),
		"clearExternalID":      rights(bare(clearExternalID)),
		"disableUser":          rights(withBody(setStatus[schemas.User](schemas.PrincipalUser, schemas.StatusDisabled))),
		"enableUser":           rights(withBody(setStatus[schemas.User](schemas.PrincipalUser, schemas.StatusActive))),
		"setUserLabels":        rights(withBody(setUserLabels)),
		"listOwners":           bare(listOwners),
		"addOwner":             rights(withBody(addOwner)),
		"revokeOwner":          rights(withBody(revokeOwner)),

		"createGroup":       rights(withBody(createGroup)),
		"listGroups":        bare(listGroups),
		"deleteGroup":       rights(bare(deleteGroup)),
		"addGroupMember":    rights(withBody(addGroupMember)),
		"listGroupMembers":  bare(listGroupMembers),
		"removeGroupMember": rights(bare(removeGroupMember)),

		"createAgent":   rights(withBody(createAgent)),
		"listAgents":    bare(listAgents),
		"getAgent":      bare(getAgent),
		"updateAgent":   rights(withBody(updateAgent)),
		"disableAgent":  rights(withBody(setStatus[schemas.Agent](schemas.PrincipalAgent, schemas.StatusDisabled))),
		"enableAgent":   rights(withBody(setStatus[schemas.Agent](schemas.PrincipalAgent, schemas.StatusActive))),
		"putWebhook":    rights(withBody(putWebhook)),
		"deleteWebhook": rights(bare(deleteWebhook)),
		"createApp":     rights(withBody(createApp)),
		"listApps":      bare(listApps),
		"disableApp":    rights(withBody(setStatus[schemas.App](schemas.PrincipalApp, schemas.StatusDisabled))),

		"createGrant":       rights(withBody(createGrant)),
		"listGrants":        bare(listGrants),
		"revokeGrant":       rights(withBody(revokeGrant)),
		"previewGrant":      withBody(previewGrant),
		"listSpaceAccess":   bare(spaces.listAccess),
		"listChannelAccess": bare(channels.listAccess),
		"viewAs":            bare(viewAs),

		"createSpace":          rights(withBody(createSpace)),
		"listSpaces":           bare(listSpaces),
		"getSpace":             bare(spaces.get),
		"updateSpace":          rights(withBody(updateSpace)),
		"archiveSpace":         rights(withBody(spaces.archive)),
		"setSpaceOperator":     rights(withBody(spaces.setOperator)),
		"setSpaceLabels":       rights(withBody(spaces.setLabels)),
		"createChannel":        rights(withBody(createChannel)),
		"listChannels":         bare(listChannels),
		"getChannel":           bare(channels.get),
		"updateChannel":        rights(withBody(updateChannel)),
		"archiveChannel":       rights(withBody(channels.archive)),
		"setChannelOperator":   rights(withBody(channels.setOperator)),
		"setChannelLabels":     rights(withBody(channels.setLabels)),
		"setChannelReadOnly":   rights(withBody(setChannelReadOnly)),
		"getChannelBehavior":   bare(getChannelBehavior),
		"putChannelBehavior":   rights(withBody(putChannelBehavior)),
		"putProjectBinding":    rights(withBody(putProjectBinding)),
		"deleteProjectBinding": rights(bare(deleteProjectBinding)),
		"createDM":             rights(withBody(createDM)),
		"listDMs":              bare(listDMs),

		"createThread":       withBody(createThread),
		"listThreads":        bare(listThreads),
		"getThread":          bare(getThread),
		"createMessage":      withBody(createMessage),
		"listThreadMessages": bare(listThreadMessages),
		"getThreadHistory":   bare(getThreadHistory),
		"getMessage":         bare(getMessage),
		"updateMessage":      withBody(updateMessage),
		"deleteMessage":      bare(deleteMessage),

		"createInteraction":    withBody(createInteraction),
		"updateComponent":      withBody(updateComponent),
		"getInteraction":       bare(getInteraction),
		"respondToInteraction": withBody(respondToInteraction),
		"listApprovals":        bare(listApprovals),

		"listThreadRuns":       bare(listThreadRuns),
		"getRun":               bare(getRun),
		"cancelRun":            bare(cancelRun),
		"startRun":             withBody(startRun),
		"resumeRun":            withBody(resumeRun),
		"renewInvocationToken": withBody(renewInvocationToken),
		"awaitRunInput":        withBody(awaitRunInput),
		"finishRun":            withBody(finishRun),

		"heartbeat":              withBody(heartbeat),
		"pollInbox":              bare(pollInbox),
		"ackEvents":              withBody(ackEvents),
		"listServedChannels":     bare(listServedChannels),
		"getServedChannelConfig": bare(getServedChannelConfig),

		"listEvents":  bare(listEvents),
		"listAudit":   bare(listAudit),
		"verifyAudit": bare(verifyAudit),

		"getAuthZENConfiguration": bare(getAuthZENConfiguration),
		"evaluate":                withBody(evaluate),
		"evaluateBatch":           withBody(evaluateBatch),
		"searchSubjects":          withBody(searchSubjects),
		"searchResources":         withBody(searchResources),
		"searchActions":           withBody(searchActions),
		"explainPolicy":           withBody(explainPolicy),
	}
}
