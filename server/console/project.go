package console

import (
	"cmp"
	"net/http"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type projectPage struct {
	place
	// Binding has version 0 if the forum is not bound.
	Binding schemas.ProjectBinding
	project
	// Seen is the digest of project, which the page's forms send back.
	Seen string
}

// project is what people set of a binding. Unlike the binding's version, it stays as it is when the agent reports.
type project struct{ Workspace, Repository, Branch, Model, Tools string }

func (p project) digest() (string, error) {
	if p == (project{}) {
		return "", nil
	}
	return revision(p)
}

func readProject(v *pageView) (p projectPage, err error) {
	behavior, err := v.client.GetChannelBehavior(v.r.Context(), v.id())
	if err != nil {
		return p, err
	}
	b := cmp.Or(behavior.ProjectBinding, &p.Binding)
	p.Binding, p.project = *b, project{
		b.WorkspaceRef, b.RepositoryURL, b.DefaultBranch, *cmp.Or(b.RunnerConfig.Model, new("")), strings.Join(b.RunnerConfig.AllowedTools, "\n"),
	}
	p.Seen, err = p.digest()
	return p, err
}

func loadProject(v *pageView) (any, error) {
	if err := v.follow(v.id().String()); err != nil {
		return nil, err
	}
	p, err := readProject(v)
	if err == nil {
		p.place, err = loadPlace(v, v.id())
	}
	return p, err
}

// ifAsSeen returns the precondition for changing the binding to wanted. It fails unless the binding is
// as the page showed it, or already equals wanted, as after a double click.
func ifAsSeen(v *pageView, wanted project) (client.Option, error) {
	now, err := readProject(v)
	switch {
	case err != nil:
		return nil, err
	case now.Seen != v.field("seen") && now.project != wanted:
		return nil, &schemas.Problem{
			Status: http.StatusPreconditionFailed, Code: schemas.CodeVersionConflict, Title: "Someone else has changed the binding, so yours was not saved",
			Detail: "Compare the two below. Saving again replaces theirs.",
		}
	case now.Binding.Version == 0:
		return client.Header("If-None-Match", "*"), nil
	}
	return client.IfMatch(now.Binding.Version), nil
}

func bind(v *pageView) error {
	optional := func(text string) *string {
		if text != "" {
			return &text
		}
		return nil
	}
	var tools []string
	for line := range strings.Lines(v.field("runner_config/allowed_tools")) {
		if tool := strings.TrimSpace(line); tool != "" {
			tools = append(tools, tool)
		}
	}
	p := project{v.field("workspace_ref"), v.field("repository_url"), v.field("default_branch"), v.field("runner_config/model"), strings.Join(tools, "\n")}
	condition, err := ifAsSeen(v, p)
	if err != nil {
		return err
	}
	_, err = v.client.PutProjectBinding(v.r.Context(), v.id(), schemas.ProjectBindingUpdate{
		WorkspaceRef: p.Workspace, RepositoryURL: optional(p.Repository), DefaultBranch: optional(p.Branch),
		RunnerConfig: schemas.ProjectRunnerConfig{Model: optional(p.Model), AllowedTools: tools}, Reason: v.field("reason"),
	}, condition)
	return err
}

func unbind(v *pageView) error {
	condition, err := ifAsSeen(v, project{})
	if err != nil {
		return err
	}
	return v.client.DeleteProjectBinding(v.r.Context(), v.id(), condition)
}
