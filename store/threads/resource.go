package threads

import (
	"context"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// Resource is a thread, and the thing in it that a request names. If that does not exist the resource is
// empty, and a question about it is asked of a place that nobody may see.
type Resource struct {
	Thread    *schemas.Thread `json:"thread"`
	SpaceID   schemas.ID      `json:"space_id"`
	LastSeq   int64           `json:"last_seq"`
	ActiveRun *Run            `json:"active_run"`
	// Run is the run named, or the one that the card is bound to.
	Run         *Run                 `json:"run"`
	Message     *schemas.Message     `json:"message"`
	Card        *Card                `json:"card"`
	Component   *schemas.Component   `json:"-"`
	Interaction *schemas.Interaction `json:"interaction"`
}

// Kind is a kind of thing in a thread, as the audit names it.
type Kind string

// The kinds of things that lead to a resource.
const (
	KindThread      Kind = "thread"
	KindRun         Kind = "run"
	KindMessage     Kind = "message"
	KindComponent   Kind = "component"
	KindInteraction Kind = "interaction"
)

// Valid reports whether k is one of those kinds.
func (k Kind) Valid() bool { return locate[k] != "" }

// locate gives the thread, message, run and interaction that an ID leads to.
var locate = map[Kind]string{
	KindThread:  `SELECT $1::uuid, NULL::uuid, NULL::uuid, NULL::uuid`,
	KindRun:     `SELECT thread_id, NULL::uuid, id, NULL::uuid FROM runs WHERE id = $1`,
	KindMessage: `SELECT thread_id, id, NULL::uuid, NULL::uuid FROM messages WHERE id = $1`,
	KindComponent: `SELECT m.thread_id, m.id, c.run_id, NULL::uuid
		FROM components c JOIN messages m ON m.id = c.message_id WHERE c.id = $1`,
	KindInteraction: `SELECT m.thread_id, m.id, NULL::uuid, i.id
		FROM interactions i JOIN messages m ON m.id = i.message_id WHERE i.id = $1`,
}

// selectResources takes what to read of the message m.
func selectResources(located, message string) string {
	return `
		SELECT json_build_object('thread', t, 'last_seq', t.last_seq,
			'space_id', (SELECT space_id FROM channels WHERE id = t.channel_id),
			'active_run', (SELECT r FROM runs r WHERE r.thread_id = t.id AND ended_at IS NULL),
			'run', (SELECT r FROM runs r WHERE r.id = l.run AND ended_at IS NOT NULL),
			'run_id', l.run,
			'message', (SELECT ` + message + ` FROM message_objects m WHERE m.id = l.message),
			'card', (SELECT c FROM cards c WHERE c.id = l.message),
			'interaction', (SELECT i FROM interaction_objects i WHERE i.id = l.interaction))
		FROM (` + located + `) l (thread, message, run, interaction) JOIN threads t ON t.id = l.thread`
}

type resourceRow struct {
	Resource
	RunID schemas.ID `json:"run_id"`
}

// resource makes Run and ActiveRun one value where they are one run, so a change shows in both.
func (row *resourceRow) resource() *Resource {
	if row.ActiveRun != nil && row.ActiveRun.ID == row.RunID {
		row.Run = row.ActiveRun
	}
	return &row.Resource
}

func findAll(ctx context.Context, tx *store.Tx, located string, args ...any) ([]*Resource, error) {
	return findWithin(ctx, tx, nil, selectResources(located, "m"), args...)
}

// findCards reads located messages in an order of their IDs, as far as the budget goes.
func findCards(ctx context.Context, tx *store.Tx, budget *store.Budget, located, direction string, args ...any) ([]*Resource, error) {
	return findWithin(ctx, tx, budget, selectResources(located, "m")+` ORDER BY l.message `+direction, args...)
}

func findWithin(ctx context.Context, tx *store.Tx, budget *store.Budget, query string, args ...any) ([]*Resource, error) {
	var resources []*Resource
	store.EachWithin(tx, budget, func(row *resourceRow) { resources = append(resources, row.resource()) }, query, args...)
	err := tx.Flush(ctx)
	return resources, err
}

// resourceOf returns the thing that the row was located by.
func (row *resourceRow) resourceOf(kind Kind, id schemas.ID) *Resource {
	if kind == KindComponent {
		row.Component = row.component(id)
	}
	return row.resource()
}

func queueFind(tx *store.Tx, kind Kind, id schemas.ID) *Resource {
	res := &Resource{}
	store.Each(tx, func(row *resourceRow) { *res = *row.resourceOf(kind, id) }, selectResources(locate[kind], "m"), id)
	return res
}

func (res *Resource) component(id schemas.ID) *schemas.Component {
	return &res.Message.Components[slices.IndexFunc(res.Message.Components, func(c schemas.Component) bool { return c.ID == id })]
}

// Find reads a resource.
func Find(ctx context.Context, tx *store.Tx, kind Kind, id schemas.ID) (*Resource, error) {
	res := queueFind(tx, kind, id)
	return res, tx.Flush(ctx)
}

// FindMany reads, in one statement, as much of each of ids as a question about it needs.
func FindMany(ctx context.Context, tx *store.Tx, kind Kind, ids []schemas.ID) (map[schemas.ID]*Resource, error) {
	// That is not the text, and of a card only the component asked about.
	const message = `json_build_object('id', id, 'author', author, 'deleted_at', deleted_at,
		'components', array(SELECT c FROM components c WHERE c.id = wanted))`
	type found struct {
		ID  schemas.ID   `json:"id"`
		Row *resourceRow `json:"resource"`
	}
	resources := make(map[schemas.ID]*Resource, len(ids))
	store.Each(tx, func(f found) {
		if resources[f.ID] = new(Resource); f.Row != nil {
			resources[f.ID] = f.Row.resourceOf(kind, f.ID)
		}
	}, `SELECT json_build_object('id', wanted, 'resource', (`+selectResources(strings.ReplaceAll(locate[kind], "$1", "wanted"), message)+`))
		FROM unnest($1::uuid[]) wanted`, ids)
	return resources, tx.Flush(ctx)
}

// Lock reads a resource in order to change it. The thread's row lock covers everything in the thread,
// so all changes there take turns and none can deadlock with another.
func Lock(ctx context.Context, tx *store.Tx, dir *directory.View, kind Kind, id schemas.ID) (*Resource, error) {
	res := queueLock(tx, kind, id)
	return res, dir.Sync(ctx, tx)
}

func queueLock(tx *store.Tx, kind Kind, id schemas.ID) *Resource {
	tx.Exec(`SELECT FROM threads WHERE id = (SELECT thread FROM (`+locate[kind]+`) l (thread)) FOR NO KEY UPDATE`, id)
	return queueFind(tx, kind, id)
}

// Exists reports whether there is anything to do action to. A deleted message can still be read, as a
// tombstone, but has nothing left to edit.
func (res *Resource) Exists(action string) bool {
	deleted := res.Message != nil && !res.Message.DeletedAt.IsZero()
	return res.Thread != nil && (!deleted || action != "message.update")
}

// Question asks whether caller may do action in the resource.
func (res *Resource) Question(caller directory.Caller, action string) directory.Question {
	q := directory.Question{Caller: caller, Action: action, Place: directory.Nowhere}
	if !res.Exists(action) {
		return q
	}
	q.Place, q.Thread, q.ActiveRun, q.Card = res.Thread.ChannelID, res.Thread, res.ActiveRun.object(), res.Card.facts()
	switch {
	case res.Interaction != nil:
		q.About, q.Agent = res.Interaction.PrincipalID, res.Message.Author.ID
	case res.Component != nil:
		q.Agent, q.Component, q.ComponentRun = res.Message.Author.ID, res.Component, res.Run.object()
	case res.Message != nil:
		q.About = res.Message.Author.ID
	case res.Run != nil:
		q.About, q.Agent = res.Run.TriggeredBy, res.Run.AgentID
	}
	return q
}

// WithRun returns the resource for one of the thread's runs.
func (res Resource) WithRun(run schemas.Run) *Resource {
	res.Run = &Run{Run: run}
	return &res
}

// WithComponent returns the resource for one of the card's components.
func (res Resource) WithComponent(id schemas.ID) *Resource {
	res.Component = res.component(id)
	return &res
}
