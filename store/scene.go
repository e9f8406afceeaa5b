package store

import (
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/store/world"
)

// Scene is a thread, and the thing in it that a request names. If that does not exist the scene is
// empty, and a question about it is asked of a place that nobody may see.
type Scene struct {
	Thread    *schemas.Thread `json:"thread"`
	LastSeq   int64           `json:"last_seq"`
	ActiveRun *Run            `json:"active_run"`
	// Run is the run named, or the one that the card is bound to.
	Run         *Run                 `json:"run"`
	Message     *schemas.Message     `json:"message"`
	Card        *Card                `json:"card"`
	Component   *schemas.Component   `json:"-"`
	Interaction *schemas.Interaction `json:"interaction"`
}

// Locator is a kind of thing in a thread, as the audit names it.
type Locator string

// The kinds of things that lead to a scene.
const (
	InThread      Locator = "thread"
	InRun         Locator = "run"
	InMessage     Locator = "message"
	InComponent   Locator = "component"
	InInteraction Locator = "interaction"
)

// Valid reports whether in is one of those kinds.
func (in Locator) Valid() bool { return locate[in] != "" }

// locate gives the thread, message, run and interaction that an ID leads to.
var locate = map[Locator]string{
	InThread:  `SELECT $1::uuid, NULL::uuid, NULL::uuid, NULL::uuid`,
	InRun:     `SELECT thread_id, NULL::uuid, id, NULL::uuid FROM runs WHERE id = $1`,
	InMessage: `SELECT thread_id, id, NULL::uuid, NULL::uuid FROM messages WHERE id = $1`,
	InComponent: `SELECT m.thread_id, m.id, c.run_id, NULL::uuid
		FROM components c JOIN messages m ON m.id = c.message_id WHERE c.id = $1`,
	InInteraction: `SELECT m.thread_id, m.id, NULL::uuid, i.id
		FROM interactions i JOIN messages m ON m.id = i.message_id WHERE i.id = $1`,
}

// selectScenes takes what to read of the message m.
func selectScenes(located, message string) string {
	return `
		SELECT json_build_object('thread', t, 'last_seq', t.last_seq,
			'active_run', (SELECT r FROM runs r WHERE r.thread_id = t.id AND ended_at IS NULL),
			'run', (SELECT r FROM runs r WHERE r.id = l.run AND ended_at IS NOT NULL),
			'run_id', l.run,
			'message', (SELECT ` + message + ` FROM message_objects m WHERE m.id = l.message),
			'card', (SELECT c FROM cards c WHERE c.id = l.message),
			'interaction', (SELECT i FROM interaction_objects i WHERE i.id = l.interaction))
		FROM (` + located + `) l (thread, message, run, interaction) JOIN threads t ON t.id = l.thread`
}

type sceneRow struct {
	Scene
	RunID schemas.ID `json:"run_id"`
}

// scene makes Run and ActiveRun one value where they are one run, so a change shows in both.
func (row *sceneRow) scene() *Scene {
	if row.ActiveRun != nil && row.ActiveRun.ID == row.RunID {
		row.Run = row.ActiveRun
	}
	return &row.Scene
}

func (tx *Tx) scenes(located string, args ...any) ([]*Scene, error) {
	var scenes []*Scene
	each(tx, func(row *sceneRow) { scenes = append(scenes, row.scene()) }, selectScenes(located, "m"), args...)
	err := tx.flush()
	return scenes, err
}

// sceneOf returns the scene of the thing that the row was located by.
func (row *sceneRow) sceneOf(in Locator, id schemas.ID) *Scene {
	if in == InComponent {
		row.Component = row.component(id)
	}
	return row.scene()
}

func (tx *Tx) queueScene(in Locator, id schemas.ID) *Scene {
	scene := &Scene{}
	each(tx, func(row *sceneRow) { *scene = *row.sceneOf(in, id) }, selectScenes(locate[in], "m"), id)
	return scene
}

func (s *Scene) component(id schemas.ID) *schemas.Component {
	return &s.Message.Components[slices.IndexFunc(s.Message.Components, func(c schemas.Component) bool { return c.ID == id })]
}

// Find reads a scene.
func (tx *Tx) Find(in Locator, id schemas.ID) (*Scene, error) {
	scene := tx.queueScene(in, id)
	return scene, tx.flush()
}

// Survey reads, in one statement, as much of the scene of each of ids as a question about it needs.
func (tx *Tx) Survey(in Locator, ids []schemas.ID) (map[schemas.ID]*Scene, error) {
	// That is not the text, and of a card only the component asked about.
	const message = `json_build_object('id', id, 'author', author, 'deleted_at', deleted_at,
		'components', array(SELECT c FROM components c WHERE c.id = wanted))`
	type found struct {
		ID  schemas.ID `json:"id"`
		Row *sceneRow  `json:"scene"`
	}
	scenes := make(map[schemas.ID]*Scene, len(ids))
	each(tx, func(f found) {
		if scenes[f.ID] = new(Scene); f.Row != nil {
			scenes[f.ID] = f.Row.sceneOf(in, f.ID)
		}
	}, `SELECT json_build_object('id', wanted, 'scene', (`+selectScenes(strings.ReplaceAll(locate[in], "$1", "wanted"), message)+`))
		FROM unnest($1::uuid[]) wanted`, ids)
	return scenes, tx.flush()
}

// Lock reads a scene in order to change it. The thread's row lock covers everything in the thread,
// so all changes there take turns and none can deadlock with another.
func (tx *Tx) Lock(in Locator, id schemas.ID) (*Scene, error) {
	scene := tx.queueLockedScene(in, id)
	return scene, tx.acquire()
}

func (tx *Tx) queueLockedScene(in Locator, id schemas.ID) *Scene {
	tx.exec(`SELECT FROM threads WHERE id = (SELECT thread FROM (`+locate[in]+`) l (thread)) FOR NO KEY UPDATE`, id)
	return tx.queueScene(in, id)
}

// Exists reports whether there is anything to do action to. A deleted message can still be read, as a
// tombstone, but has nothing left to edit.
func (s *Scene) Exists(action string) bool {
	deleted := s.Message != nil && !s.Message.DeletedAt.IsZero()
	return s.Thread != nil && (!deleted || action != "message.update")
}

// Question asks whether caller may do action in the scene.
func (s *Scene) Question(caller world.Caller, action string) world.Question {
	q := world.Question{Caller: caller, Action: action, Place: world.Nowhere}
	if !s.Exists(action) {
		return q
	}
	q.Place, q.Thread, q.ActiveRun, q.Card = s.Thread.ChannelID, s.Thread, s.ActiveRun.object(), s.Card.facts()
	switch {
	case s.Interaction != nil:
		q.About, q.Agent = s.Interaction.PrincipalID, s.Message.Author.ID
	case s.Component != nil:
		q.Agent, q.Component, q.ComponentRun = s.Message.Author.ID, s.Component, s.Run.object()
	case s.Message != nil:
		q.About = s.Message.Author.ID
	case s.Run != nil:
		q.About, q.Agent = s.Run.TriggeredBy, s.Run.AgentID
	}
	return q
}

// WithComponent returns the scene of one of the card's components.
func (s *Scene) WithComponent(id schemas.ID) *Scene {
	scene := *s
	scene.Component = s.component(id)
	return &scene
}
