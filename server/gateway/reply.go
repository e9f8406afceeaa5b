package gateway

import (
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/server/gateway/wire"
)

// stallTimeout is how long a client may take over each piece of its answer.
const stallTimeout = time.Minute

// reply writes the answer to a request: one JSON object, or events once there is progress to tell.
// It drops errors, since a client that has gone ends the request's context.
type reply struct {
	w         http.ResponseWriter
	id        jsontext.Value
	streaming bool
}

func (r *reply) Write(p []byte) (int, error) { return r.withDeadline().Write(p) }

// ReadFrom lets a file go straight to the socket.
func (r *reply) ReadFrom(source io.Reader) (int64, error) { return io.Copy(r.withDeadline(), source) }

func (r *reply) withDeadline() io.Writer {
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(stallTimeout))
	return r.w
}

func (r *reply) event(write func()) {
	if !r.streaming {
		r.streaming = true
		r.w.Header().Set("Content-Type", wire.EventStream)
		r.w.Header().Set("Cache-Control", "no-store")
		r.w.Header().Set("X-Accel-Buffering", "no")
	}
	_, _ = io.WriteString(r, "event: message\ndata: ")
	write()
	_, _ = io.WriteString(r, "\n\n")
}

// progress sends a notification at once.
func (r *reply) progress(params any) {
	message, err := json.Marshal(struct {
		JSONRPC string `json:"jsonrpc"`
		Method  string `json:"method"`
		Params  any    `json:"params"`
	}{"2.0", wire.Progress, params})
	if err != nil {
		return
	}
	r.event(func() { _, _ = r.Write(message) })
	controller := http.NewResponseController(r.w)
	// In HTTP/2 a deadline would also end a stream that has nothing to write.
	_, _ = controller.Flush(), controller.SetWriteDeadline(time.Time{})
}

func (r *reply) finish(status int, write func()) {
	if r.streaming {
		r.event(write)
		return
	}
	r.w.Header().Set("Content-Type", wire.JSON)
	r.w.WriteHeader(status)
	write()
}

func (r *reply) respond(status int, response wire.Response) {
	response.ID = r.id
	r.finish(status, func() { _, _ = r.Write(response.Encode()) })
}

func (r *reply) forward(response *wire.Message, modern bool) {
	answer := response.Answering(r.id, modern)
	if !r.streaming {
		r.w.Header().Set("Content-Length", strconv.FormatInt(answer.Len(), 10))
	}
	r.finish(http.StatusOK, func() { _, _ = answer.WriteTo(r) })
}
