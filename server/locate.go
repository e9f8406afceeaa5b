package server

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

// locate gathers what a question about an action on a resource of any kind rests on.
func (c *call) locate(action, kind string, id schemas.ID) (world.Question, error) {
	switch kind {
	case kindInstance:
		return world.Question{}, nil
	case kindSpace, kindChannel:
		return world.Question{Place: c.PlaceOf(schemas.Target{Kind: schemas.TargetKind(kind), ID: id})}, nil
	case kindUser, kindAgent, kindApp, kindGroup:
		return world.Question{About: id}, nil
	case kindToken:
		if credential := c.Credential(id); credential != nil {
			return world.Question{About: credential.PrincipalID}, nil
		}
	case kindGrant:
		if grant, err := c.Grant(id); grant != nil || err != nil {
			return grantQuestion(grant), err
		}
	}
	in := store.Locator(kind)
	if !in.Valid() {
		return world.Question{Place: world.Nowhere}, nil
	}
	if c.surveyed[in][id] == nil {
		if err := c.survey(in, id); err != nil {
			return world.Question{}, err
		}
	}
	return c.surveyed[in][id].Question(c.caller, action), nil
}

// survey reads the things of one kind that the next questions are about, in place of those before.
func (c *call) survey(in store.Locator, ids ...schemas.ID) error {
	scenes, err := c.Survey(in, ids)
	if c.surveyed == nil {
		c.surveyed = map[store.Locator]map[schemas.ID]*store.Scene{}
	}
	c.surveyed[in] = scenes
	return err
}
