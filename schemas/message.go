package schemas

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// CardLimits are the settings that bound a message and its components.
type CardLimits struct {
	MaxContentBytes  int
	MaxComponents    int
	CustomIDMaxChars int
	FormMaxFields    int
	DefaultTTL       time.Duration
}

// CardRight is what the rules say of a message's author posting cards.
type CardRight int

// The values of [CardRight].
const (
	CardsDenied CardRight = iota
	CardsNotEnabled
	CardsAllowed
)

// CheckMessage applies every rule for a new message that needs no stored state. It returns the
// components of a card as they are to be stored, complete but for MessageID.
func CheckMessage(in MessageDraft, right CardRight, limits CardLimits, now Time) ([]Component, error) {
	var findings Findings
	findings.report("/client_msg_id", unless(in.ClientMsgID.IsV7(), faultNotV7))
	findings.report("/content_md", content(in.ContentMD, limits.MaxContentBytes))
	findings.checkKind(in.MessageCreate, right)
	if len(in.Components) > limits.MaxComponents {
		findings.report("/components", tooMany(limits.MaxComponents))
		return nil, findings.Err()
	}

	components := make([]Component, len(in.Components))
	customIDs := uniqueTexts{}
	for i, sent := range in.Components {
		pointer, earlier := item("/components", i), in.invalid[i]
		for _, finding := range earlier.findings {
			findings.Add(finding.Pointer, finding.Code, finding.Detail)
		}
		if earlier.noObject {
			continue
		}
		components[i] = findings.checkComponent(sent, pointer, limits, now)
		components[i].Position, components[i].RunID = i+1, in.RunID
		findings.report(pointer+"/custom_id", customIDs.add(sent.CustomID))
	}
	if err := findings.Err(); err != nil {
		return nil, err
	}
	return components, nil
}

func (f *Findings) checkKind(in MessageCreate, right CardRight) {
	if in.Kind != MessageCard {
		f.report("/kind", unless(cmp.Or(in.Kind, MessageText) == MessageText, fault{FindingInvalid, "must be text or card"}))
		f.report("/kind", unless(len(in.Components) == 0, fault{FindingInvalid, "must be card when there are components"}))
		f.report("/run_id", unless(in.RunID.IsZero(), fault{FindingNotEnabled, "is only for cards"}))
		return
	}
	f.report("/kind", unless(right != CardsNotEnabled, fault{FindingNotEnabled, "cannot be card for an app"}))
	f.report("/kind", unless(right == CardsAllowed, fault{FindingInvalid, "can be card only for an agent"}))
	f.report("/components", unless(len(in.Components) > 0, fault{FindingRequired, "must not be empty on a card"}))
}

func (f *Findings) checkComponent(in ComponentCreate, pointer string, limits CardLimits, now Time) Component {
	f.report(pointer+"/custom_id", onCard(cmp.Or(displayText(in.CustomID), within(in.CustomID, limits.CustomIDMaxChars))))
	f.report(pointer+"/type", unless(in.Type.Valid(), faultUnknownValue))
	f.report(pointer+"/required_capability", unless(in.RequiredCapability == "" || in.RequiredCapability.Valid(), faultUnknownValue))
	f.report(pointer+"/restricted_to", unless(in.RestrictedTo == "" || in.RestrictedTo.Valid(), faultUnknownValue))
	f.report(pointer+"/expires_at", unless(!in.ExpiresAt.Reached(now), fault{FindingInvalid, "must lie in the future"}))

	component := Component{
		ID:                 NewID(),
		CustomID:           in.CustomID,
		Type:               in.Type,
		SingleUse:          in.SingleUse == nil || *in.SingleUse,
		RequiredCapability: in.RequiredCapability,
		RestrictedTo:       cmp.Or(in.RestrictedTo, RestrictedAny),
		State:              ComponentActive,
		ExpiresAt:          in.ExpiresAt,
		Version:            1,
	}
	if in.Type.Valid() {
		component.Definition = f.checkDefinition(in.Type, in.Definition, pointer+"/definition", limits)
	}
	// An agent that does not say whose approval it wants must not get just anybody's.
	if in.RestrictedTo == "" && in.RequiredCapability == CapabilityApproveActions {
		component.RestrictedTo = RestrictedRunStarter
	}
	if in.ExpiresAt.IsZero() {
		component.ExpiresAt = now.Plus(limits.DefaultTTL)
	}
	return component
}

// CheckContent checks message-like text: not blank, and at most maxBytes long. Unlike a display
// text it may hold line breaks and any script's controls.
func CheckContent(pointer, text string, maxBytes int) error {
	var findings Findings
	findings.report(pointer, content(text, maxBytes))
	return findings.Err()
}

func content(text string, maxBytes int) fault {
	return cmp.Or(
		unless(len(text) <= maxBytes, fault{FindingTooLong, fmt.Sprintf("must have at most %d bytes", maxBytes)}),
		unless(strings.TrimSpace(text) != "", faultBlank),
		storable(text),
	)
}

// HashMessage returns a digest that tells a repeated request from another one with the same client
// ID. It applies no defaults, so neither the clock nor a setting can change it.
func HashMessage(in MessageCreate) []byte {
	// Stored hashes outlive the program: another encoding needs another prefix.
	fields := []string{"assent-message-v1", string(in.Kind), in.ContentMD, in.RunID.String()}
	for _, c := range in.Components {
		singleUse := ""
		if c.SingleUse != nil {
			singleUse = strconv.FormatBool(*c.SingleUse)
		}
		fields = append(fields, c.CustomID, string(c.Type), string(canonical(c.Definition)), singleUse,
			string(c.RequiredCapability), string(c.RestrictedTo), c.ExpiresAt.String())
	}
	if in.NoTrigger {
		fields = append(fields, "no_trigger")
	}
	var encoded []byte
	for _, field := range fields {
		encoded = append(binary.AppendUvarint(encoded, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(encoded)
	return sum[:]
}

var mention = regexp.MustCompile(`<@([0-9a-fA-F-]{36})>`)

// Mentions returns the IDs that content mentions as <@ID>, each once, in order of appearance.
func Mentions(content string) []ID {
	var ids []ID
	found := map[ID]bool{}
	for _, match := range mention.FindAllStringSubmatch(content, -1) {
		if id, _ := ParseID(match[1]); !id.IsZero() && !found[id] {
			found[id] = true
			ids = append(ids, id)
		}
	}
	return ids
}
