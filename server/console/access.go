package console

import (
	"maps"
	"net/url"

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
	if p.place, err = loadPlace(v, v.id()); err != nil {
		return nil, err
	}
	if p.Access, err = v.client.ListChannelAccess(v.r.Context(), v.id(), client.Query("cursor", v.Param("cursor"))); err != nil {
		return nil, err
	}
	for _, target := range []client.Option{
		client.Query("target_id", p.Channel.ID.String()), client.Query("target_id", p.Space.ID.String()), client.Query("on_instance", "true"),
	} {
		grants, err := client.Collect(v.r.Context(), v.client.ListGrants, target)
		if err != nil {
			return nil, err
		}
		p.Grants = append(p.Grants, grants...)
	}
	grantees, err := client.Collect(v.r.Context(), v.client.SearchDirectory, client.Query("granted_at", v.id().String()))
	for _, grantee := range grantees {
		v.names[grantee.ID] = entry{grantee}
	}
	return p, err
}

// proposal is a grant with what it would change.
type proposal struct {
	Grant schemas.GrantCreate
	schemas.GrantPreview
	// Fields are the form that was previewed, so that exactly that is granted.
	Fields url.Values
}

// Denial says why the grant would be refused, if it would.
func (p proposal) Denial() denial {
	if p.DenialReason == "" {
		return denial{}
	}
	return denial{because(p.DenialReason), whyLink("", "grant.create", string(p.Grant.Target.Kind), p.Grant.Target.ID)}
}

func grantInForm(v *pageView) (in schemas.GrantCreate, err error) {
	subject, err := pick(v, "subject", "user,group,agent,app")
	if err != nil {
		return in, err
	}
	in = schemas.GrantCreate{
		Subject: schemas.Subject{Kind: schemas.SubjectKind(subject.Kind), ID: subject.ID},
		Target:  schemas.Target{Kind: schemas.TargetChannel, ID: v.id()},
		Level:   schemas.Level(v.field("level")), Reason: v.field("reason"),
	}
	if space := idOf(v.field("space")); !space.IsZero() {
		in.Target = schemas.Target{Kind: schemas.TargetSpace, ID: space}
	}
	for _, capability := range v.r.PostForm["capabilities"] {
		in.Capabilities = append(in.Capabilities, schemas.Capability(capability))
	}
	in.ExpiresAt, err = timeIn(v, "expires_at")
	return in, err
}

func previewGrant(v *pageView) error {
	in, err := grantInForm(v)
	if err != nil {
		return err
	}
	preview, err := v.client.PreviewGrant(v.r.Context(), in)
	if err != nil {
		return err
	}
	fields := maps.Clone(v.Carried())
	fields.Del("do")
	fields.Set("subject", v.names[in.Subject.ID].Value())
	v.Result = proposal{in, preview, fields}
	return nil
}

func grant(v *pageView) error {
	in, err := grantInForm(v)
	if err == nil {
		_, err = v.client.CreateGrant(v.r.Context(), in, idempotent(v))
	}
	return err
}

// revoke ends the grant whose ID is the form's key. That may be the one which opened this page to the viewer.
func revoke(v *pageView) error {
	if _, err := v.client.RevokeGrant(v.r.Context(), idOf(v.field("form")), schemas.ReasonBody{Reason: v.field("reason")}); err != nil {
		return err
	}
	denied, err := v.ask(question{"access.explain", "channel", v.id()})
	if len(denied) > 0 {
		v.next = home + "channels?revoked=own"
	}
	return err
}
