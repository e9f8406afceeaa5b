package server

import (
	"net/http"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

func createGroup(c *call, in schemas.GroupCreate) (none schemas.Group, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	group, err := c.CreateGroup(in.Name)
	c.concerns(kindGroup, group.ID)
	return group, err
}

func listGroups(c *call) (none schemas.GroupList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	return listing[schemas.ID, schemas.Group, schemas.Group]{
		fetch: c.Groups,
		key:   func(group schemas.Group) schemas.ID { return group.ID },
		show: func(group schemas.Group) (schemas.Group, bool) {
			return group, c.allows(world.Question{About: group.ID})
		},
	}.page(c)
}

func deleteGroup(c *call) (nothing, error) {
	if err := c.authorizeOnGroup(); err != nil {
		return nothing{}, err
	}
	return nothing{}, c.DeleteGroup(c.id())
}

func addGroupMember(c *call, in schemas.MembershipCreate) (none schemas.Membership, err error) {
	if err := c.authorizeOnGroup(); err != nil {
		return none, err
	}
	if err := c.mustBe(schemas.PrincipalUser, "/user_id", in.UserID); err != nil {
		return none, err
	}
	if err := c.inFuture(in.ExpiresAt); err != nil {
		return none, err
	}
	*c.Details() = schemas.AuditDetails{GroupID: c.id(), UserID: in.UserID, ExpiresAt: in.ExpiresAt}
	membership, added, err := c.PutMember(c.id(), in)
	if !added {
		c.status = http.StatusOK
	}
	return membership, err
}

func listGroupMembers(c *call) (none schemas.MembershipList, err error) {
	if err := c.authorizeOnGroup(); err != nil {
		return none, err
	}
	return listing[schemas.ID, schemas.Membership, schemas.Membership]{
		fetch: func(span store.Span[schemas.ID]) ([]schemas.Membership, error) { return c.Members(c.id(), span) },
		key:   func(m schemas.Membership) schemas.ID { return m.UserID },
		show:  asIs[schemas.Membership],
	}.page(c)
}

func removeGroupMember(c *call) (nothing, error) {
	if err := c.authorizeOnGroup(); err != nil {
		return nothing{}, err
	}
	user := idOrNowhere(c.gin.Param("user_id"))
	if !c.Is(user, schemas.PrincipalUser) {
		return nothing{}, notFound()
	}
	*c.Details() = schemas.AuditDetails{GroupID: c.id(), UserID: user}
	return nothing{}, c.RemoveMember(c.id(), user)
}

func (c *call) authorizeOnGroup() error {
	c.concerns(kindGroup, c.id())
	return c.authorizeIf(c.Group(c.id()) != nil, world.Question{About: c.id()})
}
