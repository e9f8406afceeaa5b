package directoryapi

import (
	"cmp"
	"context"
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

func createGroup(ctx context.Context, r *api.Request, in schemas.GroupCreate) (none schemas.Group, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	group := directory.CreateGroup(r.Change, in.Name)
	r.AuditAs(api.KindGroup, group.ID)
	return group, r.Tx.Flush(ctx) // so that in a batch a taken name is this change's fault
}

func listGroups(ctx context.Context, r *api.Request) (none schemas.GroupList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	return api.List[schemas.ID, schemas.Group, schemas.Group]{
		Fetch: func(span store.Span[schemas.ID]) ([]schemas.Group, error) {
			return directory.ListGroups(ctx, r.Tx, span)
		},
		Key: func(group schemas.Group) schemas.ID { return group.ID },
		Show: func(group schemas.Group) (schemas.Group, bool) {
			return group, r.Allows(directory.Question{About: group.ID})
		},
	}.Page(r)
}

func deleteGroup(ctx context.Context, r *api.Request) (api.Nothing, error) {
	if err := authorizeOnGroup(r); err != nil {
		return api.Nothing{}, err
	}
	return api.Nothing{}, directory.DeleteGroup(ctx, r.Change, r.ID())
}

func addGroupMember(ctx context.Context, r *api.Request, in schemas.MembershipCreate) (none schemas.Membership, err error) {
	if err := authorizeOnGroup(r); err != nil {
		return none, err
	}
	if err := cmp.Or(mustBe(r, schemas.PrincipalUser, "/user_id", in.UserID), r.CheckExpiry(in.ExpiresAt)); err != nil {
		return none, err
	}
	*r.Authz.Details() = schemas.AuditDetails{GroupID: r.ID(), UserID: in.UserID, ExpiresAt: in.ExpiresAt}
	membership, added, err := directory.PutMember(ctx, r.Change, r.ID(), in)
	if !added {
		r.Status = http.StatusOK
	}
	return membership, err
}

func listGroupMembers(ctx context.Context, r *api.Request) (none schemas.MembershipList, err error) {
	if err := authorizeOnGroup(r); err != nil {
		return none, err
	}
	return api.Rows(ctx, r, directory.ListMembers, r.ID(), func(m schemas.Membership) schemas.ID { return m.UserID }).Page(r)
}

func removeGroupMember(ctx context.Context, r *api.Request) (api.Nothing, error) {
	if err := authorizeOnGroup(r); err != nil {
		return api.Nothing{}, err
	}
	user := api.IDOrNowhere(r.Gin.Param("user_id"))
	if !r.Dir.Is(user, schemas.PrincipalUser) {
		return api.Nothing{}, api.NotFound()
	}
	*r.Authz.Details() = schemas.AuditDetails{GroupID: r.ID(), UserID: user}
	return api.Nothing{}, directory.ChangeMembers(ctx, r.Change, r.ID(), nil, []schemas.ID{user})
}

func authorizeOnGroup(r *api.Request) error {
	r.AuditAs(api.KindGroup, r.ID())
	return r.AuthorizeIf(r.Dir.Group(r.ID()) != nil, directory.Question{About: r.ID()})
}
