package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// places holds the handlers that spaces and channels have in common. T is the object that they answer with.
type places[T any] struct {
	kind   schemas.TargetKind
	object func(*world.World, schemas.ID) T
}

var (
	spaces   = places[schemas.Space]{schemas.TargetSpace, func(w *world.World, id schemas.ID) schemas.Space { return *w.Space(id) }}
	channels = places[schemas.Channel]{schemas.TargetChannel, (*world.World).ChannelObject}
)

// authorize decides the operation at the place that the path names.
func (p places[T]) authorize(c *call) (schemas.ID, error) {
	c.concerns(string(p.kind), c.id())
	place := c.PlaceOf(schemas.Target{Kind: p.kind, ID: c.id()})
	return place, c.authorizeIf(place != world.Nowhere, world.Question{Place: place})
}

func (p places[T]) get(c *call) (none T, err error) {
	place, err := p.authorize(c)
	if err != nil {
		return none, err
	}
	return p.object(c.World, place), nil
}

// list shows those candidates on which the caller may do action.
func (p places[T]) list(c *call, action string, candidates []schemas.ID) (schemas.Page[T], error) {
	c.Filters()
	return amongIDs(candidates, func(id schemas.ID) (T, bool) {
		return p.object(c.World, id), c.allows(world.Question{Action: action, Place: id})
	}).page(c)
}

// change administers a place that is not archived, and answers with it.
func (p places[T]) change(c *call, apply func(place schemas.ID) error) (none T, err error) {
	place, err := p.authorize(c)
	if err != nil {
		return none, err
	}
	if err := c.unarchived(place); err != nil {
		return none, err
	}
	if err := c.ifMatch(p.object(c.World, place)); err != nil {
		return none, err
	}
	err = apply(place)
	return p.object(c.World, place), err
}

func (p places[T]) rename(c *call, name *string) (T, error) {
	return p.change(c, func(place schemas.ID) error {
		if name == nil {
			return nil
		}
		return c.Rename(place, *name)
	})
}

func (p places[T]) setLabels(c *call, in schemas.LabelsUpdate) (T, error) {
	return p.change(c, func(place schemas.ID) error {
		if err := c.because(in.Reason); err != nil {
			return err
		}
		c.Details().Labels = in.Labels
		return c.SetLabels(place, in.Labels)
	})
}

func (p places[T]) setOperator(c *call, in schemas.OperatorUpdate) (T, error) {
	return p.change(c, func(place schemas.ID) error {
		if in.Mode == schemas.OperatorFixed {
			if err := c.mustBe(schemas.PrincipalAgent, "/agent_id", in.AgentID); err != nil {
				return err
			}
		}
		if err := c.because(in.Reason); err != nil {
			return err
		}
		c.Details().Mode, c.Details().AgentID = string(in.Mode), in.AgentID
		if in.ReassignThreads {
			c.Details().Op = "reassign_threads"
		}
		return c.SetOperator(place, in)
	})
}

func (p places[T]) archive(c *call, in schemas.ReasonBody) (none T, err error) {
	place, err := p.authorize(c)
	if err != nil {
		return none, err
	}
	if err := c.because(in.Reason); err != nil {
		return none, err
	}
	err = c.Archive(place)
	return p.object(c.World, place), err
}

func (c *call) unarchived(place schemas.ID) error {
	if !c.Archived(place) {
		return nil
	}
	problem := schemas.NewProblem(schemas.CodeConflict, "an archived place cannot be changed")
	problem.Reason = "archived"
	return problem
}

func createSpace(c *call, in schemas.SpaceCreate) (none schemas.Space, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	id, err := c.CreateSpace(in.Name)
	if err != nil {
		return none, err
	}
	c.concerns(kindSpace, id)
	return *c.Space(id), nil
}

func listSpaces(c *call) (schemas.SpaceList, error) {
	return spaces.list(c, "space.read", c.Reach(c.caller.ID).Spaces())
}

func updateSpace(c *call, in schemas.SpaceUpdate) (schemas.Space, error) {
	return spaces.rename(c, in.Name)
}
