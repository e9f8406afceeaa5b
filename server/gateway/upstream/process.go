package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/internal/procgroup"
	"example.com/assent/server/gateway/wire"
)

const (
	// exitGrace is the time between closing a program's input and SIGTERM, and between that and SIGKILL.
	exitGrace = time.Second
	// progressBacklog is how far a client may fall behind a call's progress before some is dropped.
	progressBacklog = 256
)

// inherited are the variables that a program gets from the gateway. All others could be the
// credentials of Assent or of another server.
var inherited = []string{
	"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "XDG_CACHE_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
}

// process is the transport to a program, over its standard input and output.
type process struct {
	input     *os.File
	outbox    chan []byte
	terminate context.CancelFunc
	exited    chan struct{}
	// done is closed when no more response can come, and err then says why.
	done chan struct{}
	err  error

	mu      sync.Mutex
	pending map[string]*pending // by request ID, which is also the progress token
}

type pending struct {
	response chan *wire.Message
	progress chan jsontext.Value // nil unless asked for
}

func startProcess(server *Server, options Options) (*process, error) {
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()

	ctx, terminate := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, server.Command, server.Args...)
	cmd.Dir, cmd.Env = server.Dir, environment(server)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, options.Stderr
	wait, err := procgroup.Start(cmd, exitGrace)
	if err != nil {
		terminate()
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	p := &process{
		input: input, outbox: make(chan []byte), terminate: terminate,
		exited: make(chan struct{}), done: make(chan struct{}), pending: map[string]*pending{},
	}
	var exit error
	go func() {
		defer close(p.exited)
		exit = wait()
		// A descendant that left the group could keep the output open for ever.
		_ = output.SetReadDeadline(time.Now().Add(exitGrace))
	}()
	go p.write()
	go func() {
		defer output.Close()
		if p.err = p.read(output, options.MaxResultBytes); p.err == nil {
			p.close()
			p.err = fmt.Errorf("the program ended: %w", cmp.Or(exit, errors.New("exit status 0")))
		}
		close(p.done)
	}()
	return p, nil
}

func environment(server *Server) []string {
	env := []string{} // nil would pass on everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range server.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// write has a goroutine of its own, so that callers can give up on a program that does not read.
func (p *process) write() {
	for {
		select {
		case message := <-p.outbox:
			if _, err := p.input.Write(append(message, '\n')); err != nil {
				p.close()
				return
			}
		case <-p.exited:
			return
		}
	}
}

func (p *process) read(output *os.File, limit int64) error {
	for m, err := range wire.Lines(output, limit) {
		switch {
		case err != nil:
			return err
		case m.Method == "" && p.deliver(m):
			continue
		case m.Method == wire.Progress:
			p.deliverProgress(m.Params())
		case m.Method != "" && m.ID != nil:
			decline(p, m)
		}
		m.Close()
	}
	return nil
}

func (p *process) deliver(response *wire.Message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	call := p.pending[string(response.ID)]
	if call != nil {
		delete(p.pending, string(response.ID))
		call.response <- response
	}
	return call != nil
}

func (p *process) deliverProgress(params jsontext.Value) {
	var progress wire.Meta
	_ = json.Unmarshal(params, &progress) // without a token it is nobody's
	p.mu.Lock()
	defer p.mu.Unlock()
	if call := p.pending[string(progress.ProgressToken)]; call != nil {
		select {
		case call.progress <- params:
		default:
		}
	}
}

func (p *process) roundTrip(ctx context.Context, e *exchange) (*wire.Message, error) {
	message, err := e.encode()
	if err != nil {
		return nil, notSent(err)
	}
	call := &pending{response: make(chan *wire.Message, 1)}
	if e.progress != nil {
		call.progress = make(chan jsontext.Value, progressBacklog)
	}
	p.mu.Lock()
	p.pending[string(e.ID)] = call
	p.mu.Unlock()
	defer p.forget(e.ID, call)
	if err := p.send(ctx, message); err != nil {
		return nil, notSent(err)
	}
	for {
		select {
		case params := <-call.progress:
			e.progress(params)
		case response := <-call.response:
			for len(call.progress) > 0 {
				e.progress(<-call.progress)
			}
			return response, nil
		case <-p.done:
			if len(call.response) == 0 {
				return nil, p.err
			}
		case <-ctx.Done():
			e.cancel(p)
			return nil, context.Cause(ctx)
		}
	}
}

func (p *process) forget(id jsontext.Value, call *pending) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.pending, string(id)); len(call.response) > 0 {
		(<-call.response).Close()
	}
}

func (p *process) send(ctx context.Context, message []byte) error {
	if ctx.Err() != nil { // select would pick at random
		return context.Cause(ctx)
	}
	select {
	case p.outbox <- message:
		return nil
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (*process) negotiated(string) {}

func (p *process) ended() bool {
	select {
	case <-p.exited:
	case <-p.done:
	default:
		return false
	}
	return true
}

func (p *process) close() {
	_ = p.input.Close() // it may be closed already
	timer := time.AfterFunc(exitGrace, p.terminate)
	defer timer.Stop()
	<-p.exited
}
