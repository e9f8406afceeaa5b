package calls

import (
	"math"
	"slices"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// series names the amounts that one total takes together for this call. A total that is renamed, or
// sums something else, starts afresh.
func (e *evaluation) series(total *engine.Total) (name string, owner schemas.ID) {
	name = total.Name + " " + string(total.Per) + " " + total.Sum
	switch total.Per {
	case engine.PerRequester:
		return name, e.token.PrincipalID
	case engine.PerAgent:
		return name, e.token.CallScope.AgentID
	case engine.PerChannel:
		return name, e.token.CallScope.ChannelID
	}
	return name, e.token.ID
}

// lockTotals keeps the call's totals from changing until the commit, on every node.
func (e *evaluation) lockTotals() {
	var keys []string
	for _, total := range e.parsed.Totals {
		name, owner := e.series(total.Total)
		keys = append(keys, "total "+owner.String()+name)
	}
	for _, key := range slices.Sorted(slices.Values(keys)) {
		lockKey(e.auth.Tx, key)
	}
}

const (
	inSeries    = ` FROM call_totals WHERE total = $1 AND owner_id = $2`
	newestFirst = ` ORDER BY at DESC, running DESC LIMIT 1`
)

func (e *evaluation) queueTotals() {
	tx := e.auth.Tx
	e.totals = make([]engine.Amount, len(e.parsed.Totals))
	for i, total := range e.parsed.Totals {
		name, owner := e.series(total.Total)
		store.Each(tx, func(sum engine.Amount) { e.totals[i] = sum }, `
			SELECT to_json(least($4::bigint, coalesce(
				(SELECT running`+inSeries+newestFirst+`) - (SELECT running - amount`+inSeries+` AND at > $3 ORDER BY at, running LIMIT 1), 0)))`,
			name, owner, tx.Now.Plus(-total.Window), int64(math.MaxInt64))
	}
}

func (e *evaluation) countsTowardTotals() bool {
	for _, total := range e.parsed.Totals {
		if total.Counted {
			return true
		}
	}
	return false
}

// addToTotals needs the call's totals locked.
func (e *evaluation) addToTotals() {
	tx := e.auth.Tx
	for _, total := range e.parsed.Totals {
		if !total.Counted || total.Amount == 0 {
			continue
		}
		// A node whose clock is behind must still add to the end of the series. The row outlasts the
		// window, in case that is made longer.
		name, owner := e.series(total.Total)
		tx.Exec(`
			INSERT INTO call_totals SELECT $1, $2, greatest($3, max(at)), coalesce(max(running), 0) + $4::bigint, $4, $5
			FROM (SELECT at, running`+inSeries+newestFirst+`) newest`,
			name, owner, tx.Now, int64(total.Amount), tx.Now.Plus(max(total.Window, tx.Settings.Calls.Retention)))
	}
}
