package decisionapi

import (
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/server/api"
)

// kindsByAction gives the kinds of resource on which an operation with a built-in action exists,
// by the action's name or else its first part. The rest are asked of the instance.
var kindsByAction = map[string][]string{
	"space": {api.KindSpace}, "space.create": {api.KindInstance}, "channel.create": {api.KindSpace},
	"channel": {api.KindChannel}, "project": {api.KindChannel}, "agent.config.read": {api.KindChannel},
	"grant": placeKinds, "access.explain": placeKinds, "access.preview": placeKinds, "labels": placeKinds,
	"thread": conversationKinds, "message": conversationKinds, "agent.invoke": conversationKinds, "interaction.create": conversationKinds,
	"run": {"run"}, "run.read": {api.KindChannel, "thread", "run"}, "run.cancel": {api.KindChannel, "thread", "run"},
	"component": {"component"}, "interaction": {"component"},
	// These take a call or a call token, which is no resource of this API.
	"call": nil, "call_token": nil, "remembered_approval": nil, "run.call_token.create": nil,
}

// selfActions are the actions that, asked of the instance, are about the subject's own tokens or inbox.
var selfActions = []string{"token.create", "token.list", "token.revoke", "access.evaluate", "agent.heartbeat", "agent.events.consume"}

var (
	placeKinds        = []string{api.KindInstance, api.KindSpace, api.KindChannel}
	conversationKinds = []string{api.KindChannel, "thread", "message", "component"}
	resourceKinds     = []string{api.KindInstance, api.KindSpace, api.KindChannel, "thread", "message", "run", "component"}
)

func appliesTo(action, kind string) bool {
	if !engine.IsBuiltin(action) {
		return slices.Contains(resourceKinds, kind)
	}
	kinds, listed := kindsByAction[action]
	if !listed {
		subject, _, _ := strings.Cut(action, ".")
		kinds, listed = kindsByAction[subject]
	}
	return slices.Contains(kinds, kind) || !listed && kind == api.KindInstance
}

// ChannelActions returns the actions that the decision API answers for a channel from stored facts alone.
func ChannelActions(rules *engine.Rules) []string {
	return slices.DeleteFunc(slices.Clone(rules.Actions().Names()), func(action string) bool {
		return rules.Actions().IsForeign(action) || !appliesTo(action, api.KindChannel)
	})
}
