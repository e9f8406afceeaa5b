// Package demo is the example world that `assent dev --demo` and the tests share, and its agents.
package demo

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/world"
)

// World holds the IDs of the example world by name: people and agents by handle ("alex", "pilot"),
// then "Readers", the spaces ("Support") and the channels ("General"). The owner is "owner".
type World map[string]schemas.ID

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
func Load(ctx context.Context, st *store.Store) (World, error) {
	var found World
	err := st.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		if err := tx.LockRights(); err != nil {
			return err
		}
		if len(tx.Owners()) == 0 {
			return errors.New("the example world needs an owner")
		}
		tx.ActorID = tx.Owners()[0]
		if found = find(tx.View); found["alex"].IsZero() {
			s := seeder{tx: tx, ids: World{}}
			s.seed()
			found = find(tx.View)
			return s.err
		}
		return nil
	})
	return found, err
}

func find(view world.View) World {
	found := World{}
	for _, id := range slices.Backward(view.Below(world.Instance)) { // so that the oldest of one name wins
		if channel := view.Channel(id); channel != nil {
			found[channel.Name] = id
		} else {
			found[view.Space(id).Name] = id
		}
	}
	for _, id := range view.Everyone() {
		found[view.Principal(id).Handle] = id
	}
	for group := range view.AllGroups() {
		found[group.Name] = group.ID
	}
	found["owner"] = view.Owners()[0]
	return found
}

// seeder keeps the first error, after which its steps do nothing.
type seeder struct {
	tx  *store.Tx
	ids World
	err error
}

const reason = "Example world"

func (s *seeder) add(name string, create func() (schemas.ID, error)) {
	if s.err == nil {
		s.ids[name], s.err = create()
	}
}

func (s *seeder) do(step func() error) {
	if s.err == nil {
		s.err = step()
	}
}

func (s *seeder) seed() {
	for _, person := range []schemas.UserCreate{
		{Handle: "alex", DisplayName: "Alex"}, {Handle: "sam", DisplayName: "Sam"}, {Handle: "robin", DisplayName: "Robin"},
	} {
		s.add(person.Handle, func() (schemas.ID, error) { return s.tx.CreateUser(person) })
	}
	for _, t := range teams {
		s.seedTeam(t)
	}
	s.do(func() error {
		return s.tx.PutBinding(s.ids["Project-A"], schemas.ProjectBindingUpdate{WorkspaceRef: "project-a", DefaultBranch: new("main")})
	})
	s.add("Readers", func() (schemas.ID, error) {
		group, err := s.tx.CreateGroup("Readers")
		if err == nil {
			_, _, err = s.tx.PutMember(group.ID, schemas.MembershipCreate{UserID: s.ids["sam"]})
		}
		return group.ID, err
	})
	var never schemas.Time
	s.grant(schemas.SubjectUser, "alex", "Support", never, schemas.LevelTrigger, schemas.CapabilityUpload, schemas.CapabilityApproveActions)
	s.grant(schemas.SubjectUser, "sam", "Marketing", never, schemas.LevelTrigger, schemas.CapabilityUpload)
	s.grant(schemas.SubjectGroup, "Readers", "General", never, schemas.LevelRead)
	s.grant(schemas.SubjectUser, "robin", "Project-A", s.tx.Now.Plus(90*24*time.Hour), schemas.LevelTrigger, schemas.CapabilityUpload)
}

func (s *seeder) seedTeam(t team) {
	if t.agent.ID = schemas.NewID(); t.agent.BillingMode == schemas.BillingPersonal {
		t.agent.CredentialHolderID = s.tx.ActorID
	}
	s.do(func() error { return s.tx.SaveAgent(t.agent) })
	s.add(t.space, func() (schemas.ID, error) { return s.tx.CreateSpace(t.space) })
	s.do(func() error {
		return s.tx.SetOperator(s.ids[t.space], schemas.OperatorUpdate{Mode: schemas.OperatorFixed, AgentID: t.agent.ID})
	})
	for _, name := range slices.Concat(t.text, t.forums) {
		channel := schemas.ChannelCreate{Name: name, Kind: schemas.ChannelText}
		if slices.Contains(t.forums, name) {
			channel.Kind = schemas.ChannelForum
		}
		s.add(name, func() (schemas.ID, error) { return s.tx.CreateChannel(s.ids[t.space], channel) })
	}
}

func (s *seeder) grant(kind schemas.SubjectKind, subject, place string, until schemas.Time, level schemas.Level, capabilities ...schemas.Capability) {
	s.do(func() error {
		return s.tx.CreateGrant(schemas.Grant{
			ID: schemas.NewID(), Subject: schemas.Subject{Kind: kind, ID: s.ids[subject]}, Target: s.tx.Target(s.ids[place]),
			Level: level, Capabilities: capabilities, ExpiresAt: until, Reason: reason, CreatedBy: s.tx.ActorID, CreatedAt: s.tx.Now,
		})
	})
}

// SignIn returns a bearer token for a principal without any proof: a freshly confirmed session for a
// person, or an API token for anyone else. Only the demo and the tests may call it.
func SignIn(ctx context.Context, st *store.Store, principal schemas.ID) (bearer string, err error) {
	err = st.Transact(ctx, store.Origin{}, func(tx *store.Tx) error {
		switch err := tx.LockRights(); {
		case err != nil:
			return err
		case tx.Principal(principal) == nil:
			return errors.New("there is no such principal")
		case tx.Is(principal, schemas.PrincipalUser):
			bearer = tx.OpenSession(principal, tx.Now, schemas.Time{}).SessionToken
		default:
			bearer = tx.CreateToken(principal, schemas.TokenCreate{Name: "Demo", ExpiresAt: tx.Now.Plus(365 * 24 * time.Hour)}).Token
		}
		return nil
	})
	return bearer, err
}
