package directory

import (
	"cmp"
	"slices"
	"strings"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// Facts gathers what the rules may read to answer q.
func (v View) Facts(q Question) *engine.Facts { return new(gatherer).gather(v, &q) }

// gather overwrites the facts that it returned before.
func (g *gatherer) gather(v View, q *Question) *engine.Facts {
	g.View, g.path = v, v.pathTo(q.Place, q.through)
	g.principals.used, g.places.used, g.threads.used = 0, 0, 0
	facts := &g.facts
	*facts = engine.Facts{
		Action:    q.Action,
		Principal: g.principal(q.Caller.ID),
		Resource:  g.place(q.Place),
		Context: engine.Context{
			Via:          q.Caller.Via,
			Credential:   q.Caller.Credential,
			StepUpAge:    q.Caller.StepUpAge,
			StepUpMaxAge: v.StepUpMaxAge,
			Revoked:      q.Caller.Revoked,
			Time:         v.Rules.MomentAt(v.Now),
			Thread:       g.thread(q.Thread),
			Agent:        g.principal(q.Agent),
			Token:        q.Token,
			Card:         q.Card,
			Approvals:    q.Approvals,
		},
	}
	if facts.Principal == nil {
		facts.Principal = &engine.Principal{}
	}
	if c := q.Call; c != nil {
		facts.Call = &engine.Call{Tool: c.Tool, Requester: g.principal(c.RequesterID), Own: c.Own, Answerable: c.Answerable, Choice: string(c.Choice)}
	}
	if v.Rules.OrBuiltin(q.Action).Actions().IsInvocation(q.Action) {
		g.addInvocation(facts, q)
		return facts
	}
	g.addConcerned(facts, q.About)
	if acting := q.Caller.ActingFor; acting != nil {
		thread := g.thread(acting.Thread)
		for _, person := range acting.People {
			facts.ActingFor = append(facts.ActingFor, engine.ActingFor{Person: g.principal(person), Thread: thread})
		}
	}
	if !q.through.IsZero() {
		facts.Through = &engine.Through{Place: g.place(q.through)}
	}
	if grant := q.Grant; grant != nil {
		facts.Grant = &engine.Grant{
			Level: string(grant.Level), Capabilities: grant.Capabilities, ExpiresAt: grant.ExpiresAt,
			ManageEndsAt: g.manageEnd(q.Caller.ID),
		}
	}
	return facts
}

func (g *gatherer) principal(id schemas.ID) *engine.Principal {
	if id.IsZero() {
		return nil
	}
	for _, built := range g.principals.all[:g.principals.used] {
		if built.ID == id {
			return built
		}
	}
	stored := g.Principal(id)
	if stored == nil {
		return nil
	}
	p := g.principals.next()
	*p = engine.Principal{
		Kind:               string(stored.Kind),
		ID:                 id,
		Handle:             strings.ToLower(stored.Handle),
		Active:             stored.Status == schemas.StatusActive,
		Labels:             stored.Labels,
		Groups:             g.appendGroupNames(p.Groups[:0], id),
		Grants:             emptied(&p.Grants),
		Owner:              !stored.OwnerSince.IsZero(),
		Enrolled:           stored.Enrolled,
		BillingMode:        string(stored.BillingMode),
		ToolClass:          string(stored.ToolClass),
		ReportedToolClass:  string(stored.ReportedToolClass),
		ComponentsDisabled: !stored.OperatorConfig.SupportsComponents,
		Scopes:             stored.Scopes,
	}
	for grant := range g.grantsOf(id, g.Now, &g.path) {
		addGrant(&p.Grants, grant)
	}
	p.Holder = g.principal(stored.CredentialHolderID)
	return p
}

// GroupNames returns the names of a person's groups.
func (v View) GroupNames(person schemas.ID) []string { return v.appendGroupNames(nil, person) }

func (v View) appendGroupNames(names []string, person schemas.ID) []string {
	for _, j := range v.subjects.get(person).joined {
		if !j.expiresAt.Reached(v.Now) {
			names = append(names, v.Group(j.group).Name)
		}
	}
	return names
}

func addGrant(grants *engine.Grants, grant *Grant) {
	add := func(right string) {
		if places := placesOf(grants, right); !slices.Contains(*places, grant.TargetID) {
			*places = append(*places, grant.TargetID)
		}
	}
	add(string(grant.Level))
	for _, capability := range grant.Capabilities {
		add(capability)
	}
}

func placesOf(grants *engine.Grants, right string) *[]schemas.ID {
	switch right {
	case string(schemas.LevelRead):
		return &grants.Read
	case string(schemas.LevelWrite):
		return &grants.Write
	case string(schemas.LevelTrigger):
		return &grants.Trigger
	case string(schemas.CapabilityUpload):
		return &grants.Upload
	case string(schemas.CapabilityApproveActions):
		return &grants.ApproveActions
	case string(schemas.CapabilityExport):
		return &grants.Export
	case string(schemas.CapabilityManage):
		return &grants.Manage
	}
	return new([]schemas.ID) // a right that the rules do not know gives nothing
}

// manageEnd returns when the last of a principal's grants of manage on the path ends, or the zero
// time if one of them never does.
func (g *gatherer) manageEnd(id schemas.ID) schemas.Time {
	var last schemas.Time
	for grant, membership := range g.grantsOf(id, g.Now, &g.path) {
		if !slices.Contains(grant.Capabilities, string(schemas.CapabilityManage)) {
			continue
		}
		end := grant.ExpiresAt
		if membership != nil && (end.IsZero() || membership.expiresAt.Reached(end)) {
			end = membership.expiresAt
		}
		if end.IsZero() {
			return end
		}
		if end.After(last.Time) {
			last = end
		}
	}
	return last
}

var (
	instancePlace = &engine.Place{Kind: "instance"}
	unknownPlace  = &engine.Place{ID: Nowhere, Kind: "unknown"}
)

func (g *gatherer) place(id schemas.ID) *engine.Place {
	if id == Instance {
		return instancePlace
	}
	if channel := g.Channel(id); channel != nil {
		return g.channel(channel)
	}
	space := g.Space(id)
	if space == nil {
		return unknownPlace
	}
	return g.places.put(engine.Place{
		ID: id, Parent: instancePlace, Kind: "space", Labels: space.Labels,
		Archived: !space.ArchivedAt.IsZero(), Operator: g.principal(space.Operator.AgentID),
	})
}

func (g *gatherer) channel(channel *Channel) *engine.Place {
	behavior := &channel.Behavior
	place := g.places.put(engine.Place{
		ID: channel.ID, Kind: string(channel.Kind), Labels: channel.Labels,
		Archived: g.Archived(channel.ID), ReadOnly: channel.ReadOnly,
		Operator: g.principal(g.OperatorOf(channel.ID)), Participants: channel.ParticipantIDs,
		Behavior: engine.Behavior{
			RequireMention: behavior.RequireMention, ThreadRequireMention: behavior.ThreadRequireMention,
			FreeResponse: behavior.FreeResponse, AllowMentionedAgents: behavior.AllowMentionedAgents,
		},
	})
	if !channel.SpaceID.IsZero() {
		place.Parent = g.place(channel.SpaceID)
		place.Labels = append(slices.Clip(place.Parent.Labels), channel.Labels...)
	}
	if binding := behavior.ProjectBinding; binding != nil {
		place.Project = &engine.Project{Ready: binding.Ready}
	}
	return place
}

func (g *gatherer) thread(thread *schemas.Thread) *engine.Thread {
	if thread == nil {
		return nil
	}
	return g.threads.put(engine.Thread{ID: thread.ID, Main: thread.Main, Operator: g.principal(g.ThreadOperator(thread))})
}

func (g *gatherer) run(run *schemas.Run) *engine.Run {
	if run == nil {
		return nil
	}
	return &engine.Run{Agent: g.principal(run.AgentID), Starter: g.principal(run.TriggeredBy), Active: run.EndedAt.IsZero()}
}

func (g *gatherer) addConcerned(facts *engine.Facts, id schemas.ID) {
	facts.ManagedBy = g.principal(g.ManagerOf(id))
	if group := g.Group(id); group != nil {
		facts.Group = group.Name
	}
	if p := g.principal(id); p != nil {
		switch schemas.PrincipalKind(p.Kind) {
		case schemas.PrincipalUser:
			facts.User = p
		case schemas.PrincipalAgent:
			facts.Agent = p
		case schemas.PrincipalApp:
			facts.App = p
		}
	}
}

// noAgent stands in where there is none, so that the rules give the reason.
var noAgent = &engine.Principal{
	Kind: string(schemas.PrincipalAgent), BillingMode: string(schemas.BillingOrganization), ToolClass: string(schemas.ToolChat),
}

func (g *gatherer) addInvocation(facts *engine.Facts, q *Question) {
	if facts.Thread == nil {
		// Asked of a channel, the question is about an idle thread in it.
		facts.Thread = g.threads.put(engine.Thread{Main: facts.Resource.Kind == string(schemas.ChannelText), Operator: facts.Resource.Operator})
	}
	if q.Agent.IsZero() {
		facts.Agent = facts.Thread.Operator
	}
	if facts.Agent == nil || facts.Agent.Kind != noAgent.Kind {
		facts.Agent = noAgent
	}
	facts.Stage = cmp.Or(q.Stage, engine.StageAccept)
	facts.Mentioned, facts.RevokedAt = q.Mentioned, q.RevokedAt
	facts.ActiveRun = g.run(q.ActiveRun)
	if c := q.Component; c != nil {
		facts.Component = &engine.Component{
			Type: string(c.Type), State: string(c.State), ExpiresAt: c.ExpiresAt, UseBy: q.UseBy, Value: c.ButtonValue(),
			RequiredCapability: string(c.RequiredCapability), RestrictedTo: string(c.RestrictedTo), Run: g.run(q.ComponentRun),
		}
	}
}
