package server

import (
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/store"
)

func createInteraction(c *call, in schemas.InteractionCreate) (*schemas.Interaction, error) {
	if in.Values == nil {
		in.Values = jsontext.Value(`{}`)
	}
	scene, earlier, err := c.LockForClick(c.id(), in.ClientInteractionID)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		earlier.Response = nil
		return earlier, c.replay(scene, store.InComponent, earlier.ComponentID == c.id() && schemas.SameValues(earlier.Values, in.Values))
	}
	if err := c.authorizeIn(scene, store.InComponent, c.op.Action); err != nil {
		return nil, err
	}
	card, component := scene.Message, scene.Component
	if seen := in.SeenMessageVersion; seen != nil && *seen != card.Version {
		return nil, versionConflict(card)
	}
	if err := component.CheckValues(in.Values); err != nil {
		return nil, err
	}
	interaction, err := c.Click(scene, in, store.RequestOf(scene.Question(c.caller, c.op.Action)))
	*c.Details() = schemas.AuditDetails{
		InteractionID: interaction.ID, MessageID: card.ID, RunID: interaction.RunID, ComponentType: component.Type,
		RequiredCapability: component.RequiredCapability, RestrictedTo: component.RestrictedTo, Choice: component.Choice(),
	}
	return &interaction, err
}

func getInteraction(c *call) (*schemas.Interaction, error) {
	scene, err := c.find(store.InInteraction)
	if err != nil {
		return nil, err
	}
	scene.Interaction.Values = nil
	return scene.Interaction, nil
}

func respondToInteraction(c *call, in schemas.InteractionRespond) (*schemas.Interaction, error) {
	scene, err := c.lock(store.InInteraction)
	if err != nil {
		return nil, err
	}
	if in.Response != nil && in.Response.Text != "" {
		if err := schemas.CheckContent("/response/text", in.Response.Text, c.Settings().Message.MaxContentBytes); err != nil {
			return nil, err
		}
	}
	interaction := scene.Interaction
	interaction.Values = nil
	c.KeepAlive(c.caller.ID, []schemas.ID{interaction.RunID})
	return interaction, c.Respond(interaction, in)
}

func updateComponent(c *call, in schemas.ComponentUpdate) (*schemas.Component, error) {
	scene, err := c.lock(store.InComponent)
	if err != nil {
		return nil, err
	}
	component := scene.Component
	if err := c.ifMatch(component); err != nil {
		return nil, err
	}
	if in.Definition != nil {
		if in.Definition, err = schemas.CheckDefinition(component.Type, in.Definition, "/definition", c.cardLimits()); err != nil {
			return nil, err
		}
	}
	c.KeepAlive(c.caller.ID, []schemas.ID{component.RunID})
	return component, c.UpdateComponent(scene, in.State, in.Definition)
}

// listApprovals shows the cards on which the caller may operate a component.
func listApprovals(c *call) (none schemas.ApprovalList, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	reach := c.Reach(c.caller.ID)
	return listing[schemas.ID, *store.Scene, schemas.Approval]{
		fetch: func(span store.Span[schemas.ID]) ([]*store.Scene, error) { return c.OpenCards(reach, span) },
		key:   func(scene *store.Scene) schemas.ID { return scene.Message.ID },
		show: func(scene *store.Scene) (schemas.Approval, bool) {
			approval := schemas.Approval{Message: *scene.Message, ChannelID: scene.Thread.ChannelID}
			for _, component := range scene.Message.Components {
				if c.Allows(scene.WithComponent(component.ID).Question(c.caller, "interaction.create")) {
					approval.ComponentIDs = append(approval.ComponentIDs, component.ID)
				}
			}
			return approval, approval.ComponentIDs != nil && c.Allows(scene.Question(c.caller, "message.read"))
		},
	}.page(c)
}
