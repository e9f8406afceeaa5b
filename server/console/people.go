package console

import (
	"cmp"
	"context"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// secret is shown once, in the answer to the form that made it. Its Text is empty if that was sent again.
type secret struct {
	Kind, For, Text string
	// Server is the address of this instance.
	Server string
}

// reveal shows a secret, above an empty form.
func reveal(v *pageView, kind, holder, text string) {
	v.Result = secret{kind, holder, text, v.baseURL()}
	v.r.PostForm.Del("form")
}

// withReason makes the action that calls an operation on the page's subject, with the form's reason.
func withReason[T any](operation func(*client.Client, context.Context, schemas.ID, schemas.ReasonBody, ...client.Option) (T, error)) func(*pageView) error {
	return func(v *pageView) error {
		_, err := operation(v.client, v.r.Context(), v.id(), schemas.ReasonBody{Reason: v.field("reason")})
		return err
	}
}

func handleInForm(v *pageView) string {
	return strings.TrimPrefix(strings.TrimSpace(v.field("handle")), "@")
}

func loadPeople(v *pageView) (any, error) { return browse(v, "user") }

func invite(v *pageView) error {
	in := schemas.UserCreate{DisplayName: v.field("display_name"), Handle: handleInForm(v), Email: strings.TrimSpace(v.field("email"))}
	user, err := v.client.CreateUser(v.r.Context(), in, idempotent(v))
	if err == nil {
		reveal(v, "enrollment", user.DisplayName, user.EnrollmentCode)
	}
	return err
}

type personPage struct {
	schemas.User
	Tokens []schemas.Token
}

func loadPerson(v *pageView) (_ any, err error) {
	person, err := subjectOfPage(v, schemas.EntryUser)
	if err != nil {
		return nil, err
	}
	users, err := v.client.ListUsers(v.r.Context(), client.Query("handle", person.Handle))
	if len(users.Items) == 0 {
		return nil, cmp.Or(err, error(schemas.NewProblem(schemas.CodeNotFound, "")))
	}
	p := personPage{User: users.Items[0]}
	p.Tokens, err = tokensOf(v, p.ID)
	return p, err
}

func renewEnrollment(v *pageView) error {
	user, err := v.client.CreateEnrollmentCode(v.r.Context(), v.id(), schemas.EnrollmentCodeCreate{Reason: v.field("reason")}, idempotent(v))
	if err == nil {
		reveal(v, "enrollment", user.DisplayName, user.EnrollmentCode)
	}
	return err
}

func makeOwner(v *pageView) error {
	_, err := v.client.AddOwner(v.r.Context(), schemas.OwnerCreate{UserID: v.id(), Reason: v.field("reason")})
	return err
}

func loadGroups(v *pageView) (any, error) { return browse(v, "group") }

func createGroup(v *pageView) error {
	group, err := v.client.CreateGroup(v.r.Context(), schemas.GroupCreate{Name: v.field("name")}, idempotent(v))
	v.next = home + "groups/" + group.ID.String()
	return err
}

type groupPage struct {
	Group   entry
	Members schemas.MembershipList
}

func loadGroup(v *pageView) (_ any, err error) {
	var p groupPage
	if p.Group, err = subjectOfPage(v, schemas.EntryGroup); err != nil {
		return nil, err
	}
	if p.Members, err = v.client.ListGroupMembers(v.r.Context(), v.id(), given(v, "cursor")...); err != nil {
		return nil, err
	}
	var people []schemas.ID
	for _, member := range p.Members.Items {
		people = append(people, member.UserID)
	}
	return p, lookUp(v, people...)
}

func addMember(v *pageView) error {
	person, err := pick(v, "user_id", "user")
	if err != nil {
		return err
	}
	expiry, err := timeIn(v, "expires_at")
	if err == nil {
		_, err = v.client.AddGroupMember(v.r.Context(), v.id(), schemas.MembershipCreate{UserID: person.ID, ExpiresAt: expiry})
	}
	return err
}

func removeMember(v *pageView) error {
	return v.client.RemoveGroupMember(v.r.Context(), v.id(), idOf(v.field("id")))
}

func deleteGroup(v *pageView) error {
	v.next = home + "groups"
	return v.client.DeleteGroup(v.r.Context(), v.id())
}
