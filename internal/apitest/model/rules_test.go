package model_test

import (
	"cmp"
	"slices"
	"time"

	"example.com/assent/schemas"
)

const (
	read = iota + 1
	write
	trigger
)

var (
	levels       = []schemas.Level{"", "read", "write", "trigger"}
	capabilities = []schemas.Capability{"approve_actions", "export", "manage", "upload"}
)

// siteRule is a rule that a site adds, in Cedar. The model knows what each means.
type siteRule string

const (
	builtinOnly siteRule = ""
	publicLabel siteRule = `@id("public") permit (principal, action == Standing::Action::"read", resource) when { resource.labels.contains("public") };`
	notAtTheTop siteRule = `@id("top") @reason("not_here") forbid (principal, action in Standing::Action::"any", resource)
		when { resource.kind == "instance" } unless { principal is User && principal.owner };`
)

type standing struct {
	level        int
	capabilities []schemas.Capability
	owner        bool
	managesUntil time.Time
}

func (s standing) has(capability schemas.Capability) bool {
	return slices.Contains(s.capabilities, capability)
}

var forever = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)

// reaches returns until when something given to subject is p's.
func (m *model) reaches(subject schemas.ID, p *principal) time.Time {
	if subject == p.id {
		return forever
	}
	for _, in := range m.memberships {
		if in.group == subject && in.person == p {
			return in.until
		}
	}
	return time.Time{}
}

func (m *model) standing(c caller, at *place, in *thread) (s standing) {
	switch {
	case !c.active, at.kind == "dm" && !slices.Contains(at.participants, c.principal), m.site == notAtTheTop && at == m.instance && !c.owner:
		return s
	case at.kind == "dm":
		return standing{level: write, capabilities: []schemas.Capability{"upload"}}
	case c.owner && (c.session || c.actor == nil):
		return standing{level: trigger, capabilities: capabilities, owner: true}
	case at.operator() == c.principal, in != nil && in.operator() == c.principal:
		s.level = write
	case m.site == publicLabel && at.labelled():
		s.level = read
	}
	for _, g := range m.grants {
		until := slices.MinFunc([]time.Time{g.until, m.reaches(g.subject, c.principal)}, time.Time.Compare)
		if g.revoked || !at.under(g.on) || !until.After(m.now) {
			continue
		}
		s.level, s.capabilities = max(s.level, g.level), append(s.capabilities, g.capabilities...)
		if slices.Contains(g.capabilities, "manage") && until.After(s.managesUntil) {
			s.managesUntil = until
		}
	}
	s.capabilities = slices.Compact(slices.Sorted(slices.Values(s.capabilities)))
	return s
}

// level is the lower of what the caller holds and, outside their run, the person whom they act for.
func (m *model) level(c caller, t thing) int {
	level := m.standing(c, t.place, t.thread).level
	if r := c.actsFor; r != nil && t.thread != r.thread && (t.kind != "run" || t.agent != c.principal) {
		return min(level, m.standing(caller{principal: r.starter}, t.place, nil).level)
	}
	return level
}

func (m *model) sees(c caller, t thing) bool {
	through := func(channel *place) bool { return channel.parent == t.place && m.level(c, channel.thing()) >= read }
	return t.place == m.instance || m.level(c, t) >= read || slices.ContainsFunc(m.places, through)
}

func (m *model) seesAgent(c caller, agent *principal) bool {
	return c.principal == agent || m.standing(c, m.instance, nil).owner || slices.ContainsFunc(m.placesOf("text", "forum"), func(p *place) bool {
		return p.operator() == agent && m.level(c, p.thing()) >= read
	})
}

type needs struct {
	owner, stepUp, manage, person, agent, invokes bool
	level                                         int
	scope                                         schemas.AppScope
	of                                            []string // the types that the decision API is asked about
}

var (
	ownerStep = needs{owner: true, stepUp: true}
	talk      = []string{"channel", "thread"}
	actions   = map[string]needs{
		"owner.add": ownerStep, "owner.remove": ownerStep, "user.disable": ownerStep, "user.enable": ownerStep,
		"agent.update": ownerStep, "agent.disable": ownerStep, "agent.enable": ownerStep, "agent.create": ownerStep, "app.create": ownerStep,
		"group.delete": ownerStep, "group.member.add": ownerStep, "group.member.remove": ownerStep,
		"group.create":            {owner: true, stepUp: true, of: []string{"instance"}},
		"group.read":              {owner: true, of: []string{"instance"}},
		"space.create":            {owner: true, of: []string{"instance"}},
		"user.read":               {scope: "users:read", of: []string{"instance"}},
		"dm.create":               {person: true, of: []string{"instance"}},
		"space.archive":           {owner: true, stepUp: true, of: []string{"space"}},
		"space.operator.set":      {owner: true, stepUp: true, of: []string{"space"}},
		"channel.operator.set":    {owner: true, stepUp: true, of: []string{"channel"}},
		"channel.project.bind":    {owner: true, stepUp: true, of: []string{"channel"}},
		"labels.set":              {owner: true, stepUp: true, of: []string{"space", "channel"}},
		"access.explain":          {manage: true, of: []string{"space", "channel"}},
		"grant.read":              {manage: true, of: []string{"space", "channel"}},
		"channel.create":          {manage: true, of: []string{"space"}},
		"channel.behavior.read":   {manage: true, of: []string{"channel"}},
		"channel.archive":         {manage: true, stepUp: true, of: []string{"channel"}},
		"channel.read_only.set":   {manage: true, stepUp: true, of: []string{"channel"}},
		"channel.behavior.update": {manage: true, stepUp: true, of: []string{"channel"}},
		"grant.create":            {manage: true, stepUp: true},
		"grant.revoke":            {manage: true, stepUp: true},
		"space.read":              {of: []string{"space"}},
		"channel.read":            {scope: "messages:read", of: []string{"channel"}},
		"thread.read":             {scope: "messages:read", of: talk},
		"message.read":            {scope: "messages:read", of: []string{"channel", "thread", "message"}},
		"run.read":                {scope: "messages:read", of: []string{"thread", "run"}},
		"thread.create":           {level: write, scope: "messages:write", of: []string{"channel"}},
		"message.create":          {level: write, scope: "messages:write", of: talk},
		"message.update":          {level: write, scope: "messages:write", of: []string{"message"}},
		"message.delete":          {level: write, scope: "messages:write", of: []string{"message"}},
		"run.cancel":              {level: trigger, of: []string{"run"}},
		"agent.invoke":            {level: trigger, invokes: true, of: talk},
		"interaction.create":      {level: trigger, invokes: true, of: []string{"component"}},
		"agent.config.read":       {agent: true, of: []string{"channel"}},
		"agent.heartbeat":         {agent: true},
		"agent.read":              {},
		"self.read":               {},
		"token.create":            {stepUp: true, person: true},
	}
)

// verdict is an answer's status, code and reason. The zero value is success.
type verdict struct {
	Status       int
	Code, Reason string
}

var allowed, hidden = verdict{}, verdict{404, "not_found", "no_grant"}

func forbidden(reason string) verdict { return verdict{403, "forbidden", reason} }
func refused(reason string) verdict   { return verdict{403, "agent_invocation_denied", reason} }

func (m *model) decide(c caller, action string, t thing) verdict {
	n, s := actions[action], m.standing(c, t.place, t.thread)
	moderates := s.has("manage") && (action == "message.delete" || action == "run.cancel")
	own := t.person == c.principal || t.agent == c.principal
	if n.invokes && t.thread == nil {
		t.thread = &thread{channel: t.place, main: t.place.kind == "text", agent: t.place.operator()}
	}
	switch {
	case !c.active || c.revoked:
		return verdict{401, "unauthenticated", "principal_inactive"}
	case !m.sees(c, t), action == "agent.read" && !m.seesAgent(c, t.agent),
		action == "grant.revoke" && t.place == m.instance && s.level < read:
		return hidden
	case !s.owner && (n.owner || action == "token.create" && t.person.kind != "user"):
		return forbidden("owner_only")
	case n.person && c.kind != "user", n.agent && c.kind != "agent", action == "user.read" && c.kind == "agent":
		return forbidden("subject_kind_not_allowed")
	case slices.Contains([]string{"message.update", "message.delete", "run.cancel"}, action) && !own && !moderates,
		action == "token.create" && t.person.kind == "user" && t.person != c.principal,
		action == "agent.config.read" && t.place.operator() != c.principal:
		return forbidden("not_self")
	case n.invokes && c.kind != "user":
		return refused("origin_not_human")
	case n.invokes && !addressed(t):
		return refused("not_addressed")
	case n.level >= write && t.place.frozen():
		return verdict{403, "channel_read_only", "channel_archived"}
	case n.level >= write && t.place.readOnly:
		return verdict{403, "channel_read_only", "channel_read_only"}
	case s.level < n.level && (action != "message.delete" || !moderates):
		return forbidden("level_insufficient")
	case n.manage && !s.has("manage"):
		return forbidden("capability_missing")
	case c.actsFor != nil && m.level(c, t) < n.level:
		return forbidden("acting_for_insufficient")
	case c.kind == "app" && n.scope != "" && !slices.Contains(c.scopes, n.scope):
		return verdict{403, "scope_missing", "scope_missing"}
	case n.stepUp && !c.session:
		return forbidden("step_up_not_possible")
	case n.stepUp && m.now.Sub(c.confirmedAt) > 5*time.Minute:
		return verdict{401, "step_up_required", "step_up_required"}
	case n.invokes:
		return m.invocationGuard(c, s, t)
	case t.grant != nil && n.stepUp:
		return m.delegationGuard(c, s, t.grant, action == "grant.create")
	}
	return allowed
}

func addressed(t thing) bool {
	b := t.place.behavior
	return !t.silent || b.FreeResponse || t.thread.main && !b.RequireMention || !t.thread.main && !b.ThreadRequireMention
}

func (m *model) invocationGuard(c caller, s standing, t thing) verdict {
	agent, b, active := cmp.Or(t.agent, t.thread.operator()), cmp.Or(t.button, &button{}), t.thread.run
	guest := agent != nil && !t.silent && t.place.behavior.AllowMentionedAgents && agent.holder == nil &&
		m.standing(caller{principal: agent}, t.place, t.thread).level >= write
	switch {
	case agent == nil || !agent.active || agent != t.thread.operator() && !guest:
		return refused("agent_not_reachable")
	case agent.holder != nil && agent.holder != c.principal:
		return refused("billing_mode_personal_not_holder")
	case (agent.host || agent.saysHost) && !s.owner:
		return refused("tool_class_owner_only")
	case b.used:
		return verdict{409, "component_used", "component_inactive"}
	case b.approves && !s.has("approve_actions"):
		return forbidden("capability_missing")
	case b.forOwners && !s.owner:
		return forbidden("component_restricted")
	case t.place.bound && !t.place.ready:
		return refused("project_not_ready")
	case t.place.bound && !s.owner:
		return refused("dev_environment_not_ready")
	case active != nil && active.agent != agent:
		return refused("run_active_other_agent")
	case active != nil && t.button != nil:
		return refused("run_active")
	}
	return allowed
}

func (m *model) delegationGuard(c caller, s standing, g *grant, creates bool) verdict {
	subject := m.principal(g.subject)
	machine := subject != nil && subject.kind != "user"
	switch {
	case machine && (g.level > write || slices.ContainsFunc(g.capabilities, func(c schemas.Capability) bool { return c != "upload" })):
		return forbidden("subject_kind_not_allowed")
	case s.owner:
		return allowed
	case machine || g.on == m.instance:
		return forbidden("owner_only")
	case g.level > s.level:
		return forbidden("delegation_exceeds_own_level")
	case len(where(g.capabilities, s.has)) < len(g.capabilities):
		return forbidden("delegation_exceeds_own_capabilities")
	case creates && (subject == c.principal || slices.Contains(g.capabilities, "manage") && m.reaches(g.subject, c.principal).After(m.now)):
		return forbidden("delegation_to_self")
	case creates && g.until.After(s.managesUntil):
		return forbidden("delegation_outlasts_own_grant")
	}
	return allowed
}

// personalPlaces returns where only an agent's holder may have trigger.
func (m *model) personalPlaces() []*place {
	return where(m.places, func(p *place) bool {
		agent := p.operator()
		return !p.frozen() && agent != nil && agent.active && agent.holder != nil
	})
}

// broken names the first invariant that does not hold.
func (m *model) broken() string {
	if !slices.ContainsFunc(m.principals, func(p *principal) bool { return p.owner && p.active }) {
		return "last_owner"
	}
	for _, at := range m.personalPlaces() {
		for _, p := range m.principals {
			if p != at.operator().holder && m.standing(caller{principal: p}, at, nil).level == trigger {
				return "i1_violation"
			}
		}
	}
	return ""
}
