package workers

import (
	"strings"

	"example.com/assent/store/notices"
)

// slackMessage is the body for one of Slack's incoming webhooks.
type slackMessage struct {
	Text   string       `json:"text"` // for notifications
	Blocks []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitzero"`
}

// slackEscapes are the three characters with which Slack marks mentions and links.
var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slackMessageOf puts names into plain_text, which Slack does not format. Only the link is mrkdwn.
func slackMessageOf(pending []notices.Pending) slackMessage {
	m := slackMessage{Text: headline(pending)}
	for _, p := range pending {
		d := p.Notice.Data
		m.Blocks = append(m.Blocks,
			slackBlock{"section", slackText{Type: "plain_text", Text: slackEscapes.Replace(summary(d) + "."), Emoji: new(false)}},
			slackBlock{"section", slackText{Type: "mrkdwn", Text: "<" + slackEscapes.Replace(d.URL) + "|Open it in Assent>. " + deadline(d)}})
	}
	return m
}
