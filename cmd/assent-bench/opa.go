package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/go-json-experiment/json"
)

// opaPolicy finds grants by key and never scans them, as OPA's guide to performance advises.
const opaPolicy = `package bench

default allow := false

allow if granted(input.person)

allow if granted(data.groups_of[input.person][_])

granted(subject) if data.levels[subject][input.channel] >= 2

granted(subject) if data.levels[subject][data.space_of[input.channel]] >= 2
`

type opaMode int

const (
	opaDefault opaMode = iota
	// opaTuned has the two settings of Go's runtime that Assent makes by itself.
	opaTuned
	opaTunedHTTPS
)

// startOPA gives OPA the dataset in memory, in the form that it reads fastest.
func startOPA(ctx context.Context, b *bench, d *dataset, mode opaMode) *process {
	data := struct {
		GroupsOf map[string][]string       `json:"groups_of"`
		SpaceOf  map[string]string         `json:"space_of"`
		Levels   map[string]map[string]int `json:"levels"`
	}{map[string][]string{}, map[string]string{}, map[string]map[string]int{}}
	for i, person := range d.people {
		for _, group := range d.groupsOf[i] {
			data.GroupsOf[person.text] = append(data.GroupsOf[person.text], d.groups[group].text)
		}
	}
	for i, channel := range d.channels {
		data.SpaceOf[channel.text] = d.spaces[spaceOf(i)].text
	}
	for to, grants := range d.grantsTo {
		held := map[string]int{}
		for _, g := range grants {
			_, target := d.target(g.target)
			held[target.text] = max(held[target.text], g.level)
		}
		_, subject := d.subject(to)
		data.Levels[subject.text] = held
	}
	dataFile, policyFile := filepath.Join(b.dir, "data.json"), filepath.Join(b.dir, "bench.rego")
	ok(os.WriteFile(dataFile, must(json.Marshal(data)), 0o600))
	ok(os.WriteFile(policyFile, []byte(opaPolicy), 0o600))
	p := must(b.start(ctx, "", func(address string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, b.opa, "run", "--server", "--addr", address, "--skip-version-check",
			"--log-level", "error", "--optimize-store-for-read-speed", policyFile, dataFile)
		if mode >= opaTuned {
			cmd.Env = append(os.Environ(), "GOGC=300", fmt.Sprint("GOMAXPROCS=", max(8, runtime.NumCPU())))
		}
		if mode == opaTunedHTTPS {
			cmd.Args = append(cmd.Args, "--tls-cert-file", b.certificate, "--tls-private-key-file", b.certificate)
		}
		return cmd
	}))
	if mode == opaTunedHTTPS {
		p.tls = b.trusting
	}
	return p
}

func askOPA(opa *process, d *dataset, pairs []pair) caller {
	return posting(opa, always(head(http.MethodPost, "/v1/data/bench/allow", "")),
		func(body []byte, i int) []byte {
			p := pairs[i%len(pairs)]
			return appendAll(body, `{"input":{"person":"`, d.people[p.person].text, `","channel":"`, d.channels[p.channel].text, `"}}`)
		},
		func(answer []byte, i int) error { return checkVerdicts(answer, `"result":`, pairs[i%len(pairs):][:1]) })
}
