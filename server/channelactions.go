package server

import (
	"slices"

	"example.com/assent/engine"
)

// ChannelActions returns the actions that the decision API answers for a channel from stored facts alone.
func ChannelActions(rules *engine.Rules) []string {
	return slices.DeleteFunc(slices.Clone(rules.Actions()), func(action string) bool {
		return rules.IsForeign(action) || !appliesTo(action, kindChannel)
	})
}
