package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

var postsPerPage = client.Query("limit", "50")

type threadPage struct {
	place
	Thread schemas.Thread
	Posts  []item
	// Earlier is the address of the messages before these, if there are any.
	Earlier string
	// Run is the newest run, if there is one.
	Run *schemas.Run
	May verdicts
}

func loadThread(v *pageView) (_ any, err error) {
	if err := v.follow(v.id().String()); err != nil {
		return nil, err
	}
	var p threadPage
	if p.Thread, err = v.client.GetThread(v.ctx, v.id()); err != nil {
		return nil, err
	}
	if p.place, err = v.place(p.Thread.ChannelID); err != nil {
		return nil, err
	}
	history, err := v.client.GetThreadHistory(v.ctx, v.id(), postsPerPage, client.Query("cursor", v.Param("cursor")))
	if err != nil {
		return nil, err
	}
	messages := history.Items
	slices.Reverse(messages)
	// A page has the calls from its first message to that of the next page.
	filter := []client.Option{postsPerPage, client.Query("thread_id", v.id().String())}
	if history.NextCursor != "" {
		since := messages[0].CreatedAt.String()
		filter = append(filter, client.Query("since", since))
		p.Earlier = v.r.URL.Path + "?" + url.Values{"cursor": {history.NextCursor}, "until": {since}}.Encode()
	}
	if until := v.Param("until"); until != "" {
		filter = append(filter, client.Query("until", until))
	}
	calls, err := v.client.ListCalls(v.ctx, filter...)
	if err != nil {
		return nil, err
	}
	if p.Posts, err = v.callItems(calls.Items); err != nil {
		return nil, err
	}
	for _, message := range messages {
		v.names.learn(message.Author.ID, message.Author.DisplayName)
	}
	runs := map[schemas.ID]schemas.Run{}
	for _, run := range history.Runs {
		runs[run.ID], p.Run = run, cmp.Or(p.Run, &run)
	}
	questions := append(clicks(messages), question{"message.create", "thread", v.id()}, question{"agent.invoke", "thread", v.id()})
	if p.Run != nil {
		questions = append(questions, question{"run.cancel", "run", p.Run.ID})
	}
	if p.May, err = v.ask(questions...); err != nil {
		return nil, err
	}
	for _, message := range messages {
		shown := post{Message: message}
		if len(message.Components) > 0 {
			shown, err = v.newCard(message, runs[message.Components[0].RunID], p.May)
		} else {
			shown.Text, err = v.withNames(message.ContentMD)
		}
		if err != nil {
			return nil, err
		}
		p.Posts = append(p.Posts, item{ID: shown.ID, Post: &shown})
	}
	slices.SortFunc(p.Posts, byAge)
	return p, nil
}

func mention(id string) string { return "<@" + id + ">" }

// withNames writes a text's mentions as people read them.
func (v *pageView) withNames(text string) (string, error) {
	var pairs []string
	for _, id := range schemas.Mentions(text) {
		name, err := v.Name(id)
		if err != nil {
			return "", err
		}
		pairs = append(pairs, mention(id.String()), "@"+name)
	}
	return strings.NewReplacer(pairs...).Replace(text), nil
}

func say(v *pageView) error {
	text := v.field("content_md")
	if agent := v.field("to"); agent != "" && strings.TrimSpace(text) != "" {
		text = mention(agent) + " " + text
	}
	v.next = v.r.URL.Path + "#say"
	_, err := v.client.CreateMessage(v.ctx, v.id(), schemas.MessageCreate{ClientMsgID: idOf(v.field("client_id")), ContentMD: text})
	return err
}

func cancelRun(v *pageView) error {
	_, err := v.client.CancelRun(v.ctx, idOf(v.field("run")))
	return err
}
