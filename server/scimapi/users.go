package scimapi

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/elimity-com/scim"
	scimerrors "github.com/elimity-com/scim/errors"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/provisioning"
)

type users struct{ r *api.Request }

func (users) kind() string { return api.KindUser }

func (u users) list(ctx context.Context, filter provisioning.Filter, page provisioning.Page) (scim.Page, error) {
	found, total, err := provisioning.ListUsers(ctx, u.r.Tx, filter, page)
	answer := scim.Page{TotalResults: total, Resources: []scim.Resource{}}
	for _, user := range found {
		if !mayRead(u.r, user.ID) {
			continue
		}
		user.Profile.Active = u.active(user.ID)
		resource := scim.Resource{ID: user.ID.String(), Meta: scim.Meta{Created: &user.CreatedAt.Time}}
		if err := convert(user.Profile, &resource.Attributes); err != nil {
			return answer, err
		}
		answer.Resources = append(answer.Resources, resource)
	}
	return answer, err
}

func (u users) active(id schemas.ID) bool {
	return u.r.Dir.Principal(id).Status == schemas.StatusActive
}

func (u users) find(ctx context.Context, id schemas.ID) (provisioning.User, error) {
	return onlyItem(provisioning.ListUsers(ctx, u.r.Tx, provisioning.Filter{App: u.r.Caller.ID, ID: id}, firstItem))
}

func (u users) create(ctx context.Context, attributes scim.ResourceAttributes) (id schemas.ID, err error) {
	profile := provisioning.Profile{Active: true}
	if err := convert(attributes, &profile); err != nil {
		return id, err
	}
	if err := checkProfile(profile); err != nil {
		return id, err
	}
	if id, err = u.handedOver(ctx, profile.ExternalID); err == nil && id.IsZero() {
		id, err = provisioning.CreateUser(ctx, u.r.Change, u.r.Caller.ID, profile)
	}
	if err != nil {
		return id, err
	}
	if err := authorizeChange(u.r, "scim.user.create", api.KindUser, id, schemas.AuditDetails{ExternalID: profile.ExternalID}); err != nil {
		return id, err
	}
	provisioning.SaveProfile(u.r.Change, u.r.Caller.ID, id, profile)
	return id, u.setActive(id, true, profile.Active)
}

// handedOver returns the person with an external ID whom an owner has given to the app, or the zero
// ID if nobody has that external ID.
func (u users) handedOver(ctx context.Context, externalID string) (schemas.ID, error) {
	id, err := directory.FindUser(ctx, u.r.Tx, directory.PrincipalFilter{ExternalID: externalID})
	if id.IsZero() {
		return id, err
	}
	known, err := provisioning.Provisioned(ctx, u.r.Tx, u.r.Caller.ID, []schemas.ID{id})
	if err == nil && (len(known) > 0 || !mayRead(u.r, id)) {
		err = store.Conflict.Refuse("", "Someone has this externalId. An owner can hand an existing person to this app.")
	}
	return id, err
}

func (u users) replace(ctx context.Context, id schemas.ID, attributes scim.ResourceAttributes) error {
	return u.edit(ctx, id, func(p *provisioning.Profile) error {
		// Okta may leave out the externalId, which must not lock the person out.
		*p = provisioning.Profile{ExternalID: p.ExternalID, Active: p.Active}
		return convert(attributes, p)
	})
}

func (u users) patch(ctx context.Context, id schemas.ID, operations []scim.PatchOperation) error {
	return u.edit(ctx, id, func(p *provisioning.Profile) (err error) {
		for _, op := range operations {
			switch attributeOf(op) {
			case "":
			case "emails":
				p.Emails, err = patchEmails(slices.Clone(p.Emails), op)
			default:
				err = assign(op, p)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// edit makes each change that a new profile implies, and no other. So a repeat leaves no trace.
func (u users) edit(ctx context.Context, id schemas.ID, change func(*provisioning.Profile) error) error {
	user, err := u.find(ctx, id)
	if err != nil {
		return err
	}
	old, profile := user.Profile, user.Profile
	if err := change(&profile); err != nil {
		return err
	}
	if err := checkProfile(profile); err != nil {
		return err
	}
	if profile.ExternalID != old.ExternalID {
		if err := authorizeChange(u.r, "scim.user.link", api.KindUser, id, schemas.AuditDetails{ExternalID: profile.ExternalID}); err != nil {
			return err
		}
		provisioning.Link(u.r.Change, id, profile.ExternalID)
	}
	described := profile
	if described.ExternalID, described.Active = old.ExternalID, old.Active; !reflect.DeepEqual(described, old) {
		if err := authorizeChange(u.r, "scim.user.update", api.KindUser, id, schemas.AuditDetails{}); err != nil {
			return err
		}
	}
	provisioning.SaveProfile(u.r.Change, u.r.Caller.ID, id, profile)
	return u.setActive(id, old.Active, profile.Active)
}

// setActive enables only someone whom the app had called inactive. Providers send active with every
// update, and that must not undo what an owner did.
func (u users) setActive(id schemas.ID, before, now bool) error {
	action, status := "scim.user.disable", schemas.StatusDisabled
	switch {
	case now == u.active(id), now && before:
		return nil
	case now:
		action, status = "scim.user.enable", schemas.StatusActive
	}
	if err := authorizeChange(u.r, action, api.KindUser, id, schemas.AuditDetails{}); err != nil {
		return err
	}
	directory.SetStatus(u.r.Change, id, status)
	return nil
}

func (u users) remove(ctx context.Context, id schemas.ID) error {
	if _, err := u.find(ctx, id); err != nil {
		return err
	}
	if err := authorizeChange(u.r, "scim.user.disable", api.KindUser, id, schemas.AuditDetails{Op: "delete"}); err != nil {
		return err
	}
	directory.SetStatus(u.r.Change, id, schemas.StatusDisabled)
	provisioning.Forget(u.r.Change, id)
	return nil
}

// patchEmails applies an operation to the whole list, or to the address of one type.
func patchEmails(emails []provisioning.Email, op scim.PatchOperation) ([]provisioning.Email, error) {
	remove := op.Op == scim.PatchOperationRemove
	if op.Path.ValueExpression == nil {
		var sent []provisioning.Email
		if op.Path.AttributePath.SubAttribute != nil {
			return nil, badRequest(scimerrors.ScimTypeInvalidPath, `Say which address, as in emails[type eq "work"].value.`)
		}
		if err := convert(op.Value, &sent); err != nil || op.Op == scim.PatchOperationReplace || remove && op.Value == nil {
			return sent, err
		}
		named := map[string]bool{}
		for _, email := range sent {
			named[email.Value] = true
		}
		if emails = slices.DeleteFunc(emails, func(e provisioning.Email) bool { return named[e.Value] }); remove {
			return emails, nil
		}
		return append(emails, sent...), nil
	}
	kind, err := selected(op.Path, "type")
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(emails, func(e provisioning.Email) bool { return strings.EqualFold(e.Type, kind) })
	if at < 0 { // Entra ID sets the value of an address that is not there yet
		at, emails = len(emails), append(emails, provisioning.Email{Type: kind})
	}
	wrapped := struct{ Emails provisioning.Email }{emails[at]}
	err = assign(op, &wrapped)
	emails[at] = wrapped.Emails
	return slices.DeleteFunc(emails, func(e provisioning.Email) bool { return e.Value == "" }), err
}

// checkProfile holds the profile to what the API asks of a person.
func checkProfile(p provisioning.Profile) error {
	var findings schemas.Findings
	findings.Text("Name", "/userName", p.UserName)
	optional := func(pointer, text string) {
		if strings.Trim(text, " ") != "" {
			findings.Text("Name", pointer, text)
		}
	}
	optional("/externalId", p.ExternalID)
	optional("/displayName", p.DisplayName)
	optional("/name", p.Name.GivenName+" "+p.Name.FamilyName)
	optional("/name/formatted", p.Name.Formatted)
	for _, email := range p.Emails {
		optional("/emails/type", email.Type)
		if email.Value != "" {
			findings.Text("Email", "/emails/value", email.Value)
		}
	}
	return findings.Err()
}
