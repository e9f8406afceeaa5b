package server

import (
	"slices"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

func heartbeat(c *call, in schemas.Heartbeat) (nothing, error) {
	if err := c.authorizeOnSelf(); err != nil {
		return nothing{}, err
	}
	reported := map[schemas.ID]bool{}
	for _, report := range in.ProjectReadiness {
		if reported[report.ChannelID] {
			return nothing{}, schemas.Invalid("/project_readiness", schemas.FindingInvalid, "names a channel twice")
		}
		reported[report.ChannelID] = true
	}
	// Most heartbeats say nothing new, and those need not wait for the directory.
	if c.newToolClass(in) || len(c.newReadiness(in)) > 0 {
		if err := c.recordReports(in); err != nil {
			return nothing{}, err
		}
	}
	if in.Lease != nil {
		if err := c.RenewLease(c.caller.ID, *in.Lease); err != nil {
			return nothing{}, err
		}
	}
	c.KeepAlive(c.caller.ID, in.RunIDs)
	return nothing{}, nil
}

func (c *call) recordReports(in schemas.Heartbeat) error {
	if err := c.LockRights(); err != nil {
		return err
	}
	if c.newToolClass(in) {
		if err := c.SetReportedToolClass(c.caller.ID, in.ReportedToolClass); err != nil {
			return err
		}
	}
	return c.SetReadiness(c.newReadiness(in))
}

func (c *call) newToolClass(in schemas.Heartbeat) bool {
	return in.ReportedToolClass != "" && in.ReportedToolClass != c.Principal(c.caller.ID).ReportedToolClass
}

// newReadiness returns the reports that change something. The rest are dropped without a word, so
// that an agent learns nothing of forums that it does not operate.
func (c *call) newReadiness(in schemas.Heartbeat) []schemas.ProjectReadiness {
	return slices.DeleteFunc(slices.Clone(in.ProjectReadiness), func(report schemas.ProjectReadiness) bool {
		forum := c.Channel(report.ChannelID)
		if forum == nil || forum.Behavior.ProjectBinding == nil || c.Archived(forum.ID) {
			return true
		}
		return forum.Behavior.ProjectBinding.Ready == report.Ready || !c.allows(world.Question{Action: "project.readiness.report", Place: forum.ID})
	})
}

func listServedChannels(c *call) (none schemas.AgentChannelConfigList, err error) {
	// An empty list would be true for a person too, but would hide that they are using the wrong token.
	q := c.question(world.Question{})
	if decision := c.Decide(q); decision.Reason == "subject_kind_not_allowed" {
		return none, c.Deny(q, decision)
	}
	c.Filters()
	return amongIDs(c.Reach(c.caller.ID).Channels(), func(channel schemas.ID) (schemas.AgentChannelConfig, bool) {
		return c.channelConfig(channel), c.allows(world.Question{Place: channel})
	}).page(c)
}

func getServedChannelConfig(c *call) (none schemas.AgentChannelConfig, err error) {
	channel, err := channels.authorize(c)
	if err != nil {
		return none, err
	}
	return c.channelConfig(channel), nil
}

func (c *call) channelConfig(id schemas.ID) schemas.AgentChannelConfig {
	channel := c.Channel(id)
	return schemas.AgentChannelConfig{ChannelID: id, SettingsVersion: channel.SettingsVersion, Behavior: channel.Behavior}
}
