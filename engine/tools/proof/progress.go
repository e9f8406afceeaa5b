package proof

import "context"

// Progress says how far some work has come.
type Progress struct {
	Unit        string // such as "rules"
	Done, Total int    // Total is 0 if it is not known
	Changes     int    // found so far, by a diff
}

type progressKey struct{}

// WithProgress returns a context under which [Compare], [Replay], [Prove] and [IdleRules] call report
// as they go.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func (p Progress) report(ctx context.Context) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(p)
	}
}
