package server

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/engine"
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
	if err := checkClick(scene, in); err != nil {
		return nil, c.auditIfApproval(scene, err)
	}
	interaction, err := c.Click(scene, in, store.RequestOf(scene.Question(c.caller, c.op.Action)))
	if err != nil {
		return nil, c.auditIfApproval(scene, err)
	}
	details := c.Details()
	*details = scene.AuditDetails()
	details.InteractionID, details.RunID = interaction.ID, interaction.RunID
	return &interaction, nil
}

// checkClick refuses a click that may be meant for something else than the card shows now.
func checkClick(scene *store.Scene, in schemas.InteractionCreate) error {
	seen := in.SeenMessageVersion
	if seen != nil && *seen != scene.Message.Version {
		return versionConflict(scene.Message)
	}
	if seen == nil && scene.IsApproval() && scene.Card.Revised {
		err := versionConflict(scene.Message)
		if problem, ok := errors.AsType[*schemas.Problem](err); ok {
			problem.Reason, problem.Detail = "card_changed", "the card has changed: read it again, and send its version as seen_message_version"
		}
		return err
	}
	return scene.Component.CheckValues(in.Values)
}

// auditIfApproval has a refusal that no rule made audited like a denial, if it concerns an approval
// card. The caller's answer stays the same.
func (c *call) auditIfApproval(scene *store.Scene, err error) error {
	problem, refused := errors.AsType[*schemas.Problem](err)
	if !refused || !scene.IsApproval() {
		return err
	}
	denial := c.Deny(scene.Question(c.caller, c.op.Action), engine.Decision{Reason: cmp.Or(problem.Reason, string(problem.Code))})
	denial.Entry.Details = scene.AuditDetails()
	return errors.Join(problem, denial)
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
	return component, c.auditIfApproval(scene, c.UpdateComponent(scene, in.State, in.Definition))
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
