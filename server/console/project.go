package console

import (
	"cmp"
	"strconv"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type projectPage struct {
	place
	// Binding has version 0 if the forum is not bound.
	Binding      schemas.ProjectBinding
	Model, Tools string
}

func loadProject(v *pageView) (_ any, err error) {
	if err := v.follow(v.id().String()); err != nil {
		return nil, err
	}
	var p projectPage
	if p.place, err = v.place(v.id()); err != nil {
		return nil, err
	}
	behavior, err := v.client.GetChannelBehavior(v.ctx, v.id())
	p.Binding = *cmp.Or(behavior.ProjectBinding, &p.Binding)
	p.Model, p.Tools = *cmp.Or(p.Binding.RunnerConfig.Model, new("")), strings.Join(p.Binding.RunnerConfig.AllowedTools, "\n")
	return p, err
}

func bind(v *pageView) error {
	optional := func(name string) *string {
		if text := v.field(name); text != "" {
			return &text
		}
		return nil
	}
	in := schemas.ProjectBindingUpdate{
		WorkspaceRef: v.field("workspace_ref"), RepositoryURL: optional("repository_url"), DefaultBranch: optional("default_branch"),
		RunnerConfig: schemas.ProjectRunnerConfig{Model: optional("runner_config/model")}, Reason: v.field("reason"),
	}
	for line := range strings.Lines(v.field("runner_config/allowed_tools")) {
		if tool := strings.TrimSpace(line); tool != "" {
			in.RunnerConfig.AllowedTools = append(in.RunnerConfig.AllowedTools, tool)
		}
	}
	var unchanged []client.Option
	if version, _ := strconv.ParseInt(v.field("version"), 10, 64); version > 0 {
		unchanged = append(unchanged, client.IfMatch(version))
	}
	_, err := v.client.PutProjectBinding(v.ctx, v.id(), in, unchanged...)
	return err
}

func unbind(v *pageView) error { return v.client.DeleteProjectBinding(v.ctx, v.id()) }
