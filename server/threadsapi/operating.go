package threadsapi

import (
	"context"
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

func heartbeat(ctx context.Context, r *api.Request, in schemas.Heartbeat) (api.Nothing, error) {
	if err := authorizeOnSelf(r); err != nil {
		return api.Nothing{}, err
	}
	reported := map[schemas.ID]bool{}
	for _, report := range in.ProjectReadiness {
		if reported[report.ChannelID] {
			return api.Nothing{}, schemas.Invalid("/project_readiness", schemas.FindingInvalid, "names a channel twice")
		}
		reported[report.ChannelID] = true
	}
	// Most heartbeats say nothing new, and those need not wait for the directory.
	if newToolClass(r, in) || len(newReadiness(r, in)) > 0 {
		if err := recordReports(ctx, r, in); err != nil {
			return api.Nothing{}, err
		}
	}
	if in.Lease != nil {
		if err := threads.RenewLease(ctx, r.Tx, r.Dir, r.Caller.ID, *in.Lease); err != nil {
			return api.Nothing{}, err
		}
	}
	threads.KeepAlive(r.Tx, r.Caller.ID, in.RunIDs)
	return api.Nothing{}, nil
}

func recordReports(ctx context.Context, r *api.Request, in schemas.Heartbeat) error {
	if err := r.LockDirectory(ctx); err != nil {
		return err
	}
	if newToolClass(r, in) {
		directory.SetReportedToolClass(r.Change, r.Caller.ID, in.ReportedToolClass)
	}
	// Whether the agent may report is decided with its new class.
	if err := r.Change.Apply(ctx); err != nil {
		return err
	}
	directory.SetReadiness(r.Change, newReadiness(r, in))
	return nil
}

func newToolClass(r *api.Request, in schemas.Heartbeat) bool {
	return in.ReportedToolClass != "" && in.ReportedToolClass != r.Dir.Principal(r.Caller.ID).ReportedToolClass
}

// newReadiness returns the reports that change something. The rest are dropped without a word, so
// that an agent learns nothing of forums that it does not operate.
func newReadiness(r *api.Request, in schemas.Heartbeat) []schemas.ProjectReadiness {
	return slices.DeleteFunc(slices.Clone(in.ProjectReadiness), func(report schemas.ProjectReadiness) bool {
		forum := r.Dir.Channel(report.ChannelID)
		if forum == nil || forum.Behavior.ProjectBinding == nil || r.Dir.Archived(forum.ID) {
			return true
		}
		return forum.Behavior.ProjectBinding.Ready == report.Ready || !r.Allows(directory.Question{Action: "project.readiness.report", Place: forum.ID})
	})
}

func listServedChannels(_ context.Context, r *api.Request) (none schemas.AgentChannelConfigList, err error) {
	channels, serves := r.Dir.Reach(r.Caller.ID).Channels(), func(id schemas.ID) directory.Question { return directory.Question{Place: id} }
	// An empty list would be true for a person too, but would hide that they are using the wrong token.
	asAgent := r.Dir.Decide(directory.Question{Caller: r.Caller, Action: "agent.heartbeat", About: r.Caller.ID})
	if !asAgent.Allowed && !slices.ContainsFunc(channels, func(id schemas.ID) bool { return r.Allows(serves(id)) }) {
		return none, r.Authz.Deny(r.Question(directory.Question{}), asAgent)
	}
	list := api.ListOfIDs(channels, func(channel schemas.ID) (schemas.AgentChannelConfig, bool) {
		return channelConfig(r, channel), true
	})
	return list.PageAllowed(r, serves)
}

func getServedChannelConfig(_ context.Context, r *api.Request) (none schemas.AgentChannelConfig, err error) {
	channel, err := r.AuthorizeAt(schemas.TargetChannel)
	if err != nil {
		return none, err
	}
	return channelConfig(r, channel), nil
}

func channelConfig(r *api.Request, id schemas.ID) schemas.AgentChannelConfig {
	channel := r.Dir.Channel(id)
	return schemas.AgentChannelConfig{ChannelID: id, SettingsVersion: channel.SettingsVersion, Behavior: channel.Behavior}
}
