package model_test

import (
	"cmp"
	"slices"
	"time"

	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

// moves lists the kinds of change, the likelier ones more than once.
var moves = slices.Concat(
	slices.Repeat([]func(*game){giveGrant, giveGrant, post, click, changeMembership}, 4),
	slices.Repeat([]func(*game){revokeGrant, passTime, setOperator, changeAgent, changeOwner, changeStatus, openThread, setBehavior, setLabel, postCard}, 2),
	[]func(*game){changeGroups, addMachine, addPlace, archive, setReadOnly, openDM, issueToken, endCredential, bindProject, report, cancelRun, actFor},
)

const why = "For a test"

var because = schemas.ReasonBody{Reason: why}

func giveGrant(g *game) {
	subject := schemas.Subject{Kind: "group", ID: pick(g, g.groups)}
	if p := pick(g, slices.Concat(g.principals, g.ofKind("user"))); !g.oneIn(3) {
		subject = schemas.Subject{Kind: schemas.SubjectKind(p.kind), ID: p.id}
	}
	given := &grant{on: pick(g, append(g.placesOf("space", "text", "forum"), g.instance)), level: min(1+g.IntN(4), trigger)}
	given.capabilities = where(capabilities, func(schemas.Capability) bool { return g.oneIn(2) })
	if (subject.Kind == "agent" || subject.Kind == "app") && !g.oneIn(5) {
		given.level, given.capabilities = min(given.level, write), nil
	}
	var by *caller
	manages := func(other *grant) bool {
		p := g.principal(other.subject)
		return p != nil && p.active && !p.owner && other.on != g.instance && g.standing(caller{principal: p}, other.on, nil).has("manage")
	}
	if lent := where(g.grants, manages); len(lent) > 0 && !g.building && g.oneIn(2) {
		own := pick(g, lent)
		by, given.on = g.signIn(g.principal(own.subject)), own.on
		given.capabilities = where(own.capabilities, func(schemas.Capability) bool { return g.oneIn(2) })
	}
	g.give(by, subject, given)
}

func (g *game) give(by *caller, subject schemas.Subject, given *grant) {
	given.subject = subject.ID
	on := given.on.thing()
	body := schemas.GrantCreate{
		Subject: subject, Target: schemas.Target{Kind: schemas.TargetKind(on.kind), ID: on.id},
		Level: levels[given.level], Capabilities: given.capabilities, Reason: why,
	}
	given.until, body.ExpiresAt = g.expiry()
	on.grant = given
	apply := func() { set(&g.model, &g.grants, append(g.grants, given)) }
	if answer, ok := g.try(attempt{by: by, action: "grant.create", on: on, method: "POST", path: "grants", body: body, administers: true, apply: apply}); ok {
		given.id = Parse[schemas.Grant](answer.Body).ID
	}
}

func revokeGrant(g *game) {
	given := pick(g, g.grants)
	on := given.on.thing()
	on.grant = given
	g.try(attempt{action: "grant.revoke", on: on, method: "POST", path: "grants/" + given.id.String() + "/revoke", body: because, apply: func() { given.revoked = true }})
}

// passTime has things expire, with or without a worker to notice.
func passTime(g *game) {
	by := time.Duration(1+g.IntN(2)) * time.Minute
	g.api.Clock.Advance(by)
	g.now = g.now.Add(by)
	if g.oneIn(2) {
		g.api.RunJobs()
	}
	if p := pick(g, g.ofKind("user")); p.active {
		g.signIn(p)
	}
}

func changeGroups(g *game) {
	if group := pick(g, g.groups); len(g.groups) > 1 && g.oneIn(2) {
		g.try(attempt{action: "group.delete", method: "DELETE", path: "groups/" + group.String(), apply: func() {
			g.groups = where(g.groups, func(id schemas.ID) bool { return id != group })
			g.memberships = where(g.memberships, func(m membership) bool { return m.group != group })
			for _, given := range g.grants {
				given.revoked = given.revoked || given.subject == group
			}
		}})
	} else if answer, ok := g.try(attempt{action: "group.create", method: "POST", path: "groups", body: schemas.GroupCreate{Name: g.name()}}); ok {
		g.groups = append(g.groups, Parse[schemas.Group](answer.Body).ID)
	}
}

func changeMembership(g *game) {
	in := membership{group: pick(g, g.groups), person: pick(g, g.ofKind("user"))}
	others := where(g.memberships, func(m membership) bool { return m.group != in.group || m.person != in.person })
	path := "groups/" + in.group.String() + "/members"
	if g.oneIn(3) {
		g.try(attempt{action: "group.member.remove", method: "DELETE", path: path + "/" + in.person.id.String(), apply: func() { g.memberships = others }})
		return
	}
	body := schemas.MembershipCreate{UserID: in.person.id}
	in.until, body.ExpiresAt = g.expiry()
	g.try(attempt{action: "group.member.add", method: "POST", path: path, body: body, apply: func() { set(&g.model, &g.memberships, append(others, in)) }})
}

func changeOwner(g *game) {
	p := pick(g, g.ofKind("user"))
	a := attempt{action: "owner.add", method: "POST", path: "owners", body: schemas.OwnerCreate{UserID: p.id, Reason: why}}
	if p.owner {
		a.action, a.path, a.body = "owner.remove", "owners/"+p.id.String()+"/revoke", because
	}
	a.apply = func() { set(&g.model, &p.owner, !p.owner) }
	g.try(a)
}

func changeStatus(g *game) {
	p, verb := pick(g, slices.Concat(g.ofKind("user"), g.ofKind("agent"))), "disable"
	if off := first(g.principals, func(p *principal) bool { return !p.active }); off != nil && !g.oneIn(3) {
		p = off
	}
	if !p.active {
		verb = "enable"
	}
	apply := func() { set(&g.model, &p.active, !p.active) }
	if _, ok := g.try(attempt{action: p.kind + "." + verb, method: "POST", path: p.path() + "/" + verb, body: because, apply: apply}); ok && p.active {
		// Whether credentials outlive a time of being disabled is not the model's concern.
		g.callers = where(g.callers, func(c *caller) bool { return c.principal != p })
		g.signIn(p)
	}
}

func changeAgent(g *game) {
	agent, tools := pick(g, g.ofKind("agent")), pick(g, []schemas.ToolClass{"chat", "scoped", "host"})
	body := schemas.AgentUpdate{ToolClass: &tools, BillingMode: new(schemas.BillingOrganization)}
	var holder *principal
	if g.oneIn(3) {
		holder = pick(g, g.ofKind("user"))
		body.BillingMode, body.CredentialHolderID = new(schemas.BillingPersonal), &holder.id
	}
	g.try(attempt{action: "agent.update", method: "PATCH", path: agent.path(), body: body, apply: func() {
		set(&g.model, &agent.holder, holder)
		set(&g.model, &agent.host, tools == "host")
	}})
}

func addMachine(g *game) {
	p := &principal{kind: "agent"}
	var body any = schemas.AgentCreate{Handle: g.name(), DisplayName: "Agent", BillingMode: "organization", ToolClass: "chat"}
	if !g.oneIn(3) {
		scopes := where([]schemas.AppScope{"messages:read", "messages:write", "users:read"}, func(schemas.AppScope) bool { return g.oneIn(2) })
		p, body = &principal{kind: "app", scopes: scopes}, schemas.AppCreate{Handle: g.name(), DisplayName: "App", Scopes: scopes}
	}
	if answer, ok := g.try(attempt{action: p.kind + ".create", method: "POST", path: p.kind + "s", body: body}); ok {
		p.id = Parse[schemas.App](answer.Body).ID
		g.addPrincipal(p)
	}
}

func addPlace(g *game) {
	if g.oneIn(3) {
		if answer, ok := g.try(attempt{action: "space.create", method: "POST", path: "spaces", body: schemas.SpaceCreate{Name: g.name()}}); ok {
			g.places = append(g.places, &place{id: Parse[schemas.Space](answer.Body).ID, kind: "space", parent: g.instance})
		}
		return
	}
	space, body := pick(g, g.placesOf("space")), schemas.ChannelCreate{Name: g.name(), Kind: pick(g, []schemas.ChannelKind{"text", "forum"})}
	if answer, ok := g.try(attempt{action: "channel.create", on: space.thing(), method: "POST", path: space.path() + "/channels", body: body, administers: true}); ok {
		g.addChannel(Parse[schemas.Channel](answer.Body), space)
	}
}

func (g *game) administer(at *place, action, setting string, body any, apply func()) {
	g.try(attempt{action: action, on: at.thing(), method: "PUT", path: at.path() + "/" + setting, body: body, administers: true, apply: apply})
}

func setOperator(g *game) {
	at, agent := pick(g, g.placesOf("space", "text", "forum")), pick(g, g.ofKind("agent"))
	body := schemas.OperatorUpdate{Mode: "fixed", AgentID: agent.id, Reason: why}
	if g.oneIn(3) {
		agent, body.Mode, body.AgentID = nil, "none", schemas.ID{}
		if at.kind != "space" && g.oneIn(2) {
			body.Mode = "inherit"
		}
	}
	g.administer(at, at.thing().kind+".operator.set", "operator", body, func() {
		before := map[*place]*principal{}
		for _, p := range g.places {
			before[p] = p.operator()
		}
		set(&g.model, &at.agent, agent)
		set(&g.model, &at.inherits, body.Mode == "inherit")
		for p, was := range before {
			set(&g.model, &p.ready, p.ready && was == p.operator())
		}
	})
}

func setLabel(g *game) {
	at, body := pick(g, g.placesOf("space", "text", "forum")), schemas.LabelsUpdate{Labels: []string{"public"}, Reason: why}
	if at.public {
		body.Labels = []string{"private"}
	}
	g.administer(at, "labels.set", "labels", body, func() { at.public = !at.public })
}

func setReadOnly(g *game) {
	at := pick(g, g.placesOf("text", "forum", "dm"))
	g.administer(at, "channel.read_only.set", "read-only", schemas.ReadOnlyUpdate{ReadOnly: !at.readOnly, Reason: why}, func() { at.readOnly = !at.readOnly })
}

func setBehavior(g *game) {
	at := pick(g, g.placesOf("text", "forum"))
	b := schemas.ChannelBehavior{RequireMention: g.oneIn(2), ThreadRequireMention: g.oneIn(2), FreeResponse: g.oneIn(4), AllowMentionedAgents: !g.oneIn(4)}
	g.administer(at, "channel.behavior.update", "behavior", schemas.ChannelBehaviorUpdate{
		RequireMention: &b.RequireMention, ThreadRequireMention: &b.ThreadRequireMention, FreeResponse: &b.FreeResponse, AllowMentionedAgents: &b.AllowMentionedAgents,
	}, func() { at.behavior = b })
}

func bindProject(g *game) {
	at, body := pick(g, g.placesOf("forum")), schemas.ProjectBindingUpdate{WorkspaceRef: g.name(), Reason: why}
	g.administer(at, "channel.project.bind", "project-binding", body, func() { at.bound, at.ready = true, false })
}

func report(g *game) {
	forum, tools := pick(g, g.placesOf("forum")), pick(g, []schemas.ToolClass{"chat", "chat", "host"})
	agent := cmp.Or(forum.operator(), pick(g, g.ofKind("agent")))
	by := cmp.Or(first(g.callers, func(c *caller) bool { return c.principal == agent }), g.admin())
	body := schemas.Heartbeat{ReportedToolClass: tools, ProjectReadiness: []schemas.ProjectReadiness{{ChannelID: forum.id, Ready: true}}}
	g.try(attempt{by: by, action: "agent.heartbeat", method: "POST", path: "agents/me/heartbeat", body: body, apply: func() {
		agent.saysHost, forum.ready = tools == "host", forum.ready || forum.bound && agent == forum.operator() && !forum.frozen()
	}})
}

func archive(g *game) {
	at := pick(g, g.placesOf("space", "text", "forum"))
	g.try(attempt{action: at.thing().kind + ".archive", on: at.thing(), method: "POST", path: at.path() + "/archive", body: because, apply: func() { at.archived = true }})
}

func issueToken(g *game) {
	on := thing{kind: "instance", place: g.instance, person: pick(g, slices.Concat(g.principals, g.ofKind("user")))}
	path := "principals/" + on.person.id.String() + "/tokens"
	if answer, ok := g.try(attempt{action: "token.create", on: on, method: "POST", path: path, body: schemas.TokenCreate{Name: g.name()}}); ok {
		token := Parse[schemas.Token](answer.Body)
		g.callers = append(g.callers, &caller{principal: on.person, actor: g.api.With(token.Token), token: token.ID})
	}
}

func endCredential(g *game) {
	c := pick(g, where(g.callers, func(c *caller) bool { return c.session || !c.token.IsZero() }))
	if c.session {
		_, ok := g.try(attempt{by: c, action: "self.read", method: "POST", path: "auth/logout"})
		c.revoked = c.revoked || ok
		return
	}
	Expect(g.admin().actor.RevokeToken(ctx, c.token)).To(Succeed())
	c.revoked = true
}
