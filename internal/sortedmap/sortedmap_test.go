package sortedmap_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/internal/sortedmap"
)

func TestSortedMap(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sorted map")
}

var _ = It("agrees with a plain map as it grows and empties, and leaves earlier versions as they were", func() {
	const keys, rounds = 2000, 120
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	var m sortedmap.Map
	model := map[string]string{}
	for round := range rounds + 1 {
		earlier, earlierModel := m, maps.Clone(model)
		size := []int{0, 1, 5, 300}[random.IntN(4)]
		if round == rounds {
			size = keys
		}
		var changes []sortedmap.Entry
		for _, key := range random.Perm(keys)[:size] {
			change := sortedmap.Entry{Key: strconv.Itoa(key)}
			if delete(model, change.Key); random.IntN(rounds) >= round {
				change.Value = "round " + strconv.Itoa(round)
				model[change.Key] = change.Value
			}
			changes = append(changes, change)
		}
		m = m.With(changes)

		Expect(maps.Collect(earlier.From(""))).To(Equal(earlierModel))
		found := map[string]string{}
		for key := range keys {
			if value := m.Get(strconv.Itoa(key)); value != "" {
				found[strconv.Itoa(key)] = value
			}
		}
		Expect(found).To(Equal(model))
		start, rest := strconv.Itoa(random.IntN(keys)), []string{}
		for key := range m.From(start) {
			rest = append(rest, key)
		}
		Expect(rest).To(Equal(slices.DeleteFunc(append([]string{}, slices.Sorted(maps.Keys(model))...), func(key string) bool { return key < start })))
	}
	Expect(model).To(BeEmpty())
})
