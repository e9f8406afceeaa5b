package decisionapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/authz"
	"example.com/assent/store/directory"
)

// writeEntities makes all writes and deletions of a batch, or none.
func writeEntities(_ context.Context, r *api.Request, in schemas.EntityBatch) (none api.Nothing, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	var findings schemas.Findings
	var writes []directory.EntityWrite
	seen, details := map[schemas.EntityUID]bool{}, r.Authz.Details()
	add := func(pointer string, uid schemas.EntityUID, body string, audited *[]string) {
		if seen[uid] {
			findings.Add(pointer, schemas.FindingInvalid, "the batch names this entity twice")
		}
		seen[uid], writes = true, append(writes, directory.EntityWrite{Type: uid.Type, ID: uid.ID, Body: body})
		*audited = append(*audited, authz.SiteEntity(types.EntityType(uid.Type), uid.ID))
	}
	for i, entity := range in.Write {
		pointer, uid, body := fmt.Sprintf("/write/%d", i), cedarUID(entity.UID), bodyOf(entity)
		if err := r.Dir.Rules.Entities().CheckStorable(uid); err != nil {
			findings.Add(pointer+"/uid", schemas.FindingInvalid, err.Error())
		} else if limit := r.Settings.Entities.MaxBytes; len(body) > limit {
			findings.Add(pointer, schemas.FindingTooLong, fmt.Sprintf("an entity may have %d bytes", limit))
		} else if err := r.Dir.Rules.Entities().CheckStored(uid, body); err != nil {
			findings.Add(pointer, schemas.FindingInvalid, err.Error())
		}
		add(pointer+"/uid", entity.UID, body, &details.EntitiesWritten)
	}
	for i, uid := range in.Delete {
		// A stored entity can always be deleted. Any other must be of a valid type, or a typo would look like
		// a successful revocation.
		pointer := fmt.Sprintf("/delete/%d", i)
		if err := r.Dir.Rules.Entities().CheckStorable(cedarUID(uid)); err != nil && r.Dir.Entities.Body(cedarUID(uid)) == "" {
			findings.Add(pointer, schemas.FindingInvalid, err.Error())
		}
		add(pointer, uid, "", &details.EntitiesDeleted)
	}
	if err := findings.Err(); err != nil {
		return none, err
	}
	directory.WriteEntities(r.Change, writes)
	return none, nil
}

func cedarUID(uid schemas.EntityUID) types.EntityUID {
	return types.NewEntityUID(types.EntityType(uid.Type), types.String(uid.ID))
}

// bodyOf returns an entity as it is stored, in the form of entities.json.
func bodyOf(entity schemas.SiteEntity) string {
	if entity.Attrs == nil {
		entity.Attrs = jsontext.Value(`{}`)
	}
	return string(store.JSON(struct {
		Attrs   jsontext.Value      `json:"attrs"`
		Parents []schemas.EntityUID `json:"parents"`
		Tags    jsontext.Value      `json:"tags,omitzero"`
	}{entity.Attrs, entity.Parents, entity.Tags}))
}

func listEntities(_ context.Context, r *api.Request) (none schemas.Page[schemas.SiteEntity], err error) {
	params := r.Filters("type", "id")
	t, only := types.EntityType(params.Text("type")), params.Text("id")
	if t == "" {
		params.Invalid("type", "is required")
	}
	if err := cmp.Or(r.AuthorizeAtInstance(), params.Err()); err != nil {
		return none, err
	}
	return api.List[string, string, schemas.SiteEntity]{
		Fetch: func(span store.Span[string]) ([]string, error) {
			if only != "" {
				return among([]string{only})(span)
			}
			return r.Dir.Entities.IDs(t, span), nil
		},
		Key: func(id string) string { return id },
		Show: func(id string) (schemas.SiteEntity, bool) {
			entity := schemas.SiteEntity{UID: schemas.EntityUID{Type: string(t), ID: id}}
			err := json.Unmarshal([]byte(r.Dir.Entities.Body(cedarUID(entity.UID))), &entity)
			return entity, err == nil
		},
	}.Page(r)
}

// entitiesOf lists the entities of a site's own type: those of the policy folder, and those that are stored.
func entitiesOf(r *api.Request, t types.EntityType) candidates {
	listed := r.Dir.Rules.Entities().IDs(t)
	if !r.Dir.Rules.Entities().Stores(t) {
		return among(listed)
	}
	return func(span store.Span[string]) ([]string, error) {
		ids := slices.Concat(api.After(listed, span, cmp.Compare[string]), r.Dir.Entities.IDs(t, span))
		slices.Sort(ids)
		return among(slices.Compact(ids))(span)
	}
}
