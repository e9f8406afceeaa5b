package local

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"sync"
	"time"
)

// startTimeout leaves room for PostgreSQL to replay its log after a crash.
const startTimeout = 5 * time.Minute

var errWrongPassword = errors.New("it refuses the password in " + stateFile)

// server is a program that can be stopped and started again.
type server struct {
	name  string
	files string // with .pid and .log added, the paths of its files
	died  chan<- error

	// command prepares a launch. It is told the ID of the previous process, now gone, or 0.
	command func(previous int) (*exec.Cmd, error)
	// ping succeeds once the server accepts our password.
	ping func(context.Context) error

	mu      sync.Mutex
	current *process
}

// start launches the server, unless it is running, and waits until it answers.
func (s *server) start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.running() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	p, err := launch(ctx, s.files, s.command)
	if err != nil {
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	for {
		attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := s.ping(attempt)
		cancel()
		if err == nil {
			break
		}
		if errors.Is(err, errWrongPassword) {
			return errors.Join(fmt.Errorf("start %s: %w", s.name, err), p.stop())
		}
		select {
		case <-p.exited:
			return fmt.Errorf("start %s: %w", s.name, p.failure())
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("start %s: %w (last attempt: %w)", s.name, ctx.Err(), err), p.stop())
		case <-time.After(pollInterval):
		}
	}
	s.current = p
	go s.watch(p)
	return nil
}

// startOnFreePort starts the server on *port, and moves it if that is unset or taken.
func (s *server) startOnFreePort(ctx context.Context, port *int) (err error) {
	// An orphan has to go first, or its port would count as taken.
	vacant, _, err := evict(ctx, s.files)
	if err != nil {
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	vacant.Close()

	err = fmt.Errorf("start %s: found no free port on %s", s.name, loopback)
	for range 100 {
		if *port != 0 && isFree(*port) {
			// Another process can take the port between our look and the server's bind.
			if err = s.start(ctx); err == nil || isFree(*port) {
				break
			}
		}
		// This range is below the ephemeral ports, so no outgoing connection takes the port during a restart.
		*port = 20000 + rand.N(12000)
	}
	return err
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", address(port))
	return err == nil && listener.Close() == nil
}

// watch reports the exit of p, unless stop caused it.
func (s *server) watch(p *process) {
	<-p.exited
	if p.stopping.Load() {
		return
	}
	select {
	case s.died <- fmt.Errorf("%s died: %w", s.name, p.failure()):
	default: // An earlier death is still unread.
	}
}

func (s *server) stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil
	}
	if err := s.current.stop(); err != nil {
		return fmt.Errorf("stop %s: %w", s.name, err)
	}
	return nil
}
