package console

import (
	"cmp"
	"slices"
	"strings"

	"example.com/assent/schemas"
)

// thing is a resource of any kind as a sentence names it.
type thing struct {
	Kind       string
	ID         schemas.ID
	Text, Link string
}

var (
	nouns = map[string]string{
		"instance": "the instance", "card": "a card", "component": "a card", "interaction": "an answer",
		"user": "a person", "principal": "someone", "agent": "an agent", "app": "an app", "approver": "a person", "subject": "someone", "target": "a place",
	}
	pathsOfThings = map[string]string{"card": "cards/", "call": "calls/", "thread": "threads/"}
)

func nounFor(kind string) string { return cmp.Or(nouns[kind], "a "+strings.ReplaceAll(kind, "_", " ")) }

// thingOf names a resource by what has been looked up.
func thingOf(v *pageView, kind string, id schemas.ID) thing {
	t := thing{Kind: kind, ID: id, Text: nounFor(kind)}
	switch e := v.names[id]; {
	case id.IsZero():
	case e.Handle != "":
		t.Text, t.Link = e.Label(), e.Link()
	case e.Kind != "":
		t.Text, t.Link = e.Path(), e.Link()
	case pathsOfThings[kind] != "":
		t.Link = home + pathsOfThings[kind] + id.String()
	}
	return t
}

// phrases has the words for each action, as they stand before the name of its resource.
var phrases = map[string]string{
	"access.explain":               "list who has access to",
	"access.preview":               "preview a grant on",
	"access.view_as":               "list the access of",
	"agent.heartbeat":              "report the tools of",
	"agent.invoke":                 "trigger the agent in",
	"audit.read":                   "read the audit log",
	"audit.verify":                 "verify the audit log",
	"auth.login":                   "sign in",
	"auth.logout":                  "sign out",
	"auth.step_up":                 "confirm their session",
	"call.create":                  "make",
	"call_token.create":            "connect an agent with",
	"call_token.create_autonomous": "let an agent call on its own with",
	"changes.apply":                "send a batch of changes",
	"channel.behavior.read":        "read the settings of",
	"channel.behavior.update":      "change the settings of",
	"channel.operator.set":         "choose the agent of",
	"channel.project.bind":         "change the project of",
	"channel.read_only.set":        "change the read-only state of",
	"grant.create":                 "make",
	"grant.expire":                 "end",
	"group.member.add":             "add a membership of",
	"group.member.expire":          "end a membership of",
	"group.member.remove":          "remove a membership of",
	"instance.bootstrap":           "create the first owner,",
	"interaction.create":           "answer",
	"labels.set":                   "set the labels of",
	"message.create":               "post in",
	"notifier.create":              "add a notifier to",
	"notifier.delete":              "remove a notifier from",
	"owner.add":                    "give an owner's rights to",
	"owner.recover":                "issue a recovery code for",
	"owner.remove":                 "take an owner's rights from",
	"policy.apply":                 "apply new rules",
	"policy.explain":               "explain a decision",
	"run.call_token.create":        "create a call token for",
	"secret_key.rotate":            "rotate the secret key",
	"signing_key.rotate":           "rotate the signing key",
	"space.operator.set":           "choose the agent of",
	"thread.create":                "start a thread in",
	"user.create":                  "invite",
	"user.external_id.set":         "change the company identity of",
	"user.profile.set":             "change the name or address of",
	"user.update":                  "issue an enrollment link for",
}

// verbs has the past tense of the last parts of actions that say enough by themselves, such as "create".
var verbs = map[string]string{
	"answer": "answered", "archive": "archived", "cancel": "cancelled", "create": "created", "delete": "deleted", "disable": "disabled",
	"enable": "enabled", "read": "read", "revoke": "revoked", "update": "updated", "withdraw": "withdrew",
}

var irregular = map[string]string{
	"apply": "applied", "begin": "began", "choose": "chose", "do": "did", "give": "gave", "let": "let", "make": "made", "send": "sent", "set": "set",
	"take": "took", "verify": "verified",
}

// inside names what an action is about, where its resource is only the place or the holder of that.
var inside = map[string]string{
	"call": "a call in", "call_token": "a token for", "channel.create": "a channel in", "grant": "a grant on",
	"interaction": "a card in", "run": "a run in", "token": "a token of",
}

// complete are the first parts of actions whose words need no resource after them.
var complete = []string{"audit", "auth", "changes", "policy", "secret_key", "signing_key"}

// phrase returns an action as it follows "to", and what is left of its resource to say. A site's own
// actions are given by their name.
func phrase(action string, resource thing) (string, thing) {
	noun, _, _ := strings.Cut(action, ".")
	words := phrases[action]
	if verb := action[strings.LastIndex(action, ".")+1:]; words == "" && verbs[verb] != "" {
		words = verb
	}
	switch {
	case words == "":
		return "do " + action + " on", resource
	case slices.Contains(complete, noun):
		return words, thing{}
	case resource.Kind == "instance" && noun != "grant":
		return words, thing{Text: nounFor(noun)}
	case slices.Contains([]string{"instance", "space", "channel", "thread", "principal"}, resource.Kind) && action != resource.Kind+".create":
		words += " " + cmp.Or(inside[action], inside[noun])
	}
	return strings.TrimSpace(words), resource
}

// past puts a phrase into the past.
func past(phrase string) string {
	verb, rest, _ := strings.Cut(phrase, " ")
	return strings.TrimSpace(cmp.Or(verbs[verb], irregular[verb], strings.TrimSuffix(verb, "e")+"ed") + " " + rest)
}
