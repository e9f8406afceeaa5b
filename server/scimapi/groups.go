package scimapi

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/elimity-com/scim"
	scimerrors "github.com/elimity-com/scim/errors"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/provisioning"
)

type groups struct{ r *api.Request }

// group is a group as SCIM has it.
type group struct {
	DisplayName string   `json:"displayName"`
	ExternalID  string   `json:"externalId,omitempty"`
	Members     []member `json:"members,omitzero"`
}

type member struct {
	Value string `json:"value"`
}

// people is a set of members.
type people map[schemas.ID]bool

func (p people) set(members []member, in bool) {
	for _, m := range members {
		if id := api.IDOrNowhere(m.Value); in {
			p[id] = true
		} else {
			delete(p, id)
		}
	}
}

func (p people) without(others people) []schemas.ID {
	return schemas.SortIDs(slices.DeleteFunc(slices.Collect(maps.Keys(p)), func(id schemas.ID) bool { return others[id] }))
}

func (groups) kind() string { return api.KindGroup }

func (g groups) list(ctx context.Context, filter provisioning.Filter, page provisioning.Page) (scim.Page, error) {
	found, total, err := provisioning.ListGroups(ctx, g.r.Tx, filter, page)
	answer := scim.Page{TotalResults: total, Resources: []scim.Resource{}}
	for _, stored := range found {
		if !mayRead(g.r, stored.ID) {
			continue
		}
		resource, err := g.show(ctx, stored)
		if err != nil {
			return answer, err
		}
		answer.Resources = append(answer.Resources, resource)
	}
	return answer, err
}

func (g groups) show(ctx context.Context, stored provisioning.Group) (scim.Resource, error) {
	shown := group{DisplayName: stored.Name, ExternalID: stored.ExternalID}
	resource := scim.Resource{ID: stored.ID.String(), Meta: scim.Meta{Created: &stored.CreatedAt.Time}}
	if !slices.Contains(strings.Split(strings.ToLower(g.r.Gin.Query("excludedAttributes")), ","), "members") {
		ids, err := provisioning.Members(ctx, g.r.Tx, stored.ID)
		if err != nil {
			return resource, err
		}
		shown.Members = make([]member, len(ids))
		for i, id := range ids {
			shown.Members[i].Value = id.String()
		}
	}
	err := convert(shown, &resource.Attributes)
	return resource, err
}

func (g groups) find(ctx context.Context, id schemas.ID) (provisioning.Group, error) {
	return onlyItem(provisioning.ListGroups(ctx, g.r.Tx, provisioning.Filter{App: g.r.Caller.ID, ID: id}, firstItem))
}

func (g groups) create(ctx context.Context, attributes scim.ResourceAttributes) (none schemas.ID, err error) {
	var sent group
	if err := convert(attributes, &sent); err != nil {
		return none, err
	}
	if err := sent.check(); err != nil {
		return none, err
	}
	id, err := provisioning.CreateGroup(ctx, g.r.Change, g.r.Caller.ID, sent.DisplayName, sent.ExternalID)
	if err != nil {
		return none, err
	}
	if err := authorizeChange(g.r, "scim.group.create", api.KindGroup, id, schemas.AuditDetails{ExternalID: sent.ExternalID}); err != nil {
		return none, err
	}
	members := people{}
	members.set(sent.Members, true)
	return id, g.setMembers(ctx, id, nil, members)
}

func (g groups) replace(ctx context.Context, id schemas.ID, attributes scim.ResourceAttributes) error {
	return g.edit(ctx, id, func(next *group, members people) error {
		err := convert(attributes, next)
		clear(members)
		members.set(next.Members, true)
		return err
	})
}

func (g groups) patch(ctx context.Context, id schemas.ID, operations []scim.PatchOperation) error {
	return g.edit(ctx, id, func(next *group, members people) (err error) {
		for _, op := range operations {
			switch attributeOf(op) {
			case "":
			case "members":
				err = patchMembers(members, op)
			default:
				err = assign(op, next)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func patchMembers(members people, op scim.PatchOperation) error {
	remove := op.Op == scim.PatchOperationRemove
	if op.Path.SubAttribute != nil || op.Path.AttributePath.SubAttribute != nil || op.Path.ValueExpression != nil && !remove {
		return badRequest(scimerrors.ScimTypeMutability, "A member can only be added or removed.")
	}
	if op.Path.ValueExpression != nil {
		value, err := selected(op.Path, "value")
		members.set([]member{{value}}, false)
		return err
	}
	// Entra ID lists those to remove. Only a removal without any value means everyone.
	if op.Op == scim.PatchOperationReplace || remove && op.Value == nil {
		clear(members)
	}
	var sent []member
	err := convert(op.Value, &sent)
	members.set(sent, !remove)
	return err
}

// edit makes each change that a new state of the group implies, and no other.
func (g groups) edit(ctx context.Context, id schemas.ID, change func(*group, people) error) error {
	stored, err := g.find(ctx, id)
	if err != nil {
		return err
	}
	ids, err := provisioning.Members(ctx, g.r.Tx, id)
	if err != nil {
		return err
	}
	before := people{}
	for _, id := range ids {
		before[id] = true
	}
	next, after := group{DisplayName: stored.Name, ExternalID: stored.ExternalID}, maps.Clone(before)
	if err := change(&next, after); err != nil {
		return err
	}
	if err := next.check(); err != nil {
		return err
	}
	if next.DisplayName != stored.Name || next.ExternalID != stored.ExternalID {
		if err := g.rename(ctx, provisioning.Group{ID: id, Name: next.DisplayName, ExternalID: next.ExternalID}); err != nil {
			return err
		}
	}
	return g.setMembers(ctx, id, before, after)
}

// rename asks the rules about the group under its old name and its new one, since rules may reserve either.
func (g groups) rename(ctx context.Context, next provisioning.Group) error {
	const action = "scim.group.update"
	if err := authorizeChange(g.r, action, api.KindGroup, next.ID, schemas.AuditDetails{ExternalID: next.ExternalID}); err != nil {
		return err
	}
	provisioning.SaveGroup(g.r.Change, next)
	if err := g.r.Change.Apply(ctx); err != nil {
		return err
	}
	return g.r.Authz.Reauthorize(g.r.Question(directory.Question{Action: action, About: next.ID}))
}

func (g groups) setMembers(ctx context.Context, id schemas.ID, before, after people) error {
	add, remove := after.without(before), before.without(after)
	known, err := provisioning.Provisioned(ctx, g.r.Tx, g.r.Caller.ID, add)
	if err != nil {
		return err
	}
	if len(known) < len(add) || slices.ContainsFunc(add, func(user schemas.ID) bool { return !mayRead(g.r, user) }) {
		return schemas.Invalid("/members", schemas.FindingInvalid, "must be users that this app has provisioned")
	}
	for i, user := range slices.Concat(add, remove) {
		action := "scim.group.member.add"
		if i >= len(add) {
			action = "scim.group.member.remove"
		}
		if err := authorizeChange(g.r, action, api.KindGroup, id, schemas.AuditDetails{GroupID: id, UserID: user}); err != nil {
			return err
		}
	}
	return directory.ChangeMembers(ctx, g.r.Change, id, add, remove)
}

func (g groups) remove(ctx context.Context, id schemas.ID) error {
	if _, err := g.find(ctx, id); err != nil {
		return err
	}
	if err := authorizeChange(g.r, "scim.group.delete", api.KindGroup, id, schemas.AuditDetails{}); err != nil {
		return err
	}
	return directory.DeleteGroup(ctx, g.r.Change, id)
}

func (g group) check() error {
	var findings schemas.Findings
	findings.Text("Name", "/displayName", g.DisplayName)
	if g.ExternalID != "" {
		findings.Text("Name", "/externalId", g.ExternalID)
	}
	return findings.Err()
}
