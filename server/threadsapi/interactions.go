package threadsapi

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/threads"
)

func createInteraction(ctx context.Context, r *api.Request, in schemas.InteractionCreate) (*schemas.Interaction, error) {
	if in.Values == nil {
		in.Values = jsontext.Value(`{}`)
	}
	res, earlier, err := threads.LockForClick(ctx, r.Tx, r.Dir, r.ID(), in.ClientInteractionID)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		earlier.Response = nil
		return earlier, replay(r, res, threads.KindComponent, earlier.ComponentID == r.ID() && schemas.SameValues(earlier.Values, in.Values))
	}
	if err := authorizeIn(r, res, threads.KindComponent, r.Op.Action); err != nil {
		return nil, err
	}
	if err := checkClick(res, in); err != nil {
		return nil, auditIfApproval(r, res, err)
	}
	details, request := r.Authz.Details(), threads.RequestOf(res.Question(r.Caller, r.Op.Action))
	*details = res.AuditDetails()
	request.CardDigest = details.CardDigest
	interaction, err := threads.Click(r.Tx, r.Dir, res, in, request)
	if err != nil {
		return nil, auditIfApproval(r, res, err)
	}
	details.InteractionID, details.RunID = interaction.ID, interaction.RunID
	return &interaction, nil
}

// checkClick refuses a click that may be meant for something else than the card shows now.
func checkClick(res *threads.Resource, in schemas.InteractionCreate) error {
	seen := in.SeenMessageVersion
	if seen != nil && *seen != res.Message.Version {
		return api.VersionConflict(res.Message)
	}
	if seen == nil && res.IsApproval() && res.Card.Revised {
		problem := api.VersionConflict(res.Message)
		problem.Reason, problem.Detail = "card_changed", "the card has changed: read it again, and send its version as seen_message_version"
		return problem
	}
	return res.Component.CheckValues(in.Values)
}

// auditIfApproval has a refusal audited if it is about an approval card.
func auditIfApproval(r *api.Request, res *threads.Resource, err error) error {
	if err == nil || !res.IsApproval() {
		return err
	}
	return r.AuditRefusal(err, res.AuditDetails())
}

func getInteraction(ctx context.Context, r *api.Request) (*schemas.Interaction, error) {
	res, err := find(ctx, r, threads.KindInteraction)
	if err != nil {
		return nil, err
	}
	res.Interaction.Values = nil
	return res.Interaction, nil
}

func respondToInteraction(ctx context.Context, r *api.Request, in schemas.InteractionRespond) (*schemas.Interaction, error) {
	res, err := lock(ctx, r, threads.KindInteraction)
	if err != nil {
		return nil, err
	}
	if in.Response != nil && in.Response.Text != "" {
		if err := schemas.CheckContent("/response/text", in.Response.Text, r.Settings.Message.MaxContentBytes); err != nil {
			return nil, err
		}
	}
	interaction := res.Interaction
	interaction.Values = nil
	threads.KeepAlive(r.Tx, r.Caller.ID, []schemas.ID{interaction.RunID})
	return interaction, threads.Respond(r.Tx, interaction, in)
}

func updateComponent(ctx context.Context, r *api.Request, in schemas.ComponentUpdate) (*schemas.Component, error) {
	res, err := lock(ctx, r, threads.KindComponent)
	if err != nil {
		return nil, err
	}
	component := res.Component
	if err := r.IfMatch(component); err != nil {
		return nil, err
	}
	if in.Definition != nil {
		if in.Definition, err = schemas.CheckDefinition(component.Type, in.Definition, "/definition", cardLimits(r)); err != nil {
			return nil, err
		}
	}
	threads.KeepAlive(r.Tx, r.Caller.ID, []schemas.ID{component.RunID})
	return component, auditIfApproval(r, res, threads.UpdateComponent(r.Tx, res, in.State, in.Definition))
}

// listApprovals shows the cards on which the caller may operate a component.
func listApprovals(ctx context.Context, r *api.Request) (none schemas.ApprovalList, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	filter := threads.CardsFor(r.Dir, r.Caller)
	return api.List[schemas.ID, *threads.Resource, schemas.Approval]{
		Fetch: func(span store.Span[schemas.ID]) ([]*threads.Resource, error) {
			return threads.OpenCards(ctx, r.Tx, filter, span)
		},
		Key: func(res *threads.Resource) schemas.ID { return res.Message.ID },
		Show: func(res *threads.Resource) (schemas.Approval, bool) {
			approval := schemas.Approval{Message: *res.Message, ChannelID: res.Thread.ChannelID}
			for _, component := range res.Message.Components {
				if r.Dir.Allows(res.WithComponent(component.ID).Question(r.Caller.InConsole(), "interaction.create")) {
					approval.ComponentIDs = append(approval.ComponentIDs, component.ID)
				}
			}
			return approval, approval.ComponentIDs != nil && r.Dir.Allows(res.Question(r.Caller, "message.read"))
		},
	}.Page(r)
}
