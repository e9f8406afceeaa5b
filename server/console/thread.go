package console

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

const maxPosts = 50

var postsPerPage = client.Query("limit", strconv.Itoa(maxPosts))

type threadPage struct {
	place
	Thread schemas.Thread
	Posts  []item
	// Earlier is the address of the messages before these, if there are any, and Kept are those of
	// their cards and calls that must be shown all the same.
	Earlier string
	Kept    []item
	// Run is the newest run, if there is one.
	Run *schemas.Run
	May verdicts
}

func loadThread(v *pageView) (_ any, err error) {
	if err := v.follow(v.id().String()); err != nil {
		return nil, err
	}
	var p threadPage
	if p.Thread, err = v.client.GetThread(v.r.Context(), v.id()); err != nil {
		return nil, err
	}
	if p.place, err = loadPlace(v, p.Thread.ChannelID); err != nil {
		return nil, err
	}
	history, err := v.client.GetThreadHistory(v.r.Context(), v.id(), postsPerPage, client.Query("cursor", v.Param("cursor")))
	if err != nil {
		return nil, err
	}
	questions := []question{{"message.create", "thread", v.id()}, {"agent.invoke", "thread", v.id()}}
	if len(history.Runs) > 0 {
		p.Run = &history.Runs[0]
		questions = append(questions, question{"run.cancel", "run", p.Run.ID})
	}
	if p.May, err = v.ask(questions...); err != nil {
		return nil, err
	}
	err = loadPosts(v, &p, history)
	return p, err
}

// loadPosts puts a page's messages, cards and calls in the order of their time.
func loadPosts(v *pageView, p *threadPage, history schemas.ThreadHistory) error {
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
	var ids, mentioned []schemas.ID
	for call, err := range client.All(v.r.Context(), v.client.ListCalls, filter...) { // large calls take several pages
		if err != nil {
			return err
		}
		if ids = append(ids, call.ID); len(ids) == maxPosts {
			break
		}
	}
	for _, message := range messages {
		mentioned = append(mentioned, schemas.Mentions(message.ContentMD)...)
		if v.names.learn(message.Author.ID, message.Author.DisplayName); message.Kind == schemas.MessageCard {
			ids = append(ids, message.ID)
		}
	}
	if err := lookUp(v, mentioned...); err != nil {
		return err
	}
	items, err := loadItems(v, distinct(slices.Concat(ids, shownIDs(v))))
	if err != nil {
		return err
	}
	p.Posts = slices.Clone(items[:len(ids)])
	p.Kept = slices.DeleteFunc(items[len(ids):], func(it item) bool { return it.thread() != v.id() })
	for _, message := range messages {
		if message.Kind == schemas.MessageCard {
			continue
		}
		if message.ContentMD, err = v.WithNames(message.ContentMD); err != nil {
			return err
		}
		p.Posts = append(p.Posts, item{ID: message.ID, Message: &message})
	}
	slices.SortFunc(p.Posts, func(a, b item) int { return a.ID.Compare(b.ID) }) // an ID begins with its time
	return nil
}

func mention(id string) string { return "<@" + id + ">" }

// WithNames writes a text's mentions as people read them.
func (v *pageView) WithNames(text string) (string, error) {
	if err := lookUp(v, schemas.Mentions(text)...); err != nil {
		return "", err
	}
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
	text, agent := v.field("content_md"), v.field("to")
	if agent != "" && strings.TrimSpace(text) != "" {
		text = mention(agent) + " " + text
	}
	v.next += "#say"
	_, err := v.client.CreateMessage(v.r.Context(), v.id(), schemas.MessageCreate{ClientMsgID: idOf(v.field("client_id")), ContentMD: text, NoTrigger: agent == ""})
	return err
}

func cancelRun(v *pageView) error {
	_, err := v.client.CancelRun(v.r.Context(), idOf(v.field("run")))
	return err
}
