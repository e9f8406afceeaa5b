package server

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// A search tries candidates with the very question that an evaluation asks, so the two cannot disagree.

func searchSubjects(c *call, in schemas.SearchRequest) (none schemas.EntityResults, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	candidates, err := c.subjectCandidates(in)
	if err != nil {
		return none, err
	}
	page, err := search(c, in, candidates, func(q *schemas.EvaluationRequest, id string) schemas.Entity {
		q.Subject.ID = id
		return schemas.Entity{Type: in.Subject.Type, ID: id}
	})
	return schemas.EntityResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

func searchResources(c *call, in schemas.SearchRequest) (none schemas.EntityResults, err error) {
	subject := c.subjectOf(in.Subject)
	if err := c.authorizeInquiry(subject); err != nil {
		return none, err
	}
	candidates, err := c.resourceCandidates(in, subject)
	if err != nil {
		return none, err
	}
	page, err := search(c, in, candidates, func(q *schemas.EvaluationRequest, id string) schemas.Entity {
		q.Resource.ID = id
		return schemas.Entity{Type: in.Resource.Type, ID: id}
	})
	return schemas.EntityResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

func searchActions(c *call, in schemas.SearchRequest) (none schemas.ActionResults, err error) {
	if err := c.authorizeInquiry(c.subjectOf(in.Subject)); err != nil {
		return none, err
	}
	in.Action = schemas.Action{}
	page, err := search(c, in, among(c.Rules.Actions()), func(q *schemas.EvaluationRequest, name string) schemas.Action {
		q.Action = schemas.Action{Name: name}
		return q.Action
	})
	return schemas.ActionResults{Results: page.Items, Page: schemas.NextPage{NextToken: page.NextCursor}}, err
}

// candidates lists IDs or names in their order as text.
type candidates func(store.Span[string]) ([]string, error)

func among(sorted []string) candidates {
	return func(span store.Span[string]) ([]string, error) { return after(sorted, span, cmp.Compare[string]), nil }
}

func texts(ids []schemas.ID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = id.String()
	}
	return texts
}

// search returns a page of the candidates that are allowed once fill has put them into the question.
func search[T any](c *call, in schemas.SearchRequest, all candidates, fill func(*schemas.EvaluationRequest, string) T) (schemas.Page[T], error) {
	question := schemas.EvaluationRequest{Subject: in.Subject, Action: in.Action, Resource: in.Resource, Context: in.Context}
	list, failure := json.Marshal(question)
	page, err := listing[string, string, T]{
		fetch: all,
		key:   func(id string) string { return id },
		show: func(id string) (T, bool) {
			result := fill(&question, id)
			q, err := c.inquire(&question, c.subjectOf(question.Subject))
			// An action that this question cannot be put for is one that it does not allow.
			if _, unfit := errors.AsType[*schemas.Problem](err); !unfit || in.Action.Name != "" {
				failure = cmp.Or(failure, err)
			}
			return result, err == nil && c.answer(q, false).Allowed
		},
	}.stretch(c.op.ID+string(list), in.Page.Token, min(cmp.Or(in.Page.Limit, maxLimit), maxLimit))
	return page, cmp.Or(err, failure)
}

func (c *call) subjectCandidates(in schemas.SearchRequest) (candidates, error) {
	if site, _ := c.Rules.SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type); site != "" {
		return among(c.Rules.EntityIDs(site)), nil
	}
	q, err := c.locate(in.Action.Name, in.Resource.Type, idOrNowhere(in.Resource.ID))
	if !engine.IsBuiltin(in.Action.Name) || in.Resource.Type == kindInstance {
		return among(texts(c.Everyone())), err
	}
	principals := []schemas.ID{q.Agent}
	if q.Thread != nil {
		principals = append(principals, q.Thread.OperatorID)
	}
	for _, place := range c.Below(q.Place) {
		principals = append(principals, c.Audience(place)...)
	}
	return among(texts(schemas.SortIDs(principals))), err
}

func (c *call) resourceCandidates(in schemas.SearchRequest, subject schemas.ID) (candidates, error) {
	if _, site := c.Rules.SiteTypes(in.Action.Name, in.Subject.Type, in.Resource.Type); site != "" {
		return among(c.Rules.EntityIDs(site)), nil
	}
	reach := c.Reach(subject)
	// A site may permit an action of its own without any grant.
	reach.Everywhere = reach.Everywhere || !engine.IsBuiltin(in.Action.Name)
	switch kind := in.Resource.Type; {
	case !c.Rules.Has(in.Action.Name), !appliesTo(in.Action.Name, kind):
		return among(nil), nil
	case kind == kindInstance:
		return among([]string{kindInstance}), nil
	case kind == kindSpace:
		return among(texts(reach.Spaces())), nil
	case kind == kindChannel:
		return among(texts(reach.Channels())), nil
	}
	operated, err := c.ChannelsWithThreadsOf(subject)
	kind, within := store.Locator(in.Resource.Type), append(reach.Channels(), operated...)
	return func(span store.Span[string]) ([]string, error) {
		last, _ := schemas.ParseID(span.After) // the zero ID on the first page
		ids, err := c.IDsIn(kind, within, subject, store.Span[schemas.ID]{After: last, Limit: span.Limit})
		if err != nil {
			return nil, err
		}
		return texts(ids), c.survey(kind, ids...)
	}, err
}
