package chaos_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"example.com/assent/schemas"
)

// patience is how long a client goes on trying. It only bounds a failure.
const patience = time.Minute

// tally names something that is counted.
type tally string

const (
	answered        tally = "cards answered"
	lostRace        tally = "clicks refused: another had won"
	tooLate         tally = "clicks refused: the card had expired"
	replayRefused   tally = "old tokens refused"
	twinRefused     tally = "second uses of a token refused"
	revokedRefused  tally = "tokens refused after a revocation"
	stoppedAtDoor   tally = "hand-overs stopped by a revocation"
	givenUp         tally = "deliveries given up"
	expiryHeard     tally = "expiries that a waiting agent heard of"
	cancelTimedOut  tally = "runs that the server had to end"
	polled          tally = "events taken by poll"
	pushed          tally = "events taken by webhook"
	pollLost        tally = "answers to a poll lost"
	webhookRefused  tally = "webhooks answered with an error"
	webhookHung     tally = "webhooks left hanging"
	retriedBroken   tally = "requests repeated: no answer"
	retriedDeclined tally = "requests repeated: 503"
)

// ledger is what the clients saw. The checks hold it against itself and against the database.
type ledger struct {
	mu         sync.Mutex
	tallies    map[tally]int
	complaints []string

	cards    []schemas.Message
	unheeded []schemas.ID // cards that were left to expire
	clicks   []click      // those answered 201
	resumes  []resume     // those answered 200
	gaps     []gap
	lapsing  []schemas.ID               // grants that were left to expire
	tokens   []schemas.InvocationClaims // all that went out, whether the agent took them or not
	taken    []schemas.Event
	feed     []schemas.Event
	released []string // the calls that were allowed
	// lingering are the cards and calls that were left waiting, each of which must be among announced.
	lingering, announced []string
}

type click struct {
	schemas.Interaction
	sent  time.Time
	agent actor
}

type resume struct {
	token schemas.InvocationClaims
	card  schemas.ID // the question that was open
	sent  time.Time
}

// gap is a time in which a person surely had no right: from the answer to the revocation until the
// next grant was asked for.
type gap struct {
	person      schemas.ID
	from, until time.Time
}

func (l *ledger) write(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

func (l *ledger) note(what tally) { l.write(func() { l.tallies[what]++ }) }

func (l *ledger) count(what tally) (n int) {
	l.write(func() { n = l.tallies[what] })
	return n
}

func (l *ledger) complain(err error) {
	l.write(func() { l.complaints = append(l.complaints, err.Error()) })
}

func (l *ledger) troubled() (yes bool) {
	l.write(func() { yes = len(l.complaints) > 0 })
	return yes
}

// untried returns what has to happen for the checks to mean something, and has not yet.
func (l *ledger) untried() []tally {
	return slices.DeleteFunc([]tally{
		lostRace, tooLate, replayRefused, twinRefused, revokedRefused, stoppedAtDoor, givenUp, expiryHeard, cancelTimedOut,
		polled, pushed, pollLost, webhookRefused, webhookHung, retriedBroken, retriedDeclined,
		callsAllowed, callsDenied, callsLeft, repeatsRefused, tipsRefused, announced,
	}, func(what tally) bool { return l.count(what) > 0 })
}

// insist repeats a call, unchanged, until the server has accepted or refused it.
func insist[T any](l *ledger, call func() (T, error)) (T, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		answer, err := call()
		problem, refused := errors.AsType[*schemas.Problem](err)
		switch {
		case err == nil || refused && problem.Status < http.StatusInternalServerError:
			return answer, err
		case time.Now().After(deadline):
			return answer, fmt.Errorf("no answer for %s: %w", patience, err)
		case !refused:
			l.note(retriedBroken)
		case problem.Status == http.StatusServiceUnavailable:
			l.note(retriedDeclined)
		default:
			l.complain(fmt.Errorf("an answer was %d, correlation ID %s", problem.Status, problem.CorrelationID))
		}
	}
}

// refusal returns the code with which the server said no, or "".
func refusal(err error) schemas.ProblemCode {
	if problem, ok := errors.AsType[*schemas.Problem](err); ok && problem.Status < http.StatusInternalServerError {
		return problem.Code
	}
	return ""
}
