package proof_test

import (
	"bytes"
	"io"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
	"example.com/assent/engine/tools/cases"
	"example.com/assent/engine/tools/proof"
	"example.com/assent/engine/tools/proof/report"
)

// recordsOf returns a line of a decision log for each built-in case that asks about the action.
func recordsOf(action string) (lines [][]byte, err error) {
	list, err := cases.Load(engine.Builtin())
	if err != nil {
		return nil, err
	}
	for _, c := range list {
		if engine.ActionName(c.Request.Action) == action {
			line, err := json.Marshal(engine.Record{Request: c.Request, Decision: engine.Builtin().Evaluate(c.Request)})
			if err != nil {
				return nil, err
			}
			lines = append(lines, append(line, '\n'))
		}
	}
	return lines, nil
}

// An endlessLog repeats its lines without holding more than those, and weighs the heap on the way.
type endlessLog struct {
	lines       [][]byte
	total, sent int
	rest        []byte
	heaps       []uint64
}

func (l *endlessLog) Read(p []byte) (int, error) {
	if len(l.rest) == 0 {
		if l.sent == l.total {
			return 0, io.EOF
		}
		l.rest = l.lines[l.sent%len(l.lines)]
		if l.sent++; l.sent%(l.total/5) == 0 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			l.heaps = append(l.heaps, stats.HeapAlloc)
		}
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

var _ = Describe("A replay", Ordered, func() {
	var (
		lines [][]byte
		after *engine.Rules
	)
	BeforeAll(func() {
		var err error
		lines, err = recordsOf("user.read")
		Expect(err).NotTo(HaveOccurred())
		after = overlay("", "agents-read-no-users")
	})

	It("counts what changes, keeps a few samples, and holds no more memory at the end than early on", func(ctx SpecContext) {
		log := &endlessLog{lines: lines, total: 500 * len(lines)}
		impact, err := proof.Replay(ctx, engine.Builtin(), after, log)
		Expect(err).NotTo(HaveOccurred())
		Expect(impact.Compared).To(Equal(log.total))
		Expect(impact.Widens()).To(BeTrue())
		refused := bytes.Count(bytes.Join(lines, nil), []byte("subject_kind_not_allowed"))
		Expect(impact.Counts).To(HaveExactElements(And(
			HaveField("Action", "user.read"), HaveField("New.Allowed", true), HaveField("Count", 500*refused), HaveField("Samples", HaveLen(3)),
		)))
		Expect(log.heaps[4]).To(BeNumerically("<", log.heaps[0]+256<<10))
	})

	It("reads a log with a byte order mark, CRLF and blank lines", func(ctx SpecContext) {
		log := "\uFEFF" + strings.ReplaceAll(string(bytes.Join(lines, nil)), "\n", "\r\n\r\n")
		Expect(proof.Replay(ctx, after, after, strings.NewReader(log))).To(Equal(&proof.Impact{Compared: len(lines)}))
	})

	It("does not pass an empty log as no change", func(ctx SpecContext) {
		_, err := proof.Replay(ctx, engine.Builtin(), after, strings.NewReader("\n"))
		Expect(err).To(MatchError(ContainSubstring("no decision")))
	})

	It("goes on past torn lines, names them, and keeps a record that was appended to one", func(ctx SpecContext) {
		whole := `{"time":"2026-01-01T00:00:00.000Z",` + string(lines[0][1:])
		log := whole + whole[:90] + "\n" + whole + whole[:200] + whole + "\x00\x00\n" + whole[:1]
		impact, err := proof.Replay(ctx, after, after, strings.NewReader(log))
		Expect(impact, err).To(Equal(&proof.Impact{Compared: 3, Torn: 4, TornLines: []int{2, 4, 5, 6}}))
		rules := report.Folder{Name: "rules", Rules: after}
		said := report.OfImpact(rules, rules, "log", impact)
		Expect([]string{said.Text(), said.Markdown()}).To(HaveEach(ContainSubstring("Skipped as torn: line 2, line 4, line 5, line 6.")))

		Expect(proof.Replay(ctx, after, after, strings.NewReader("some other\nfile\n"))).Error().To(MatchError(HavePrefix("line 1: not a decision record")))
	})

	DescribeTable("names the line that is no record", func(ctx SpecContext, bad, message string) {
		_, err := proof.Replay(ctx, after, after, strings.NewReader(string(lines[0])+bad))
		Expect(err).To(MatchError(HavePrefix("line 2: " + message)))
	},
		Entry("of another log", `{"level": "INFO"}`, "not a decision record"),
		Entry("too long", strings.Repeat(" ", engine.MaxRecordBytes+1), "longer than 1 MiB"),
	)
})
