package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// ListPeople prints everyone.
func (s *Session) ListPeople(ctx context.Context) error {
	people, err := client.Collect(ctx, s.api.ListUsers)
	if err != nil {
		return err
	}
	return table(s.Terminal, people, "HANDLE NAME EMAIL STATUS LABELS", func(u schemas.User) []string {
		status := string(u.Status)
		if u.Owner {
			status += ", owner"
		}
		return []string{u.Handle, u.DisplayName, u.Email, status, strings.Join(u.Labels, ", ")}
	})
}

// Invite prints a person's enrollment link, and first adds them if they are new.
func (s *Session) Invite(ctx context.Context, in schemas.UserCreate) error {
	id, err := s.findPerson(ctx, in.Handle)
	if err != nil {
		return err
	}
	var user schemas.User
	if id.IsZero() {
		in.DisplayName = cmp.Or(in.DisplayName, in.Handle)
		user, err = s.api.CreateUser(ctx, in)
	} else {
		user, err = s.inviteAgain(ctx, id, in)
	}
	if err != nil {
		return err
	}
	shown := struct {
		schemas.User
		Link string `json:"enrollment_link"`
	}{user, client.EnrollmentLink(s.url, user.EnrollmentCode)}
	return s.print(shown, func(w io.Writer) {
		if id.IsZero() {
			s.say("Added %s.", user.Handle)
		}
		if user.Status == schemas.StatusDisabled {
			s.say("%s is disabled, and needs `assent people enable %[1]s` first.", user.Handle)
		}
		s.say("Give %s this link. It works once, and replaces any password that they have.", user.Handle)
		fmt.Fprintln(w, shown.Link)
	})
}

func (s *Session) inviteAgain(ctx context.Context, id schemas.ID, in schemas.UserCreate) (schemas.User, error) {
	var update schemas.UserUpdate
	if in.DisplayName != "" {
		update.DisplayName = &in.DisplayName
	}
	if in.Email != "" {
		update.Email = &in.Email
	}
	if update != (schemas.UserUpdate{}) {
		if user, err := s.api.UpdateUser(ctx, id, update); err != nil {
			return user, err
		}
	}
	return s.api.CreateEnrollmentCode(ctx, id, schemas.EnrollmentCodeCreate{})
}

// SetStatus disables or enables a person.
func (s *Session) SetStatus(ctx context.Context, handle string, status schemas.PrincipalStatus, reason string) error {
	id, err := resolve(ctx, handle, "person", s.findPerson)
	if err != nil {
		return err
	}
	set := s.api.EnableUser
	if status == schemas.StatusDisabled {
		set = s.api.DisableUser
	}
	user, err := set(ctx, id, schemas.ReasonBody{Reason: reason})
	if err != nil {
		return err
	}
	return s.print(user, func(w io.Writer) { fmt.Fprintf(w, "%s is %s.\n", user.Handle, user.Status) })
}
