// Package directoryapi serves people, groups, agents, apps, grants and places.
package directoryapi

import (
	"example.com/assent/schemas"
	"example.com/assent/server/api"
)

// Routes returns the handlers of this package.
func Routes() api.Routes {
	routes := api.Routes{
		"createUser":           api.Changing(api.WithBody(createUser)),
		"listUsers":            api.Bare(listUsers),
		"searchDirectory":      api.Bare(searchDirectory),
		"updateUser":           api.Changing(api.WithBody(updateUser)),
		"createEnrollmentCode": api.Changing(api.WithBody(createEnrollmentCode)),
		"setExternalID":        api.Changing(api.WithBody(setExternalID)),
		"clearExternalID":      api.Changing(api.Bare(clearExternalID)),
		"disableUser":          api.Changing(setStatus[schemas.User](schemas.PrincipalUser, schemas.StatusDisabled)),
		"enableUser":           api.Changing(setStatus[schemas.User](schemas.PrincipalUser, schemas.StatusActive)),
		"setUserLabels":        api.Changing(api.WithBody(setUserLabels)),
		"listOwners":           api.Bare(listOwners),
		"addOwner":             api.Changing(api.WithBody(addOwner)),
		"revokeOwner":          api.Changing(api.WithBody(revokeOwner)),

		"createGroup":       api.Changing(api.WithBody(createGroup)),
		"listGroups":        api.Bare(listGroups),
		"deleteGroup":       api.Changing(api.Bare(deleteGroup)),
		"addGroupMember":    api.Changing(api.WithBody(addGroupMember)),
		"listGroupMembers":  api.Bare(listGroupMembers),
		"removeGroupMember": api.Changing(api.Bare(removeGroupMember)),

		"createAgent":   api.Changing(api.WithBody(createAgent)),
		"listAgents":    api.Bare(listAgents),
		"getAgent":      api.Bare(getAgent),
		"updateAgent":   api.Changing(api.WithBody(updateAgent)),
		"disableAgent":  api.Changing(setStatus[schemas.Agent](schemas.PrincipalAgent, schemas.StatusDisabled)),
		"enableAgent":   api.Changing(setStatus[schemas.Agent](schemas.PrincipalAgent, schemas.StatusActive)),
		"putWebhook":    api.Changing(api.WithBody(putWebhook)),
		"deleteWebhook": api.Changing(api.Bare(deleteWebhook)),
		"createApp":     api.Changing(api.WithBody(createApp)),
		"listApps":      api.Bare(listApps),
		"disableApp":    api.Changing(setStatus[schemas.App](schemas.PrincipalApp, schemas.StatusDisabled)),

		"createGrant":       api.Changing(api.WithBody(createGrant)),
		"listGrants":        api.Bare(listGrants),
		"revokeGrant":       api.Changing(api.WithBody(revokeGrant)),
		"previewGrant":      api.WithBody(previewGrant),
		"listSpaceAccess":   api.Bare(spaces.listAccess),
		"listChannelAccess": api.Bare(channels.listAccess),
		"viewAs":            api.Bare(viewAs),

		"createSpace":          api.Changing(api.WithBody(createSpace)),
		"listSpaces":           api.Bare(listSpaces),
		"getSpace":             api.Bare(spaces.get),
		"updateSpace":          api.Changing(api.WithBody(updateSpace)),
		"archiveSpace":         api.Changing(api.WithBody(spaces.archive)),
		"setSpaceOperator":     api.Changing(api.WithBody(spaces.setOperator)),
		"setSpaceLabels":       api.Changing(api.WithBody(spaces.setLabels)),
		"createChannel":        api.Changing(api.WithBody(createChannel)),
		"listChannels":         api.Bare(listChannels),
		"getChannel":           api.Bare(channels.get),
		"updateChannel":        api.Changing(api.WithBody(updateChannel)),
		"archiveChannel":       api.Changing(api.WithBody(channels.archive)),
		"setChannelOperator":   api.Changing(api.WithBody(channels.setOperator)),
		"setChannelLabels":     api.Changing(api.WithBody(channels.setLabels)),
		"setChannelReadOnly":   api.Changing(api.WithBody(setChannelReadOnly)),
		"getChannelBehavior":   api.Bare(getChannelBehavior),
		"putChannelBehavior":   api.Changing(api.WithBody(putChannelBehavior)),
		"putProjectBinding":    api.Changing(api.WithBody(putProjectBinding)),
		"deleteProjectBinding": api.Changing(api.Bare(deleteProjectBinding)),
		"createDM":             api.Changing(api.WithBody(createDM)),
		"listDMs":              api.Bare(listDMs),
	}
	routes["applyChanges"] = api.Batch(routes)
	return routes
}
