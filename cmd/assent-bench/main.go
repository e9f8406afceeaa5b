// Command assent-bench measures a build of assent beside OPA, SpiceDB and ToolHive, and then times each of its
// operations and commands. docs/performance.md describes the method. It reads /proc, and so needs Linux.
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/assent/internal/local"
	"example.com/assent/server/transport/transporttest"
)

// bench is one run: its flags, and the databases and processes that the parts measure.
type bench struct {
	assent                 string // the program to measure
	opa, spicedb, toolhive string // its peers
	baseline               string // an earlier build of assent
	parts, chart           string
	only                   regexp.Regexp
	duration               time.Duration
	rounds, cards          int
	scale                  int

	dir      string
	services *local.Services
	seeded   map[int]*instance // by number of spaces
	copies   int
	// certificate is a file with its key, which a client with the configuration trusting accepts.
	certificate string
	trusting    *tls.Config
	summary     table
}

// comparisons are the parts that add rows to the summary, in the order in which they run.
var comparisons = []struct {
	name    string
	measure func(context.Context, *bench)
}{
	{"decisions", measureDecisions},
	{"entities", measureEntities},
	{"clicks", measureClicks},
	{"calls", measureCalls},
	{"gateway", measureGateway},
	{"bounds", measureBounds},
}

func partNames() (names []string) {
	for _, part := range comparisons {
		names = append(names, part.name)
	}
	return append(names, "operations")
}

// baseSpaces is the size of the dataset that the targets speak of.
const baseSpaces = 100

func main() {
	if os.Getenv(listenVariable) != "" {
		log.Fatal(serveStandIn())
	}
	b := bench{seeded: map[int]*instance{}}
	flag.StringVar(&b.assent, "assent", "bin/assent", "the `PROGRAM` to measure")
	flag.StringVar(&b.baseline, "baseline", "", "in place of the parts, compare decisions and clicks with those of this earlier `PROGRAM`")
	flag.StringVar(&b.opa, "opa", "", "OPA's `PROGRAM`; without it OPA is left out")
	flag.StringVar(&b.spicedb, "spicedb", "", "SpiceDB's `PROGRAM`; without it SpiceDB is left out")
	flag.StringVar(&b.toolhive, "toolhive", "", "the `PROGRAM` built from testdata/toolhive; without it ToolHive is left out")
	flag.StringVar(&b.parts, "parts", strings.Join(partNames(), ","), "the parts to run")
	flag.TextVar(&b.only, "only", regexp.MustCompile(""), "run only the loads of decisions whose name and connections, as in \"OPA/64\", match this `REGEXP`")
	flag.StringVar(&b.chart, "chart", "", "draw the rates of decisions in this SVG `FILE`")
	flag.DurationVar(&b.duration, "duration", time.Second, "how long each load of decisions lasts")
	flag.IntVar(&b.rounds, "rounds", 5, "how often the light loads of clicks run, and a third of how often the others do; the median is reported")
	flag.IntVar(&b.cards, "cards", 5000, "how many cards each load of clicks answers")
	flag.IntVar(&b.scale, "scale", 10, "how many times larger the large dataset is; 1 leaves it out")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	parts := strings.Split(b.parts, ",")
	for _, part := range parts {
		if !slices.Contains(partNames(), part) {
			return fmt.Errorf("-parts: %q is none of %s", part, strings.Join(partNames(), ", "))
		}
	}
	if min(b.rounds, b.cards, b.scale, int(b.duration)) < 1 {
		return errors.New("-duration, -rounds, -cards and -scale must be positive")
	}
	if b.dir, err = os.MkdirTemp("", "assent-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	b.certificate = filepath.Join(b.dir, "tls.pem")
	if b.trusting, err = transporttest.WriteCertificate(b.certificate); err != nil {
		return err
	}
	if b.services, err = local.Start(ctx, local.Options{Dir: b.dir, Install: true, Log: os.Stderr}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.services.Stop()) }()

	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("%d cores, %s, load average at the start %.4s\n\n", runtime.NumCPU(), runtime.Version(), load)
	b.summary = table{{"Measure", "Assent", "Compared with", "Ratio", "Target", "Met"}}
	if b.baseline != "" {
		return attempt(func() { compareBuilds(ctx, b) })
	}
	for _, part := range comparisons {
		if err == nil && slices.Contains(parts, part.name) {
			err = attempt(func() { part.measure(ctx, b) })
		}
	}
	if len(b.summary) > 1 {
		b.summary.print()
	}
	if err == nil && slices.Contains(parts, "operations") {
		err = attempt(func() { timeOperations(ctx, b) })
	}
	return err
}

// Any error ends the run, so a part is written as a list of steps: within attempt, must and ok end it at
// the first error. What parts share, and whatever runs on another goroutine, returns its error instead.

type failure struct{ error }

func attempt(script func()) (err error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case failure:
			err = recovered.error
		default:
			panic(recovered)
		}
	}()
	script()
	return nil
}

func ok(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}
