package console

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/assent/engine/tools/explain"
	"example.com/assent/schemas"
)

type whyPage struct {
	Resources   []entry
	Explanation *explain.Explanation
}

func loadWhy(v *pageView) (any, error) {
	tree, err := v.tree("")
	if err != nil {
		return nil, err
	}
	p := whyPage{Resources: []entry{{Kind: "instance", Name: "The instance"}}}
	for _, space := range tree.Items {
		p.Resources = append(p.Resources, entry{Kind: "space", ID: space.ID, Name: space.Name})
		for _, channel := range space.Channels {
			p.Resources = append(p.Resources, entry{Kind: "channel", ID: channel.ID, Name: space.Name + " / " + channel.Name})
		}
	}
	// A link may ask about any other resource, such as a component.
	subject, resource := parseEntry(v.Param("subject")), parseEntry(v.Param("resource"))
	if resource.Kind != "" && !slices.ContainsFunc(p.Resources, func(e entry) bool { return e.Value() == resource.Value() }) {
		resource.Name = resource.Kind + " " + shortID(resource.ID)
		p.Resources = append(p.Resources, resource)
	}
	if v.Param("action") == "" {
		return p, nil
	}
	answer, err := v.client.ExplainPolicy(v.ctx, schemas.EvaluationRequest{
		Subject:  schemas.Entity{Type: subject.Kind, ID: subject.ID.String()},
		Action:   schemas.Action{Name: v.Param("action")},
		Resource: schemas.Entity{Type: resource.Kind, ID: resource.ID.String()},
	})
	if err == nil && json.Unmarshal(answer, &p.Explanation) != nil {
		err = errors.New("the explanation cannot be read") // the cause would quote facts
	}
	return p, err
}

// Actions returns the actions that a field suggests. A site's own can be typed.
func (v *pageView) Actions() []string {
	names := []string{"agent.invoke"}
	for _, op := range schemas.Operations() {
		names = append(names, op.Action)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Principal returns the directory's entry for an ID, or one without a kind.
func (v *pageView) Principal(id schemas.ID) (entry, error) {
	directory, err := v.Directory()
	if i := slices.IndexFunc(directory, func(e entry) bool { return e.ID == id }); i >= 0 {
		return directory[i], err
	}
	return entry{}, err
}
