package api

import (
	"context"

	"example.com/assent/schemas"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// Locate gathers what a question about an action on a resource of any kind rests on.
func (r *Request) Locate(ctx context.Context, action, kind string, id schemas.ID) (directory.Question, error) {
	switch kind {
	case KindInstance:
		return directory.Question{}, nil
	case KindSpace, KindChannel:
		return directory.Question{Place: r.Dir.PlaceOf(schemas.Target{Kind: schemas.TargetKind(kind), ID: id})}, nil
	case KindUser, KindAgent, KindApp, KindGroup:
		return directory.Question{About: id}, nil
	case KindToken:
		if credential := r.Dir.Credential(id); credential != nil {
			return directory.Question{About: credential.PrincipalID}, nil
		}
	case KindGrant:
		if grant, err := directory.FindGrant(ctx, r.Tx, id); grant != nil || err != nil {
			return directory.GrantQuestion(grant), err
		}
	}
	in := threads.Kind(kind)
	if !in.Valid() {
		return directory.Question{Place: directory.Nowhere}, nil
	}
	if r.prefetched[in][id] == nil {
		if err := r.Prefetch(ctx, in, id); err != nil {
			return directory.Question{}, err
		}
	}
	return r.prefetched[in][id].Question(r.Caller, action), nil
}

// Prefetch reads the things of one kind that the next questions are about, in place of those before.
func (r *Request) Prefetch(ctx context.Context, in threads.Kind, ids ...schemas.ID) error {
	resources, err := threads.FindMany(ctx, r.Tx, in, ids)
	if r.prefetched == nil {
		r.prefetched = map[threads.Kind]map[schemas.ID]*threads.Resource{}
	}
	r.prefetched[in] = resources
	return err
}
