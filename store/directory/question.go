package directory

import (
	"time"

	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// View is a snapshot at one instant. Everything that expires is judged by Now.
type View struct {
	*Snapshot
	Now          schemas.Time
	StepUpMaxAge time.Duration

	source *Directory
	change *Change // once the view's transaction has the lock
}

// WithRules returns the view as it would be with other rules in force. It is only for deciding.
func (v View) WithRules(rules *engine.Rules) View {
	if v.Rules == rules {
		return v
	}
	v.Snapshot = new(*v.Snapshot)
	v.Rules, v.RulesErr = rules, nil
	return v
}

// Caller is whom a decision is made for. The zero ID is nobody.
type Caller struct {
	ID         schemas.ID
	Via        engine.Via
	Credential engine.Via
	StepUpAge  *time.Duration
	Revoked    bool
	ActingFor  *ActingFor
	// CredentialID is the session or token that the request came with.
	CredentialID schemas.ID
}

// StepUpMillis returns the age of the caller's step-up in the form in which it is stored.
func (c Caller) StepUpMillis() *int64 {
	if c.StepUpAge == nil {
		return nil
	}
	return new(c.StepUpAge.Milliseconds())
}

// InConsole returns the caller as they would be in the console, where the command line sends them to answer.
func (c Caller) InConsole() Caller {
	if c.Credential == engine.CLISession {
		c.Credential = engine.ViaSession
	}
	return c
}

// ActingFor is the run for whose people an agent acts.
type ActingFor struct {
	People []schemas.ID
	Thread *schemas.Thread
}

// ServerCheck is the caller of a question that the server asks about someone who sent no request.
func ServerCheck(id schemas.ID) Caller {
	return Caller{ID: id, Via: engine.ViaServer, Credential: engine.NoCredential}
}

// EarlierCaller is a [ServerCheck] that decides an earlier request again, with the credential that it had.
func EarlierCaller(id schemas.ID, credential engine.Via, stepUpMillis *int64) Caller {
	caller := Caller{ID: id, Via: engine.ViaServer, Credential: credential}
	if stepUpMillis != nil {
		caller.StepUpAge = new(time.Duration(*stepUpMillis) * time.Millisecond)
	}
	return caller
}

// Call is the tool call, or the remembered approval, that a question is about.
type Call struct {
	Tool            string
	RequesterID     schemas.ID
	Own, Answerable bool
	Choice          schemas.CallChoice
}

// Question names what is asked and what it is about. All but Caller and Action may be left out.
type Question struct {
	Caller Caller
	Action string
	Place  schemas.ID // the instance, unless set
	Thread *schemas.Thread
	About  schemas.ID // the principal or group concerned
	Agent  schemas.ID // the agent concerned; for an invocation, the thread's operator unless set
	Grant  *Grant
	Token  *engine.Token
	Card   *engine.Card
	Call   *Call

	Stage        engine.Stage // of an invocation; StageAccept unless set
	Mentioned    bool
	ActiveRun    *schemas.Run
	Component    *schemas.Component
	ComponentRun *schemas.Run
	UseBy        schemas.Time     // of a click that has not started or resumed its run
	RevokedAt    schemas.Time     // of such a click or message; see [Principal.RevokedSince]
	Approvals    engine.Approvals // of a tool call

	through schemas.ID
}

// As returns the same question about another action.
func (q Question) As(action string) Question {
	q.Action = action
	return q
}

// Clone returns the question with its own copy of each row, since a handler goes on to change those.
func (q Question) Clone() Question {
	q.Thread, q.Grant, q.Token, q.Card, q.Call = clone(q.Thread), clone(q.Grant), clone(q.Token), clone(q.Card), clone(q.Call)
	q.ActiveRun, q.Component, q.ComponentRun = clone(q.ActiveRun), clone(q.Component), clone(q.ComponentRun)
	if acting := q.Caller.ActingFor; acting != nil {
		q.Caller.ActingFor = &ActingFor{People: acting.People, Thread: clone(acting.Thread)}
	}
	return q
}

func clone[T any](row *T) *T {
	if row == nil {
		return nil
	}
	return new(*row)
}

// Decide answers q.
func (v View) Decide(q Question) engine.Decision {
	g := gatherers.Get().(*gatherer)
	decision := g.decide(v, &q)
	gatherers.Put(g)
	return decision
}

// DecideCall decides a tool call on the facts of q, and on what its totals were before it.
func (v View) DecideCall(q Question, call *engine.ToolCall, totals []engine.Amount) engine.Decision {
	if v.RulesErr != nil {
		return v.Decide(q)
	}
	g := gatherers.Get().(*gatherer)
	defer gatherers.Put(g)
	return call.Decide(g.gather(v, &q), totals)
}

// Allows reports whether q is allowed. It leaves no trace, so it is for filtering.
func (v View) Allows(q Question) bool { return v.Decide(q).Allowed }

// Examine answers q, and returns the facts on which the answer rests.
func (v View) Examine(q Question) (*engine.Facts, engine.Decision) {
	g := new(gatherer)
	return &g.facts, g.decide(v, &q)
}

// decide leaves the gatherer with the facts on which the answer rests.
func (g *gatherer) decide(v View, q *Question) engine.Decision {
	facts := g.gather(v, q)
	if v.RulesErr != nil {
		return engine.Decision{Reason: engine.ReasonEvaluationError, Outcome: engine.Forbidden, Err: v.RulesErr}
	}
	decision := v.Rules.Decide(facts)
	if decision.Outcome != engine.NotFound {
		return decision
	}
	// Cedar cannot ask whether some channel satisfies a condition, so the question is asked for each channel. One that
	// allows it is enough. Otherwise the first denial that does not hide the resource gives the reason.
	channels, offered, deciding := v.revealing(*q), *q, *q
	for _, offered.through = range channels {
		seen := v.Rules.Decide(g.gather(v, &offered))
		if seen.Allowed {
			return seen
		}
		if decision.Outcome == engine.NotFound && seen.Outcome != engine.NotFound {
			decision, deciding = seen, offered
		}
	}
	if len(channels) > 0 {
		g.gather(v, &deciding)
	}
	return decision
}

// ThreadOperator returns the agent that operates a thread, or the zero ID.
func (snap *Snapshot) ThreadOperator(thread *schemas.Thread) schemas.ID {
	if thread.Main {
		return snap.OperatorOf(thread.ChannelID)
	}
	return thread.OperatorID
}
