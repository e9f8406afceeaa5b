package bounds_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/settings"
	"example.com/assent/schemas"
	"example.com/assent/server/console"
	"example.com/assent/server/upload"
)

// endless is a body that counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

var _ = Describe("A large body", func() {
	const size = 100_000

	It("is not read without a valid credential", func() {
		site := New()
		handler := console.Mount(site.Server, &site.Store.Settings, nil)
		for path, status := range map[string]int{
			"/api/v1/groups": http.StatusUnauthorized, "/scim/v2/Users": http.StatusUnauthorized, "/api/v1/auth/login": http.StatusRequestEntityTooLarge,
			"/console/groups": http.StatusSeeOther, "/console/sign-in": http.StatusRequestEntityTooLarge,
		} {
			for length, most := range map[int64]int{size: 0, -1: upload.Small + 1} {
				body, answer := &endless{}, httptest.NewRecorder()
				request := httptest.NewRequestWithContext(ctx, http.MethodPost, path, body)
				request.ContentLength = length
				handler.ServeHTTP(answer, request)
				Expect(answer.Code).To(Equal(status), path)
				Expect(body.read).To(Equal(most), path)
			}
		}
	})

	It("has room while another principal's uploads stall, up to the budget", func() {
		site := New(func(s *settings.Settings) {
			s.HTTP.MaxJSONBodyBytes, s.HTTP.MaxBufferedBytes, s.HTTP.BufferMaxWait = size, 4*size, time.Millisecond
		})
		stall := func(name string) (end func()) {
			body, sender := io.Pipe()
			request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/v1/groups", body)
			request.ContentLength = size
			request.Header.Set("Authorization", "Bearer "+site.As(name).Bearer)
			answered := start(1, func() { site.Server.ServeHTTP(httptest.NewRecorder(), request) })
			Must(fmt.Fprint(sender, "{")) // which returns once the node reads
			end = func() {
				sender.CloseWithError(io.ErrUnexpectedEOF)
				answered()
			}
			DeferCleanup(end)
			return end
		}
		say := func(name string, bytes int) error {
			_, err := site.As(name).CreateMessage(ctx, site.Thread("General"), schemas.MessageCreate{ClientMsgID: schemas.NewID(), ContentMD: strings.Repeat("x", bytes)})
			return err
		}
		busy := BeProblem(http.StatusServiceUnavailable, schemas.CodeUnavailable)

		stall("owner")
		Expect(say("owner", size/2)).To(busy)
		Expect(say("alex", size/2)).To(Succeed())
		stall("sam")
		stall("robin")
		end := stall("pilot")
		Expect(say("alex", size/2)).To(busy)
		Expect(say("alex", 100)).To(Succeed())
		end()
		Expect(say("alex", size/2)).To(Succeed())
	})
})

var _ = Describe("The budget for large bodies", func() {
	const largest = 1 << 20
	var budget *upload.Budget
	BeforeEach(func() {
		budget = upload.NewBudget(&settings.HTTP{MaxJSONBodyBytes: largest, MaxBufferedBytes: 16 * largest, BufferMaxWait: 20 * time.Millisecond})
	})
	// fill has a new principal send bodies, and keeps them, until one finds no room.
	fill := func(size int, announced int64) (held []upload.Body) {
		principal, text := schemas.NewID(), strings.Repeat("x", size)
		for {
			request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(text))
			request.ContentLength = announced
			body, err := budget.Read(request, func() (schemas.ID, error) { return principal, nil })
			if err != nil {
				Expect(err).To(MatchError(upload.ErrBusy))
				return held
			}
			Expect(string(body.Bytes)).To(Equal(text))
			held = append(held, body)
		}
	}

	It("keeps half for principals who hold nothing", func() {
		var counts []int
		for range 9 {
			counts = append(counts, len(fill(largest, largest)))
		}
		Expect(counts).To(Equal([]int{4, 4, 3, 1, 1, 1, 1, 1, 0}))
	})

	It("counts a body without a length by its size, once it has arrived", func() {
		for range 2 {
			held := fill(largest/4, -1)
			Expect(held).To(HaveLen(13)) // which leave less of the share than the largest body needs
			for _, body := range held {
				Expect(cap(body.Bytes)).To(BeNumerically("<", largest/2))
				body.Release()
			}
		}
	})
})
