package engine_test

import (
	"math/rand/v2"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

var noon = schemas.At(time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC))

// invocation returns new facts on which Alex may invoke a channel's operator, by a grant on its space.
func invocation() *engine.Facts {
	agent := &engine.Principal{Kind: "agent", ID: schemas.NewID(), Handle: "helper", Active: true, BillingMode: "organization", ToolClass: "scoped"}
	space := &engine.Place{ID: schemas.NewID(), Kind: "space", Parent: &engine.Place{Kind: "instance"}}
	return &engine.Facts{
		Action: "agent.invoke",
		Principal: &engine.Principal{
			Kind: "user", ID: schemas.NewID(), Handle: "alex", Active: true, Groups: []string{"staff"},
			Grants: engine.Grants{Trigger: []schemas.ID{space.ID}},
		},
		Resource: &engine.Place{ID: schemas.NewID(), Kind: "text", Parent: space, Operator: agent},
		Context: engine.Context{
			Via: engine.ViaServer, Credential: engine.NoCredential, Time: engine.Builtin().MomentAt(noon), Stage: engine.StageAccept,
			Thread: &engine.Thread{ID: schemas.NewID(), Main: true, Operator: agent}, Agent: agent, Mentioned: true,
		},
	}
}

// dice draws facts from a small world. A throw that is repeated with one draw changed gives facts
// that differ in about one respect, which is what shows up a key that leaves something out.
type dice struct {
	random *rand.Rand
	draws  []int
	next   int
}

func (d *dice) roll(sides int) int {
	if d.next == len(d.draws) {
		d.draws = append(d.draws, d.random.Int())
	}
	d.next++
	return d.draws[d.next-1] % sides
}

// shake changes a few draws, and now and then all of them.
func (d *dice) shake() {
	for range 8 {
		d.draws[d.random.IntN(len(d.draws))] = d.random.Int()
	}
	if d.random.IntN(8) == 0 {
		d.draws = nil
	}
}

func (d *dice) rarely() bool { return d.roll(8) == 0 }

func oneOf[T any](d *dice, choices ...T) T { return choices[d.roll(len(choices))] }

func usually[T any](d *dice, usual T, others ...T) T {
	if other := oneOf(d, others...); d.roll(4) == 0 {
		return other
	}
	return usual
}

func someOf[T any](d *dice, choices ...T) (chosen []T) {
	for _, choice := range choices {
		if d.roll(3) == 0 {
			chosen = append(chosen, choice)
		}
	}
	return chosen
}

func numbered(n byte) schemas.ID { return schemas.ID{15: n} }

func (d *dice) instant() schemas.Time {
	return noon.Plus(oneOf(d, -30*time.Hour, -time.Millisecond, 0, time.Millisecond, 7*time.Hour))
}

func (d *dice) principal(kind string, id byte) *engine.Principal {
	places := func() []schemas.ID { return someOf(d, schemas.ID{}, numbered(10), numbered(11), numbered(12)) }
	return &engine.Principal{
		Kind: kind, ID: numbered(id), Handle: oneOf(d, "alex", "sam", "ext-robin"), Active: d.roll(16) > 0,
		Labels: someOf(d, "production", "trial"), Groups: someOf(d, "staff", "contractors", "oncall"),
		Grants: engine.Grants{
			Read: places(), Write: places(), Trigger: places(), Upload: places(), ApproveActions: places(), Export: places(), Manage: places(),
		},
		Owner: d.rarely(), Enrolled: d.rarely(), Scopes: someOf(d, "messages:read", "messages:write", "users:read", "access:evaluate"),
		BillingMode: usually(d, "organization", "personal"), ToolClass: usually(d, "chat", "scoped", "host"),
		ReportedToolClass: usually(d, "", "chat", "host"),
	}
}

func (d *dice) place(id byte, kind string, parent *engine.Place, operator *engine.Principal) *engine.Place {
	return &engine.Place{
		ID: numbered(id), Kind: kind, Parent: parent, Labels: someOf(d, "production", "trial"),
		Archived: d.roll(16) == 0, ReadOnly: d.roll(16) == 0, Operator: usually(d, operator, nil),
		Participants: someOf(d, numbered(1), numbered(2)),
		Behavior:     engine.Behavior{RequireMention: d.rarely(), ThreadRequireMention: d.rarely(), FreeResponse: d.rarely(), AllowMentionedAgents: !d.rarely()},
		Project:      usually(d, nil, &engine.Project{Ready: !d.rarely()}),
	}
}

func (d *dice) facts(actions []string) *engine.Facts {
	d.next = 0
	alex, sam, app := d.principal("user", 1), d.principal("user", 2), d.principal("app", 5)
	agent, guest := d.principal("agent", 3), d.principal("agent", 4)
	agent.Holder = oneOf(d, alex, sam, nil)
	instance := d.place(0, "instance", nil, nil)
	space := d.place(10, "space", instance, agent)
	channel := d.place(11, usually(d, "text", "forum", "dm", "unknown"), usually(d, space, instance, nil), agent)
	other := d.place(12, "text", space, guest)
	thread := &engine.Thread{ID: numbered(20), Main: d.rarely(), Operator: usually(d, agent, guest, nil)}
	side := &engine.Thread{ID: numbered(21), Operator: agent}
	run := func() *engine.Run {
		return &engine.Run{Agent: usually(d, agent, guest), Starter: oneOf(d, alex, sam), Active: !d.rarely()}
	}
	return &engine.Facts{
		Action:    oneOf(d, actions...),
		Principal: usually(d, alex, sam, agent, agent, app, &engine.Principal{}),
		Resource:  usually(d, channel, space, instance, other),
		Context: engine.Context{
			Via: usually(d, engine.ViaSession, engine.ViaToken, engine.ViaServer), Credential: usually(d, engine.ViaSession, engine.NoCredential),
			StepUpAge:    oneOf(d, nil, new(time.Duration(0)), new(time.Minute+time.Microsecond), new(time.Hour)),
			StepUpMaxAge: oneOf(d, time.Minute, time.Hour), Time: engine.Builtin().MomentAt(d.instant()),
			ActingFor: someOf(d, engine.ActingFor{Person: alex, Thread: thread}, engine.ActingFor{Person: sam, Thread: side}),
			Thread:    usually(d, thread, thread, side, nil), User: oneOf(d, alex, sam, nil), Agent: usually(d, agent, guest, nil),
			App: usually(d, nil, app), Group: oneOf(d, "", "staff", "oncall"),
			Through: oneOf(d, nil, &engine.Through{Place: oneOf(d, channel, other)}),
			Grant: usually(d, &engine.Grant{
				Level: oneOf(d, "read", "write", "trigger"), Capabilities: someOf(d, "upload", "export", "manage"),
				ExpiresAt: oneOf(d, d.instant(), schemas.Time{}), ManageEndsAt: oneOf(d, d.instant(), schemas.Time{}),
			}, nil),
			Token: usually(d, &engine.Token{
				Current: !d.rarely(), ExpiresAt: d.instant(), BillingMode: "organization", ToolClass: oneOf(d, "chat", "scoped"),
				BillingModeUsed: usually(d, "", "organization", "personal"), ToolClassUsed: oneOf(d, "", "chat", "scoped", "host"),
			}, nil),
			Stage: oneOf(d, engine.StageAccept, engine.StageDeliver), Mentioned: !d.rarely(), ActiveRun: usually(d, nil, run()),
			Component: usually(d, nil, &engine.Component{
				Type: "button", State: usually(d, "active", "used"), ExpiresAt: d.instant(), Value: oneOf(d, "", "once", "always"),
				RequiredCapability: oneOf(d, "", "approve_actions", "export"), RestrictedTo: oneOf(d, "any", "run_starter", "owner"), Run: oneOf(d, nil, run()),
			}),
			Revoked: d.rarely(), ActiveOwners: d.roll(3),
		},
	}
}
