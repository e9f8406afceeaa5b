package engine_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cedar-policy/cedar-go/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/internal/cputime"

	"example.com/assent/engine"
	"example.com/assent/internal/sortedmap"
	"example.com/assent/schemas"
)

type bodies struct{ sortedmap.Map }

func (b *bodies) Body(uid types.EntityUID) string {
	return b.Get(string(uid.Type) + " " + string(uid.ID))
}

var _ = It("never decides on a stored entity as it was before a write", func() {
	rules := load(overlay(`@id("open") permit (principal, action == Action::"pass", resource) when { resource.open };`,
		"own.cedarschema", `entity Gate { open: Bool }; action pass appliesTo { principal: Gate, resource: Gate };`))
	const open, shut = `{"attrs": {"open": true}, "parents": []}`, `{"attrs": {"open": false}, "parents": []}`
	var history []*bodies
	passes := func(stored *bodies) bool {
		gate := schemas.Entity{Type: "gate", ID: "1"}
		request, err := rules.Actions().Request(&engine.AccessRequest{Action: "pass", Subject: gate, Resource: gate, Stored: stored})
		return err == nil && rules.Evaluate(request).Allowed
	}
	writes := []string{open, open, shut, open, ""}
	var stored sortedmap.Map
	for _, body := range writes {
		stored = stored.With([]sortedmap.Entry{{Key: "Gate 1", Value: body}})
		history = append(history, &bodies{stored})
		for i, snapshot := range slices.Backward(history) { // Requests that are under way have older ones.
			for range 3 {
				Expect(passes(snapshot)).To(Equal(writes[i] == open))
			}
		}
	}
})

// BenchmarkStored decides on documents with an owner and a chain of folders, as assent-bench does over HTTP.
func BenchmarkStored(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(300)) // as on a node
	for _, count := range []int{1000, 1_000_000} {
		var entries []sortedmap.Entry
		var listed []string
		add := func(kind string, id int, attrs string, folder int) {
			members := `"attrs":` + attrs + `,"parents":[]}`
			if folder >= 0 {
				members = fmt.Sprintf(`"attrs":%s,"parents":[{"type":"Drive::Folder","id":"%d"}]}`, attrs, folder)
			}
			if count == 1000 {
				listed = append(listed, fmt.Sprintf(`{"uid":{"type":"Drive::%s","id":"%d"},%s`, kind, id, members))
			} else {
				entries = append(entries, sortedmap.Entry{Key: fmt.Sprintf("Drive::%s %d", kind, id), Value: "{" + members})
			}
		}
		for i := range count {
			if add("Doc", i, fmt.Sprintf(`{"owner":{"type":"Drive::Person","id":"%d"},"level":%d}`, i/100, i%3), i/100); i%100 == 0 {
				add("Person", i/100, `{"level":3}`, -1)
				add("Folder", i/100, `{}`, i/1000)
			}
		}
		stored := &bodies{sortedmap.Map{}.With(entries)}
		rules, err := engine.Load(overlay(`
			@id("owners") permit (principal, action == Drive::Action::"open", resource) when { resource.owner == principal && resource.level <= principal.level };
			@id("vault") @reason("vault") forbid (principal, action == Drive::Action::"open", resource in Drive::Folder::"vault");`,
			"drive.cedarschema", `namespace Drive {
				entity Folder in [Folder];
				entity Person { level: Long };
				entity Doc in [Folder] { owner: Person, level: Long };
				action open appliesTo { principal: Person, resource: Doc };
			}`, engine.EntitiesFile, "["+strings.Join(listed, ",")+"]"))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(map[bool]string{true: "listed", false: "stored"}[listed != nil], func(b *testing.B) {
			b.ReportAllocs()
			began := cputime.Used(b)
			for i := 0; b.Loop(); i++ {
				doc := i * 7919 % count
				request, err := rules.Actions().Request(&engine.AccessRequest{
					Action: "Drive::open", Stored: stored,
					Subject: schemas.Entity{Type: "person", ID: strconv.Itoa(doc / 100)}, Resource: schemas.Entity{Type: "doc", ID: strconv.Itoa(doc)},
				})
				if err != nil || !rules.Evaluate(request).Allowed {
					b.Fatal("denied: ", err)
				}
			}
			b.ReportMetric(float64(cputime.Used(b)-began)/float64(b.N), "cpu-ns/op")
		})
	}
}
