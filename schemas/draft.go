package schemas

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MessageDraft is a [MessageCreate] as it arrived. What its components hold that their schema refuses
// waits here for [CheckMessage], so that one bad member hides nothing else that is wrong with the card.
type MessageDraft struct {
	MessageCreate
	invalid map[int]componentFindings // by index
}

// componentFindings is what the schema found in one component.
type componentFindings struct {
	findings Findings
	// noObject means that there are no members to check.
	noObject bool
}

// Lossless reports whether the MessageCreate holds all that was sent.
func (d *MessageDraft) Lossless() bool { return len(d.invalid) == 0 }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (d *MessageDraft) UnmarshalJSON(data []byte) error {
	sent := struct {
		*MessageCreate
		Components []jsontext.Value `json:"components"`
	}{MessageCreate: &d.MessageCreate}
	if err := json.Unmarshal(data, &sent); err != nil {
		return err
	}
	d.Components, d.invalid = make([]ComponentCreate, len(sent.Components)), map[int]componentFindings{}
	for i, raw := range sent.Components {
		tree, err := parse(raw)
		if err != nil {
			return err
		}
		pointer := item("/components", i)
		findings := requests.check(named("ComponentCreate"), tree, pointer)
		for j, finding := range findings {
			if finding.Code != FindingUnknownMember {
				findings[j].Code = onCard(fault{finding.Code, finding.Detail}).code
			}
		}
		if findings.unmarshal(raw, &d.Components[i], pointer); len(findings) > 0 {
			d.invalid[i] = componentFindings{findings, raw.Kind() != jsontext.KindBeginObject}
		}
	}
	return nil
}
