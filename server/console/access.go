package console

import (
	"maps"
	"net/url"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type accessPage struct {
	place
	Access schemas.AccessList
	Grants []schemas.Grant
}

func loadAccess(v *pageView) (_ any, err error) {
	var p accessPage
	if p.place, err = v.place(v.id()); err != nil {
		return nil, err
	}
	if p.Access, err = v.client.ListChannelAccess(v.ctx, v.id(), client.Query("cursor", v.Param("cursor"))); err != nil {
		return nil, err
	}
	for _, target := range []schemas.ID{p.Channel.ID, p.Space.ID} {
		grants, err := collect(client.All(v.ctx, v.client.ListGrants, wholePages, client.Query("target_id", target.String())))
		if err != nil {
			return nil, err
		}
		p.Grants = append(p.Grants, grants...)
	}
	return p, nil
}

// proposal is a grant with what it would change.
type proposal struct {
	Grant schemas.GrantCreate
	schemas.GrantPreview
}

func (v *pageView) grantInForm() (schemas.GrantCreate, error) {
	subject := parseEntry(v.field("subject"))
	in := schemas.GrantCreate{
		Subject: schemas.Subject{Kind: schemas.SubjectKind(subject.Kind), ID: subject.ID},
		Target:  schemas.Target{Kind: schemas.TargetChannel, ID: v.id()},
		Level:   schemas.Level(v.field("level")), Reason: v.field("reason"),
	}
	for _, capability := range v.r.PostForm["capabilities"] {
		in.Capabilities = append(in.Capabilities, schemas.Capability(capability))
	}
	if subject.ID.IsZero() {
		return in, schemas.Invalid("/subject", schemas.FindingRequired, "must be chosen")
	}
	if text := v.field("expires_at"); text != "" {
		expiry, err := time.Parse("2006-01-02T15:04", text)
		if err != nil || !expiry.After(time.Time{}) { // the zero time would mean never
			return in, schemas.Invalid("/expires_at", schemas.FindingInvalid, "must be a date and a time")
		}
		in.ExpiresAt = schemas.At(expiry)
	}
	return in, nil
}

func previewGrant(v *pageView) error {
	in, err := v.grantInForm()
	if err != nil {
		return err
	}
	preview, err := v.client.PreviewGrant(v.ctx, in)
	if err == nil {
		v.Result = proposal{in, preview}
	}
	return err
}

// Previewed returns the form that was previewed, so that exactly that is granted.
func (v *pageView) Previewed() url.Values {
	fields := maps.Clone(v.Carried())
	fields.Del("do")
	return fields
}

func grant(v *pageView) error {
	in, err := v.grantInForm()
	if err == nil {
		_, err = v.client.CreateGrant(v.ctx, in, client.IdempotencyKey(v.field("client_id")))
	}
	return err
}

// revoke ends the grant whose ID is the form's key.
func revoke(v *pageView) error {
	_, err := v.client.RevokeGrant(v.ctx, idOf(v.field("form")), schemas.ReasonBody{Reason: v.field("reason")})
	return err
}
