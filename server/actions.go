package server

import (
	"slices"
	"strings"

	"example.com/assent/engine"
)

// askedOf gives the kinds of resource on which an operation with a built-in action exists,
// by the action's name or else its first part. The rest are asked of the instance.
var askedOf = map[string][]string{
	"space": {kindSpace}, "space.create": {kindInstance}, "channel.create": {kindSpace},
	"channel": {kindChannel}, "project": {kindChannel}, "agent.config.read": {kindChannel},
	"grant": placeKinds, "access.explain": placeKinds, "access.preview": placeKinds, "labels": placeKinds,
	"thread": talkKinds, "message": talkKinds, "agent.invoke": talkKinds, "interaction.create": talkKinds,
	"run": {"run"}, "run.read": {kindChannel, "thread", "run"}, "run.cancel": {kindChannel, "thread", "run"},
	"component": {"component"}, "interaction": {"component"},
}

// onOneself are the actions that, asked of the instance, are about the subject's own tokens or inbox.
var onOneself = []string{"token.create", "token.list", "token.revoke", "access.evaluate", "agent.heartbeat", "agent.events.consume"}

var (
	placeKinds    = []string{kindInstance, kindSpace, kindChannel}
	talkKinds     = []string{kindChannel, "thread", "message", "component"}
	resourceKinds = []string{kindInstance, kindSpace, kindChannel, "thread", "message", "run", "component"}
)

func appliesTo(action, kind string) bool {
	if !engine.IsBuiltin(action) {
		return slices.Contains(resourceKinds, kind)
	}
	kinds, listed := askedOf[action]
	if !listed {
		subject, _, _ := strings.Cut(action, ".")
		kinds, listed = askedOf[subject]
	}
	return slices.Contains(kinds, kind) || !listed && kind == kindInstance
}

// ChannelActions returns the actions that the decision API answers for a channel from stored facts alone.
func ChannelActions(rules *engine.Rules) []string {
	return slices.DeleteFunc(slices.Clone(rules.Actions()), func(action string) bool {
		return rules.IsForeign(action) || !appliesTo(action, kindChannel)
	})
}
