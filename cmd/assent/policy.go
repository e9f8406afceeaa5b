package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"example.com/assent/cmd/assent/policycmd"
	"example.com/assent/engine"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/server/decisionapi"
	"example.com/assent/store/directory"
)

// policyCommand adds what needs the database to the offline tools.
func policyCommand() *cobra.Command {
	policy := policycmd.New(compareLive)
	policy.PersistentPreRun = func(*cobra.Command, []string) { tuneCollector(toolGrowth) }
	policy.AddCommand(applyCommand(), shadowCommand())
	return policy
}

func applyCommand() *cobra.Command {
	var asShadow bool
	cmd := policycmd.WithOutput(&cobra.Command{
		Use:   "apply DIR",
		Short: "Check, test and prove a policy folder, then activate it on every node",
		Args:  cobra.ExactArgs(1),
	}, func(cmd *cobra.Command, out *policycmd.Output, args []string) error {
		return withNode(func(cmd *cobra.Command, n *node, args []string) error {
			if asShadow {
				return policycmd.ApplyShadow(cmd.Context(), out, policycmd.Source(args[0]), n.store)
			}
			return policycmd.Apply(cmd.Context(), out, policycmd.Source(args[0]), n.store)
		})(cmd, args)
	})
	cmd.Flags().BoolVar(&asShadow, "shadow", false, "evaluate DIR on every request without enforcing it, and count the decisions that differ")
	return cmd
}

func shadowCommand() *cobra.Command {
	var end bool
	cmd := policycmd.WithOutput(&cobra.Command{
		Use:   "shadow",
		Short: "Show the decisions on which the shadow rules (apply --shadow) differed from the active rules",
		Args:  cobra.NoArgs,
	}, func(cmd *cobra.Command, out *policycmd.Output, args []string) error {
		return withNode(func(cmd *cobra.Command, n *node, _ []string) error {
			return policycmd.ShowShadow(cmd.Context(), out, n.store, end)
		})(cmd, args)
	})
	cmd.Flags().BoolVar(&end, "end", false, "then stop evaluating the shadow rules, and delete their counts")
	return cmd
}

// liveSamples is how many principals and channels are named for each kind of change.
const liveSamples = 200

func compareLive(cmd *cobra.Command, before, after *engine.Rules) (*proof.Impact, error) {
	ctx := cmd.Context()
	s, err := loadSettings(cmd)
	if err != nil {
		return nil, err
	}
	if s.Database.URL == "" {
		return nil, errors.New("database.url is not set")
	}
	if err := errors.Join(before.Servable(), after.Servable()); err != nil {
		return nil, err
	}
	view, err := directory.Read(ctx, s)
	if err != nil {
		return nil, err
	}
	actions := slices.Concat(decisionapi.ChannelActions(before), decisionapi.ChannelActions(after))
	for _, tool := range slices.Concat(before.Tools(), after.Tools()) {
		actions = append(actions, tool.Name)
	}
	slices.Sort(actions)
	var impact proof.Impact
	for change := range view.CompareRules(ctx, before, after, slices.Compact(actions), &impact.Compared) {
		if change.Unknown {
			impact.AddUnknown(change.Action, change.Count)
			continue
		}
		samples := func(yield func(proof.Sample) bool) {
			space := view.Space(change.Channel.SpaceID)
			for id := range change.Principals {
				if !yield(proof.Sample{Label: fmt.Sprintf("%s in %s/%s", view.Principal(id).Handle, space.Name, change.Channel.Name)}) {
					return
				}
			}
		}
		impact.AddMany(change.Action, change.Before, change.After, change.Count, samples, liveSamples)
	}
	return &impact, ctx.Err()
}
