package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/assent/internal/issuertest"
	"example.com/assent/schemas"
)

// timings holds how long each thing took, each time.
type timings map[string][]time.Duration

// stopwatch is a transport that times each call under its operation's name. It serves one caller at a time.
type stopwatch struct {
	next http.RoundTripper
	took timings
}

type caseKey struct{}

// inCase has the calls with this context timed apart from others of their operation.
func inCase(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, caseKey{}, ", "+name)
}

func (s stopwatch) RoundTrip(request *http.Request) (*http.Response, error) {
	began := time.Now()
	response, err := s.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	took := time.Since(began)
	variant, _ := request.Context().Value(caseKey{}).(string)
	name := schemas.OperationFor(request.Method, request.URL.Path).ID + variant
	s.took[name] = append(s.took[name], took)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

// timeOperations times every operation and command, one at a time, in datasets of each size.
func timeOperations(ctx context.Context, b *bench) {
	sizes := slices.Compact([]int{1, baseSpaces, baseSpaces * b.scale})
	var calls, commands []timings
	for _, spaces := range sizes {
		in := must(b.instance(ctx, spaces))
		ok(pinTools(ctx, b, in))
		log.Printf("operations: %d spaces", spaces)
		calls = append(calls, timeCalls(ctx, b, in))
		commands = append(commands, timeCommands(ctx, b, in))
	}
	printTimings("Operation", sizes, calls)
	for _, op := range schemas.Operations() {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(calls[0])), func(name string) bool { return strings.HasPrefix(name+",", op.ID+",") }) {
			fmt.Printf("Not timed: %s\n\n", op.ID)
		}
	}
	printTimings("Command", sizes, commands)
}

func timeCalls(ctx context.Context, b *bench, in instance) timings {
	company := issuertest.Start(must(rsa.GenerateKey(rand.Reader, 2048)), "RS256")
	defer company.Close()
	n := must(b.serve(ctx, in, append(unlimited(), "ASSENT_WEBHOOK_ALLOWED_HOSTS=127.0.0.1",
		"ASSENT_AUTH_OIDC_ISSUER="+company.URL, "ASSENT_AUTH_OIDC_AUDIENCE="+issuertest.Audience)...))
	defer n.stop()
	took := timings{}
	n.api.HTTP.Transport = stopwatch{n.api.HTTP.Transport, took}
	// PostgreSQL chooses a lasting plan after five uses of a statement, so by default the median falls after that.
	for round := range 3 * b.rounds {
		ok(b.confirmSessions(ctx, in))
		newScript(ctx, n, company, round).all()
	}
	return took
}

// commandLimit is when a command is given up on.
const commandLimit = 30 * time.Second

func timeCommands(ctx context.Context, b *bench, in instance) timings {
	took, folder := timings{}, must(b.writeOverlay(siteFiles))
	for name, start := range map[string]func() *process{
		"work, until ready":  func() *process { return must(b.work(ctx, in)) },
		"serve, until ready": func() *process { return must(b.serve(ctx, in)).process },
	} {
		began := time.Now()
		p := start()
		took[name] = append(took[name], time.Since(began))
		p.stop()
	}
	for _, line := range []string{
		"version", "config", "migrate", "bootstrap HANDLE", "recover HANDLE", "audit verify", "policy check SITE", "policy diff builtin SITE",
		"policy diff builtin SITE --live", "policy prove SITE", "policy apply SITE", "policy apply builtin",
	} {
		args := strings.Fields(line)
		for i, arg := range args {
			args[i] = cmp.Or(map[string]string{"SITE": folder, "HANDLE": "staff-0"}[arg], arg)
		}
		began := time.Now()
		limited, cancel := context.WithTimeout(ctx, commandLimit)
		err := runToEnd(b.command(limited, in, args...))
		cancel()
		if took[line] = append(took[line], time.Since(began)); time.Since(began) >= commandLimit {
			continue
		}
		// A diff says that there is a change, and bootstrap that there is an owner, with status 1.
		if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() == 1 && (args[0] == "bootstrap" || slices.Contains(args, "diff")) {
			continue
		}
		ok(err)
	}
	return took
}

// printTimings puts what is slowest in the largest dataset first.
func printTimings(heading string, sizes []int, bySize []timings) {
	t, largest := table{{heading}}, bySize[len(bySize)-1]
	for _, spaces := range sizes {
		t[0] = append(t[0], fmt.Sprintf("%s people, ms", figure(float64(spaces*peoplePerSpace))))
	}
	for _, name := range slices.SortedFunc(maps.Keys(largest), func(a, b string) int {
		return cmp.Compare(percentile(largest[b], 50), percentile(largest[a], 50))
	}) {
		row := []string{name}
		for _, took := range bySize {
			if median := percentile(took[name], 50); median < commandLimit {
				row = append(row, figure(ms(median)))
			} else {
				row = append(row, "over "+figure(ms(commandLimit)))
			}
		}
		t = append(t, row)
	}
	t.print()
}
