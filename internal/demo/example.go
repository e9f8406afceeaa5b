// Package demo is the example world that `assent dev --demo` and the tests share, and its agents.
package demo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store/backend"
	"example.com/assent/store/directory"
	"example.com/assent/store/signin"
)

// IDs holds the IDs of the example world by name: people and agents by handle ("alex", "pilot"),
// then "Readers", the spaces ("Support") and the channels ("General"). The owner is "owner".
type IDs map[string]schemas.ID

// The handles of the example world.
var (
	People = []string{"owner", "alex", "sam", "robin"}
	Agents = []string{"pilot", "writer", "runner", "assistant"}
)

type team struct {
	space        string
	agent        schemas.Agent
	text, forums []string
}

var teams = []team{
	{"Support", newAgent("pilot", "Pilot", schemas.BillingOrganization, schemas.ToolChat), []string{"General", "Escalations"}, nil},
	{"Marketing", newAgent("writer", "Writer", schemas.BillingOrganization, schemas.ToolScoped), []string{"Campaigns"}, nil},
	{"Engineering", newAgent("runner", "Runner", schemas.BillingOrganization, schemas.ToolHost), []string{"Tools"}, []string{"Project-A", "Project-B"}},
	{"Research", newAgent("assistant", "Assistant", schemas.BillingPersonal, schemas.ToolScoped), []string{"Notes"}, nil},
}

func newAgent(handle, name string, billing schemas.BillingMode, tools schemas.ToolClass) schemas.Agent {
	return schemas.Agent{
		Handle: handle, DisplayName: name, BillingMode: billing, ToolClass: tools,
		OperatorConfig: schemas.OperatorConfig{SupportsComponents: true},
	}
}

// Load adds the example world to an instance that has an owner, all at once, unless it is there
// already. Either way it returns what it finds under the example's names.
func Load(ctx context.Context, st *backend.Store) (IDs, error) { return load(ctx, st, seed) }

func load(ctx context.Context, st *backend.Store, seed func(context.Context, *directory.Change) error) (found IDs, err error) {
	err = st.Change(ctx, func(c *directory.Change) (err error) {
		if len(c.Dir.Owners()) == 0 {
			return errors.New("the example world needs an owner")
		}
		c.Tx.Actor = c.Dir.Principal(c.Dir.Owners()[0]).PrincipalRef
		if found = find(*c.Dir); found["alex"].IsZero() {
			err = seed(ctx, c)
			found = find(*c.Dir)
		}
		return err
	})
	return found, err
}

func find(view directory.View) IDs {
	found, places := IDs{}, view.Below(directory.Instance)
	slices.Reverse(places) // so that the oldest of one name wins
	for _, id := range slices.Concat(places, view.Subjects()) {
		entry, _ := view.Entry(id)
		found[cmp.Or(entry.Handle, entry.Name)] = id
	}
	found["owner"] = view.Owners()[0]
	return found
}

func seed(ctx context.Context, c *directory.Change) error {
	ids := IDs{}
	for _, person := range []schemas.UserCreate{
		{Handle: "alex", DisplayName: "Alex"}, {Handle: "sam", DisplayName: "Sam"}, {Handle: "robin", DisplayName: "Robin"},
	} {
		ids[person.Handle] = directory.CreateUser(c, person)
	}
	for _, t := range teams {
		t.seed(c, ids)
	}
	if err := c.Apply(ctx); err != nil {
		return err
	}
	directory.PutBinding(c, ids["Project-A"], schemas.ProjectBindingUpdate{WorkspaceRef: "project-a", DefaultBranch: new("main")})
	if err := ids.addGroup(ctx, c, "Readers", "sam"); err != nil {
		return err
	}
	var never schemas.Time
	ids.grant(c, schemas.SubjectUser, "alex", "Support", never, schemas.LevelTrigger, schemas.CapabilityUpload, schemas.CapabilityApproveActions)
	ids.grant(c, schemas.SubjectUser, "sam", "Marketing", never, schemas.LevelTrigger, schemas.CapabilityUpload)
	ids.grant(c, schemas.SubjectGroup, "Readers", "General", never, schemas.LevelRead)
	ids.grant(c, schemas.SubjectUser, "robin", "Project-A", c.Tx.Now.Plus(90*24*time.Hour), schemas.LevelTrigger, schemas.CapabilityUpload)
	return c.Apply(ctx)
}

func (ids IDs) addGroup(ctx context.Context, c *directory.Change, name, member string) error {
	ids[name] = directory.CreateGroup(c, name).ID
	_, _, err := directory.PutMember(ctx, c, ids[name], schemas.MembershipCreate{UserID: ids[member]})
	return err
}

func (ids IDs) grant(c *directory.Change, kind schemas.SubjectKind, subject, place string, until schemas.Time, level schemas.Level, capabilities ...schemas.Capability) {
	directory.CreateGrant(c, schemas.Grant{
		ID: schemas.NewID(), Subject: schemas.Subject{Kind: kind, ID: ids[subject]}, Target: c.Dir.Target(ids[place]),
		Level: level, Capabilities: capabilities, ExpiresAt: until, Reason: "Example world", CreatedBy: c.Tx.Actor.ID, CreatedAt: c.Tx.Now,
	})
}

func (t team) seed(c *directory.Change, ids IDs) {
	if t.agent.ID = schemas.NewID(); t.agent.BillingMode == schemas.BillingPersonal {
		t.agent.CredentialHolderID = c.Tx.Actor.ID
	}
	directory.SaveAgent(c, t.agent)
	ids[t.space] = directory.CreateSpace(c, t.space)
	directory.SetOperator(c, ids[t.space], schemas.OperatorFixed, t.agent.ID)
	for _, name := range slices.Concat(t.text, t.forums) {
		channel := schemas.ChannelCreate{Name: name, Kind: schemas.ChannelText}
		if slices.Contains(t.forums, name) {
			channel.Kind = schemas.ChannelForum
		}
		ids[name] = directory.CreateChannel(c, ids[t.space], channel)
	}
}

// SignIn returns a bearer token for a principal without any proof: a freshly confirmed session for a
// person, or an API token for anyone else. Only the demo and the tests may call it.
func SignIn(ctx context.Context, st *backend.Store, principal schemas.ID) (bearer string, err error) {
	err = st.Change(ctx, func(c *directory.Change) error {
		switch {
		case c.Dir.Principal(principal) == nil:
			return errors.New("there is no such principal")
		case c.Dir.Is(principal, schemas.PrincipalUser):
			bearer = signin.OpenSession(c, principal, signin.SessionOptions{SteppedUpAt: c.Tx.Now}).SessionToken
		default:
			bearer = signin.CreateToken(c, principal, schemas.TokenCreate{Name: "Demo", ExpiresAt: c.Tx.Now.Plus(365 * 24 * time.Hour)}).Token
		}
		return nil
	})
	return bearer, err
}

// CallToken returns a token with which an agent makes calls for a person in a channel, as if they had
// just confirmed it. Only the demo and the tests may call it.
func CallToken(ctx context.Context, st *backend.Store, person, agent, channel schemas.ID) (bearer string, err error) {
	err = st.Change(ctx, func(c *directory.Change) error {
		scope := directory.CallScope{AgentID: agent, ChannelID: channel, Credential: engine.ViaSession, StepUpMillis: new(int64)}
		bearer = signin.CreateCallToken(c, person, scope, "Demo", c.Tx.Now.Plus(30*24*time.Hour)).Token
		return nil
	})
	return bearer, err
}
