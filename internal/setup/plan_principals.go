package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/assent/schemas"
)

func (p *planner) planPeople() {
	users := index(p.state.users, func(u schemas.User) string { return u.Handle })
	identities := map[string]string{}
	for _, user := range p.state.users {
		identities[user.ExternalID] = user.Handle
	}
	for _, want := range p.file.people {
		has, exists := users[fold(want.key)]
		t := p.declare(want.entry, has.ID, "user", want.key)
		if other, taken := identities[want.externalID]; taken && want.externalID != "" && fold(other) != fold(want.key) {
			p.faults.add(want.line("external_id"), "%s has this external_id too", other)
		}
		identities[want.externalID] = want.key
		if exists {
			p.planProfile(want, has, t)
		} else {
			p.add(want.entry, Step{Operation: "createUser", Text: "+ person " + t.name, creates: t, body: fixedBody(schemas.UserCreate{
				Handle: want.key, DisplayName: cmp.Or(want.name, want.key), Email: want.email, ExternalID: want.externalID,
			})})
		}
		p.planLabels(want.entry, "setUserLabels", t, has.Labels, want.labels)
		p.planStatus(want.entry, "User", t, has.Status, want.disabled)
		switch {
		case want.owner == nil || *want.owner == has.Owner:
		case *want.owner:
			p.add(want.entry, Step{Operation: "addOwner", Text: "+ owner " + t.name, body: func() any { return schemas.OwnerCreate{UserID: t.id, Reason: p.Reason} }})
		default:
			step := p.reasonStep("revokeOwner", t, "- owner %s")
			step.on, step.user = nil, t
			p.add(want.entry, step)
		}
	}
}

func (p *planner) planProfile(want person, has schemas.User, t *object) {
	update := schemas.UserUpdate{DisplayName: changed(has.DisplayName, want.name), Email: changed(has.Email, want.email)}
	if update != (schemas.UserUpdate{}) {
		text := changes(t, difference("name", has.DisplayName, update.DisplayName), difference("email", has.Email, update.Email))
		p.add(want.entry, Step{Operation: "updateUser", Text: text, on: t, body: fixedBody(update)})
	}
	if id := changed(has.ExternalID, want.externalID); id != nil {
		p.add(want.entry, Step{
			Operation: "setExternalID", Text: changes(t, difference("external_id", has.ExternalID, id), "which ends their sessions and tokens"),
			on: t, body: fixedBody(schemas.ExternalIDUpdate{ExternalID: *id, Reason: p.Reason}),
		})
	}
}

// planStatus enables someone only if the file says so outright, so that an old file lets no leaver back in.
func (p *planner) planStatus(e entry, noun string, t *object, status schemas.PrincipalStatus, disabled *bool) {
	switch isDisabled := status == schemas.StatusDisabled; {
	case disabled == nil && isDisabled:
		p.note("%s is disabled, and stays so unless the file says disabled: false.", t.name)
	case disabled == nil || *disabled == isDisabled:
	case *disabled:
		p.add(e, p.reasonStep("disable"+noun, t, "- disable %s"))
	default:
		p.add(e, p.reasonStep("enable"+noun, t, "+ enable %s"))
	}
}

func (p *planner) planAgents() {
	agents := index(p.state.agents, func(a schemas.Agent) string { return a.Handle })
	for _, want := range p.file.agents {
		has, exists := agents[fold(want.key)]
		t := p.declare(want.entry, has.ID, "agent", want.key)
		billing := cmp.Or(schemas.BillingMode(want.billingMode), has.BillingMode, schemas.BillingOrganization)
		holder := &object{}
		switch personal := billing == schemas.BillingPersonal; {
		case personal && want.holder == "" && !has.CredentialHolderID.IsZero():
			holder.id = has.CredentialHolderID
		case personal:
			holder = p.refer(want.entry, "holder", want.holder, "user")
		case want.holder != "":
			p.faults.add(want.line("holder"), "only an agent with billing_mode: personal has a holder")
		}
		if exists {
			p.planAgentUpdate(want, has, t, holder)
		} else {
			p.add(want.entry, Step{Operation: "createAgent", Text: "+ agent " + t.name, creates: t, body: func() any {
				return schemas.AgentCreate{
					Handle: want.key, DisplayName: cmp.Or(want.name, want.key), Labels: want.labels,
					BillingMode: billing, CredentialHolderID: holder.id, ToolClass: schemas.ToolClass(want.toolClass),
				}
			}})
		}
		p.planStatus(want.entry, "Agent", t, has.Status, want.disabled)
	}
}

func (p *planner) planAgentUpdate(want agent, has schemas.Agent, t, holder *object) {
	update := schemas.AgentUpdate{
		DisplayName: changed(has.DisplayName, want.name), ToolClass: changed(has.ToolClass, want.toolClass),
		BillingMode: changed(has.BillingMode, want.billingMode), Reason: p.Reason,
	}
	differences := []string{
		difference("name", has.DisplayName, update.DisplayName), difference("tool_class", has.ToolClass, update.ToolClass),
		difference("billing_mode", has.BillingMode, update.BillingMode),
	}
	if labels, differ := p.labels(has.Labels, want.labels); differ {
		update.Labels, differences = &labels, append(differences, fmt.Sprint("labels ", labels))
	}
	if !holder.id.IsZero() && holder.id != has.CredentialHolderID {
		update.CredentialHolderID, differences = &holder.id, append(differences, "holder "+holder.name)
	}
	if update != (schemas.AgentUpdate{Reason: p.Reason}) {
		p.add(want.entry, Step{Operation: "updateAgent", Text: changes(t, differences...), on: t, body: fixedBody(update)})
	}
}

func (p *planner) planApps() {
	apps := index(p.state.apps, func(a schemas.App) string { return a.Handle })
	for _, want := range p.file.apps {
		has, exists := apps[fold(want.key)]
		t, scopes := p.declare(want.entry, has.ID, "app", want.key), convert[schemas.AppScope](want.scopes)
		switch {
		case !exists:
			p.add(want.entry, Step{Operation: "createApp", Text: fmt.Sprintf("+ app %s with %v", t.name, scopes), creates: t, body: fixedBody(schemas.AppCreate{
				Handle: want.key, DisplayName: cmp.Or(want.name, want.key), Scopes: scopes,
			})})
		case has.Status == schemas.StatusDisabled:
			p.note("%s is disabled for good. Give its successor another handle.", t.name)
		case !slices.Equal(sorted(has.Scopes), scopes) || changed(has.DisplayName, want.name) != nil:
			p.faults.add(want.at.Line, "the app %s is named %q and has the scopes %v, which cannot change; use another handle", t.name, has.DisplayName, has.Scopes)
		}
	}
}

func (p *planner) planGroups() {
	groups := index(p.state.groups, func(g schemas.Group) string { return g.Name })
	for _, want := range p.file.groups {
		has, exists := groups[fold(want.key)]
		t := p.declare(want.entry, has.ID, "group", groupPrefix+want.key)
		if !exists {
			p.add(want.entry, Step{Operation: "createGroup", Text: "+ " + t.name, creates: t, body: fixedBody(schemas.GroupCreate{Name: want.key})})
		}
		p.planMembers(want, t)
	}
}

func (p *planner) planMembers(want group, t *object) {
	ends, listed := map[schemas.ID]schemas.Time{}, map[schemas.ID]bool{}
	for _, m := range p.state.members[t.id] {
		ends[m.UserID] = m.ExpiresAt
	}
	for _, m := range want.members {
		user := p.refer(m.entry, "handle", m.key, "user")
		end, isMember := ends[user.id]
		if listed[user.id] || p.expired(m.entry, m.expires) {
			continue
		}
		if listed[user.id] = true; !isMember || !m.expires.IsZero() && !m.expires.Equal(end.Time) {
			p.add(m.entry, Step{Operation: "addGroupMember", Text: "+ " + user.name + " in " + t.name + until(m.expires), on: t, body: func() any {
				return schemas.MembershipCreate{UserID: user.id, ExpiresAt: m.expires}
			}})
		}
	}
	for _, m := range p.state.members[t.id] {
		if user := p.objects[m.UserID]; user != nil && !listed[m.UserID] {
			p.prune(want.entry, Step{Operation: "removeGroupMember", Text: "- " + user.name + " in " + t.name, on: t, user: user})
		}
	}
}

// expired reports whether an entry has had its time. That is no fault, or every file would go bad by itself.
func (p *planner) expired(e entry, expires schemas.Time) bool {
	if !expires.Reached(schemas.At(p.Now)) {
		return false
	}
	p.note("Line %d expired at %s, and is left out.", e.at.Line, expires)
	return true
}

func until(expires schemas.Time) string {
	if expires.IsZero() {
		return ""
	}
	return " until " + expires.String()
}

func difference[T ~string](key string, has T, want *T) string {
	if want == nil {
		return ""
	}
	return fmt.Sprintf("%s %q to %q", key, has, *want)
}

func changes(t *object, differences ...string) string {
	return "~ " + t.name + ": " + strings.Join(slices.DeleteFunc(differences, func(d string) bool { return d == "" }), ", ")
}
