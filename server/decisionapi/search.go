package decisionapi

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
	"example.com/assent/store/threads"
)

// A search tries candidates with the very question that an evaluation asks, so the two cannot disagree.

func searchSubjects(ctx context.Context, r *api.Request, in schemas.SearchRequest) (none schemas.EntityResults, err error) {
	if err := r.AuthorizeAtInstance(); err != nil {
		return none, err
	}
	resolve(r, &in.Action, in.Subject, in.Resource)
	candidates, err := subjectCandidates(ctx, r, in)
	if err != nil {
		return none, err
	}
	page, err := search(ctx, r, in, candidates, func(q *schemas.EvaluationRequest, id string) schemas.Entity {
		q.Subject.ID = id
		return schemas.Entity{Type: in.Subject.Type, ID: id}
	})
	return schemas.EntityResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

func searchResources(ctx context.Context, r *api.Request, in schemas.SearchRequest) (none schemas.EntityResults, err error) {
	subject := resolve(r, &in.Action, in.Subject, in.Resource)
	if err := r.Authorize(directory.Question{About: subject}); err != nil {
		return none, err
	}
	candidates, err := resourceCandidates(ctx, r, in, subject)
	if err != nil {
		return none, err
	}
	page, err := search(ctx, r, in, candidates, func(q *schemas.EvaluationRequest, id string) schemas.Entity {
		q.Resource.ID = id
		return schemas.Entity{Type: in.Resource.Type, ID: id}
	})
	return schemas.EntityResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

func searchActions(ctx context.Context, r *api.Request, in schemas.SearchRequest) (none schemas.ActionResults, err error) {
	in.Action = schemas.Action{}
	if err := r.Authorize(directory.Question{About: resolve(r, &in.Action, in.Subject, in.Resource)}); err != nil {
		return none, err
	}
	actions := r.Dir.Rules.Actions().For(namesOf(in.Action, in.Subject, in.Resource))
	if !r.Allows(directory.Question{}) {
		// The caller may only ask about themselves. So drop the actions that read the subject as one of the site's own types.
		actions = slices.DeleteFunc(actions, func(name string) bool {
			return resolve(r, &schemas.Action{Name: name}, in.Subject, in.Resource).IsZero()
		})
	}
	page, err := search(ctx, r, in, among(actions), func(q *schemas.EvaluationRequest, name string) schemas.Action {
		q.Action = schemas.Action{Name: name}
		return q.Action
	})
	return schemas.ActionResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

// candidates lists IDs or names in their order as text.
type candidates func(store.Span[string]) ([]string, error)

func among(sorted []string) candidates {
	return func(span store.Span[string]) ([]string, error) {
		return api.After(sorted, span, cmp.Compare[string]), nil
	}
}

func texts(ids []schemas.ID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return texts
}

// search returns a page of the candidates that are allowed once fill has put them into the question.
func search[T any](
	ctx context.Context, r *api.Request, in schemas.SearchRequest, all candidates, fill func(*schemas.EvaluationRequest, string) T,
) (schemas.Page[T], error) {
	question := schemas.EvaluationRequest{Subject: in.Subject, Action: in.Action, Resource: in.Resource, Context: in.Context}
	list, failure := json.Marshal(question)
	scan := boundedScan{r: r, list: r.Op.ID + string(list)}
	token, err := scan.open(in.Page.Token)
	if err != nil {
		return schemas.Page[T]{}, err
	}
	// Of the site's own entities there may be millions, and no grant narrows them down.
	subject, resource := r.Dir.Rules.Actions().SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type)
	if r.Op.ID == "searchSubjects" && subject != "" || r.Op.ID == "searchResources" && resource != "" {
		all = scan.of(all)
	}
	page, err := api.List[string, string, T]{
		Fetch: all,
		Key:   func(id string) string { return id },
		Show: func(id string) (T, bool) {
			result := fill(&question, id)
			subject := resolve(r, &question.Action, question.Subject, question.Resource)
			q, err := inquire(ctx, r, &question, subject)
			// In a search for actions, one that the request does not fit is left out, and is no error.
			if _, unfit := errors.AsType[*schemas.Problem](err); !unfit || in.Action.Name != "" {
				failure = cmp.Or(failure, err)
			}
			return result, err == nil && answer(r, q, false).Allowed
		},
	}.PageAt(r, scan.list, token, min(cmp.Or(in.Page.Limit, api.MaxLimit), api.MaxLimit))
	page.NextCursor = scan.next(page.NextCursor)
	return page, cmp.Or(err, failure)
}

func subjectCandidates(ctx context.Context, r *api.Request, in schemas.SearchRequest) (candidates, error) {
	if site, _ := r.Dir.Rules.Actions().SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type); site != "" {
		return entitiesOf(r, site), nil
	}
	q, err := r.Locate(ctx, in.Action.Name, in.Resource.Type, api.IDOrNowhere(in.Resource.ID))
	if !engine.IsBuiltin(in.Action.Name) || in.Resource.Type == api.KindInstance {
		return among(texts(r.Dir.Everyone())), err
	}
	principals := []schemas.ID{q.Agent}
	if q.Thread != nil {
		principals = append(principals, q.Thread.OperatorID)
	}
	for _, place := range r.Dir.Below(q.Place) {
		principals = append(principals, r.Dir.Audience(place)...)
	}
	return among(texts(schemas.SortIDs(principals))), err
}

func resourceCandidates(ctx context.Context, r *api.Request, in schemas.SearchRequest, subject schemas.ID) (candidates, error) {
	if _, site := r.Dir.Rules.Actions().SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type); site != "" {
		return entitiesOf(r, site), nil
	}
	reach := r.Dir.Reach(subject)
	// A site may permit an action of its own without any grant.
	reach.Everywhere = reach.Everywhere || !engine.IsBuiltin(in.Action.Name)
	switch kind := in.Resource.Type; {
	case !r.Dir.Rules.Actions().Has(in.Action.Name), !appliesTo(in.Action.Name, kind):
		return among(nil), nil
	case kind == api.KindInstance:
		return among([]string{api.KindInstance}), nil
	case kind == api.KindSpace:
		return among(texts(reach.Spaces())), nil
	case kind == api.KindChannel:
		return among(texts(reach.Channels())), nil
	}
	operated, err := threads.ChannelsWithThreadsOf(ctx, r.Tx, subject)
	kind, within := threads.Kind(in.Resource.Type), append(reach.Channels(), operated...)
	return func(span store.Span[string]) ([]string, error) {
		last, _ := schemas.ParseID(span.After) // the zero ID on the first page
		ids, err := threads.IDsIn(ctx, r.Tx, kind, within, subject, store.Span[schemas.ID]{After: last, Limit: span.Limit})
		if err != nil {
			return nil, err
		}
		return texts(ids), r.Prefetch(ctx, kind, ids...)
	}, err
}
