package symbolic

import (
	"context"
	"sync/atomic"
)

// Interrupt stops the encoding of the states that share it. The zero value stops nothing.
type Interrupt struct{ cause atomic.Pointer[error] }

// When interrupts once ctx ends, until release is called.
func (i *Interrupt) When(ctx context.Context) (release func()) {
	if ctx.Err() != nil { // AfterFunc would set the cause only some time later.
		i.cause.Store(new(context.Cause(ctx)))
	}
	set := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		i.cause.Store(new(context.Cause(ctx)))
		close(set)
	})
	return func() {
		if !stop() {
			<-set
		}
		i.cause.Store(nil)
	}
}
