package directoryapi

import (
	"cmp"
	"context"
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

func createUser(ctx context.Context, r *api.Request, in schemas.UserCreate) (none schemas.User, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	id := directory.CreateUser(r.Change, in)
	r.AuditAs(api.KindUser, id)
	return withEnrollmentCode(ctx, r, id)
}

func updateUser(ctx context.Context, r *api.Request, in schemas.UserUpdate) (none schemas.User, err error) {
	if err := r.AuthorizeOn(schemas.PrincipalUser, r.ID()); err != nil {
		return none, err
	}
	user, err := directory.ReadPrincipal[schemas.User](ctx, r.Tx, r.ID())
	if err != nil {
		return none, err
	}
	if err := r.IfMatch(user); err != nil {
		return none, err
	}
	patch(&user.DisplayName, in.DisplayName)
	patch(&user.Email, in.Email)
	directory.SetProfile(r.Change, user.ID, user.DisplayName, user.Email)
	return directory.ReadPrincipal[schemas.User](ctx, r.Tx, user.ID)
}

func createEnrollmentCode(ctx context.Context, r *api.Request, in schemas.EnrollmentCodeCreate) (none schemas.User, err error) {
	if err := r.AuthorizeOn(schemas.PrincipalUser, r.ID()); err != nil {
		return none, err
	}
	if in.Reason != "" {
		if err := r.CheckReason(in.Reason); err != nil {
			return none, err
		}
	}
	r.Authz.Details().Op = "enrollment_code"
	return withEnrollmentCode(ctx, r, r.ID())
}

func withEnrollmentCode(ctx context.Context, r *api.Request, id schemas.ID) (schemas.User, error) {
	user, err := directory.ReadPrincipal[schemas.User](ctx, r.Tx, id)
	user.EnrollmentCode = signin.IssueEnrollmentCode(r.Tx, id)
	return user, err
}

func listUsers(ctx context.Context, r *api.Request) (none schemas.UserList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	params := r.Filters("handle", "external_id")
	filter := directory.PrincipalFilter{Kind: schemas.PrincipalUser, Handle: params.Text("handle"), ExternalID: params.Text("external_id")}
	if err := params.Err(); err != nil {
		return none, err
	}
	return listPrincipals(ctx, r, filter, func(user schemas.User) schemas.ID { return user.ID })
}

// listPrincipals lists those principals on whom the caller may do the operation's action.
func listPrincipals[T directory.PrincipalObject](
	ctx context.Context, r *api.Request, filter directory.PrincipalFilter, id func(T) schemas.ID,
) (schemas.Page[T], error) {
	list := api.Rows(ctx, r, directory.ListPrincipals[T], filter, id)
	return list.PageAllowed(r, func(principal T) directory.Question { return directory.Question{About: id(principal)} })
}

// setStatus makes the handler that disables or enables a principal of one kind.
func setStatus[T directory.PrincipalObject](kind schemas.PrincipalKind, status schemas.PrincipalStatus) api.Handler {
	return api.WithBody(func(ctx context.Context, r *api.Request, in schemas.ReasonBody) (T, error) {
		return changePrincipal[T](ctx, r, kind, r.ID(), in.Reason, func() error {
			directory.SetStatus(r.Change, r.ID(), status)
			return nil
		})
	})
}

func setUserLabels(ctx context.Context, r *api.Request, in schemas.LabelsUpdate) (schemas.User, error) {
	r.Authz.Details().Labels = in.Labels
	return changePrincipal[schemas.User](ctx, r, schemas.PrincipalUser, r.ID(), in.Reason, func() error {
		if err := ifUserMatches(ctx, r); err != nil {
			return err
		}
		directory.SetLabels(r.Change, r.ID(), in.Labels)
		return nil
	})
}

func setExternalID(ctx context.Context, r *api.Request, in schemas.ExternalIDUpdate) (schemas.User, error) {
	return changePrincipal[schemas.User](ctx, r, schemas.PrincipalUser, r.ID(), in.Reason, func() error {
		if err := ifUserMatches(ctx, r); err != nil {
			return err
		}
		r.Authz.Details().Op, r.Authz.Details().ExternalID = "set", in.ExternalID
		signin.SetExternalID(r.Change, r.ID(), in.ExternalID)
		if in.ManagedBy.IsZero() {
			return nil
		}
		r.Authz.Details().ManagedBy = in.ManagedBy
		if err := mustBe(r, schemas.PrincipalApp, "/managed_by", in.ManagedBy); err != nil {
			return err
		}
		signin.SetManager(r.Change, r.ID(), in.ManagedBy)
		return nil
	})
}

func clearExternalID(ctx context.Context, r *api.Request) (api.Nothing, error) {
	if err := r.AuthorizeOn(schemas.PrincipalUser, r.ID()); err != nil {
		return api.Nothing{}, err
	}
	if err := ifUserMatches(ctx, r); err != nil {
		return api.Nothing{}, err
	}
	r.Authz.Details().Op = "clear"
	signin.SetExternalID(r.Change, r.ID(), "")
	signin.SetManager(r.Change, r.ID(), schemas.ID{})
	return api.Nothing{}, nil
}

// ifUserMatches compares If-Match with the version of the person in the path.
func ifUserMatches(ctx context.Context, r *api.Request) error {
	current, err := directory.ReadPrincipal[schemas.User](ctx, r.Tx, r.ID())
	if err != nil {
		return err
	}
	return r.IfMatch(current)
}

func revokeOwner(ctx context.Context, r *api.Request, in schemas.ReasonBody) (schemas.User, error) {
	user := api.IDOrNowhere(r.Gin.Param("user_id"))
	return changePrincipal[schemas.User](ctx, r, schemas.PrincipalUser, user, in.Reason, func() error {
		directory.SetOwner(r.Change, user, false)
		return nil
	})
}

// changePrincipal makes a change for which a reason is given, and answers with the principal.
func changePrincipal[T directory.PrincipalObject](
	ctx context.Context, r *api.Request, kind schemas.PrincipalKind, id schemas.ID, reason string, change func() error,
) (none T, err error) {
	if err := r.AuthorizeOn(kind, id); err != nil {
		return none, err
	}
	if err := r.CheckReason(reason); err != nil {
		return none, err
	}
	if err := change(); err != nil {
		return none, err
	}
	return directory.ReadPrincipal[T](ctx, r.Tx, id)
}

func addOwner(ctx context.Context, r *api.Request, in schemas.OwnerCreate) (none schemas.Owner, err error) {
	r.AuditAs(api.KindUser, in.UserID)
	if err := r.Authorize(directory.Question{About: in.UserID}); err != nil {
		return none, err
	}
	if err := cmp.Or(mustBe(r, schemas.PrincipalUser, "/user_id", in.UserID), r.CheckReason(in.Reason)); err != nil {
		return none, err
	}
	if !r.Dir.Principal(in.UserID).OwnerSince.IsZero() {
		r.Status = http.StatusOK
	}
	directory.SetOwner(r.Change, in.UserID, true)
	err = r.Change.Apply(ctx)
	return owner(r, in.UserID), err
}

func listOwners(_ context.Context, r *api.Request) (none schemas.OwnerList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return api.ListOfIDs(r.Dir.Owners(), func(id schemas.ID) (schemas.Owner, bool) {
		return owner(r, id), r.Allows(directory.Question{About: id})
	}).Page(r)
}

func owner(r *api.Request, id schemas.ID) schemas.Owner {
	user := r.Dir.Principal(id)
	return schemas.Owner{UserID: id, User: user.PrincipalRef, CreatedAt: user.OwnerSince}
}

// mustBe refuses a member of the body that does not name a principal of that kind.
func mustBe(r *api.Request, kind schemas.PrincipalKind, pointer string, id schemas.ID) error {
	if !r.Dir.Is(id, kind) {
		return schemas.Invalid(pointer, schemas.FindingInvalid, "must be the ID of an existing "+string(kind))
	}
	return nil
}
