package server

import (
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func createUser(c *call, in schemas.UserCreate) (none schemas.User, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	id, err := c.CreateUser(in)
	if err != nil {
		return none, err
	}
	c.concerns(kindUser, id)
	return c.withEnrollmentCode(id)
}

func createEnrollmentCode(c *call, in schemas.EnrollmentCodeCreate) (none schemas.User, err error) {
	if err := c.authorizeOn(schemas.PrincipalUser, c.id()); err != nil {
		return none, err
	}
	if in.Reason != "" {
		if err := c.because(in.Reason); err != nil {
			return none, err
		}
	}
	c.Details().Op = "enrollment_code"
	return c.withEnrollmentCode(c.id())
}

func (c *call) withEnrollmentCode(id schemas.ID) (schemas.User, error) {
	user, err := store.ReadPrincipal[schemas.User](c.Tx, id)
	user.EnrollmentCode = c.IssueEnrollmentCode(id)
	return user, err
}

func listUsers(c *call) (none schemas.UserList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	params := c.filters("handle", "external_id")
	filter := store.PrincipalFilter{Kind: schemas.PrincipalUser, Handle: params.text("handle"), ExternalID: params.text("external_id")}
	if err := params.Err(); err != nil {
		return none, err
	}
	return listPrincipals(c, filter, func(user schemas.User) schemas.ID { return user.ID })
}

// listPrincipals lists those principals on whom the caller may do the operation's action.
func listPrincipals[T store.Object](c *call, filter store.PrincipalFilter, id func(T) schemas.ID) (schemas.Page[T], error) {
	c.Filters()
	return listing[schemas.ID, T, T]{
		fetch: func(span store.Span[schemas.ID]) ([]T, error) { return store.ListPrincipals[T](c.Tx, filter, span) },
		key:   id,
		show:  func(principal T) (T, bool) { return principal, c.allows(world.Question{About: id(principal)}) },
	}.page(c)
}

// setStatus makes the handler that disables or enables a principal of one kind.
func setStatus[T store.Object](kind schemas.PrincipalKind, status schemas.PrincipalStatus) func(*call, schemas.ReasonBody) (T, error) {
	return func(c *call, in schemas.ReasonBody) (T, error) {
		return changePrincipal[T](c, kind, c.id(), in.Reason, func() error { return c.SetStatus(c.id(), status) })
	}
}

func setUserLabels(c *call, in schemas.LabelsUpdate) (schemas.User, error) {
	c.Details().Labels = in.Labels
	return changePrincipal[schemas.User](c, schemas.PrincipalUser, c.id(), in.Reason, func() error {
		if err := c.ifUserMatches(); err != nil {
			return err
		}
		return c.SetLabels(c.id(), in.Labels)
	})
}

func setExternalID(c *call, in schemas.ExternalIDUpdate) (schemas.User, error) {
	return changePrincipal[schemas.User](c, schemas.PrincipalUser, c.id(), in.Reason, func() error {
		if err := c.ifUserMatches(); err != nil {
			return err
		}
		c.Details().Op, c.Details().ExternalID = "set", in.ExternalID
		return c.SetExternalID(c.id(), in.ExternalID)
	})
}

func clearExternalID(c *call) (nothing, error) {
	if err := c.authorizeOn(schemas.PrincipalUser, c.id()); err != nil {
		return nothing{}, err
	}
	if err := c.ifUserMatches(); err != nil {
		return nothing{}, err
	}
	c.Details().Op = "clear"
	return nothing{}, c.SetExternalID(c.id(), "")
}

// ifUserMatches holds If-Match against the person in the path.
func (c *call) ifUserMatches() error {
	current, err := store.ReadPrincipal[schemas.User](c.Tx, c.id())
	if err != nil {
		return err
	}
	return c.ifMatch(current)
}

func revokeOwner(c *call, in schemas.ReasonBody) (schemas.User, error) {
	user := idOrNowhere(c.gin.Param("user_id"))
	return changePrincipal[schemas.User](c, schemas.PrincipalUser, user, in.Reason, func() error { return c.SetOwner(user, false) })
}

// changePrincipal makes a change for which a reason is given, and answers with the principal.
func changePrincipal[T store.Object](c *call, kind schemas.PrincipalKind, id schemas.ID, reason string, change func() error) (none T, err error) {
	if err := c.authorizeOn(kind, id); err != nil {
		return none, err
	}
	if err := c.because(reason); err != nil {
		return none, err
	}
	if err := change(); err != nil {
		return none, err
	}
	return store.ReadPrincipal[T](c.Tx, id)
}

func addOwner(c *call, in schemas.OwnerCreate) (none schemas.Owner, err error) {
	c.concerns(kindUser, in.UserID)
	if err := c.authorize(world.Question{About: in.UserID}); err != nil {
		return none, err
	}
	if err := c.mustBe(schemas.PrincipalUser, "/user_id", in.UserID); err != nil {
		return none, err
	}
	if err := c.because(in.Reason); err != nil {
		return none, err
	}
	if !c.Principal(in.UserID).OwnerSince.IsZero() {
		c.status = http.StatusOK
	}
	err = c.SetOwner(in.UserID, true)
	return c.owner(in.UserID), err
}

func listOwners(c *call) (none schemas.OwnerList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	return amongIDs(c.Owners(), func(id schemas.ID) (schemas.Owner, bool) {
		return c.owner(id), c.allows(world.Question{About: id})
	}).page(c)
}

func (c *call) owner(id schemas.ID) schemas.Owner {
	user := c.Principal(id)
	return schemas.Owner{UserID: id, User: user.PrincipalRef, CreatedAt: user.OwnerSince}
}

// mustBe refuses a member of the body that does not name a principal of that kind.
func (c *call) mustBe(kind schemas.PrincipalKind, pointer string, id schemas.ID) error {
	if !c.Is(id, kind) {
		return schemas.Invalid(pointer, schemas.FindingInvalid, "must be the ID of an existing "+string(kind))
	}
	return nil
}
