package console

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/explain"
	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

type whyPage struct {
	Form form
	// Who, Action and What are the question, once it is complete.
	Who         entry
	Action      string
	What        thing
	Explanation *explain.Explanation
	// Refusal is the reason for someone who may not see the rules. It is empty if that is unknown too.
	Refusal string
}

// whyLink returns the address that explains an action of subject, or without one, of whoever follows it.
func whyLink(subject, action, kind string, id schemas.ID) string {
	query := url.Values{"action": {action}, "resource": {kind + ":" + id.String()}}
	if subject != "" {
		query.Set("subject", subject)
	}
	return home + "why?" + query.Encode()
}

// Link returns the address of the question, for anyone.
func (p whyPage) Link() string { return whyLink(p.Who.Value(), p.Action, p.What.Kind, p.What.ID) }

// Question returns what follows the subject in the question's sentence.
func (p whyPage) Question() fact {
	words, what := phrase(p.Action, p.What)
	return fact{words, []thing{what}}
}

// Supposed says what the answer assumes, where the real operation has facts that the question lacks.
func (p whyPage) Supposed() string {
	switch kind := p.What.Kind; {
	case p.Action == "interaction.create" && kind != "component" && kind != "message":
		return "This is for an Allow button that is reserved for nobody. Most are reserved for whoever started the run, so paste a card's link to ask about that card."
	case p.Action == "call.answer" && kind != "call":
		return "This is for allowing any call once. Paste a call's link to ask about that call."
	case strings.HasPrefix(p.Action, "grant.") && p.Action != "grant.read" && kind != "grant":
		return "This is for the least grant there is: a short one of read, to another person. The Access page previews a particular one."
	}
	return ""
}

func loadWhy(v *pageView) (any, error) {
	p := whyPage{Action: strings.TrimSpace(v.Param("action"))}
	err := readQuestion(v, &p)
	if p.Form = filterForm(v, err); err != nil || p.Action == "" {
		return p, nil //nolint:nilerr // the form shows it
	}
	if v.Menu.WhyNot("policy.explain") != "" && p.Who.ID == v.Me.ID {
		asked := question{p.Action, p.What.Kind, p.What.ID}
		denied, err := v.ask(asked)
		if denied[asked] != engine.ReasonUnknownAction { // the decision API takes no calls
			p.Refusal = denied.WhyNot(p.Action)
		}
		return p, err
	}
	answer, err := v.client.ExplainPolicy(v.r.Context(), schemas.EvaluationRequest{
		Subject:  schemas.Entity{Type: string(p.Who.Kind), ID: p.Who.ID.String()},
		Action:   schemas.Action{Name: p.Action},
		Resource: schemas.Entity{Type: p.What.Kind, ID: p.What.ID.String()},
	}, client.Query("as_operation", "true"))
	if err == nil && json.Unmarshal(answer, &p.Explanation) != nil {
		err = errors.New("the explanation cannot be read") // the cause would quote facts
	}
	return p, err
}

// pageOfItem matches the address of a card or a call.
var pageOfItem = regexp.MustCompile(`/(cards|calls)/([-0-9a-f]{36})`)

// readQuestion takes the viewer and the instance for what is left out.
func readQuestion(v *pageView, p *whyPage) (err error) {
	if p.Who, err = pickIfGiven(v, "subject", "user,agent,app"); err != nil {
		return err
	}
	if p.Who.ID.IsZero() {
		p.Who = v.names[v.Me.ID]
	}
	text := strings.TrimSpace(v.Param("resource"))
	if m := pageOfItem.FindStringSubmatch(text); m != nil {
		text = map[string]string{"cards": "message", "calls": "call"}[m[1]] + ":" + m[2]
	}
	if m := linked.FindStringSubmatch(text); m != nil {
		err = lookUp(v, idOf(m[2]))
		if p.What = thingOf(v, m[1], idOf(m[2])); m[1] == "message" && p.Action == "interaction.create" {
			p.What.Text = nouns["card"]
		}
		return err
	}
	e, err := pickIfGiven(v, "resource", "space,channel,user,group,agent,app")
	p.What = thingOf(v, cmp.Or(string(e.Kind), "instance"), e.ID)
	return err
}

// suggestedActions returns the actions that a field suggests. A site's own can be typed.
func suggestedActions() []string {
	names := []string{"agent.invoke", "call_token.create_autonomous"}
	for _, op := range schemas.Operations() {
		names = append(names, op.Action)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
