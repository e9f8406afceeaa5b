package sweep_test

import (
	. "example.com/assent/internal/apitest"
	"example.com/assent/schemas"
)

func (s *stage) notifierScenarios() map[string]func() request {
	body := schemas.NotifierCreate{Kind: schemas.NotifierWebhook, URL: s.outside.URL + "/" + password}
	added := func() request { return by(s.owner, Must(s.owner.CreateNotifier(ctx, s.forum(), body)).ID) }
	return map[string]func() request{
		"createNotifier":       func() request { return by(s.owner, s.forum()).with(body) },
		"listNotifiers":        func() request { return by(s.owner) },
		"rotateNotifierSecret": func() request { return added().with(struct{}{}) },
		"deleteNotifier":       added,
	}
}
