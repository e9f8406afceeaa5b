package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/assent/schemas"
)

// dataset is a made-up directory, and the oracle that knows its answers. It shares no code with what
// is measured. Each space has one agent, which has the same index.
type dataset struct {
	spaces, channels, people, groups, agents []named

	groupsOf [][]int // by person
	grants   []grant
	grantsTo map[ref][]grant
	channel  map[string]int // by ID
}

type named struct {
	id   schemas.ID
	text string
}

// ref is a person or a channel or, if wide, a group or a space.
type ref struct {
	wide  bool
	index int
}

type grant struct {
	subject, target ref
	level           int // an index of levels
}

var levels = []string{"read", "write", "trigger"}

// The shape of a dataset of any size.
const (
	channelsPerSpace = 20
	peoplePerSpace   = 100
	groupsPerSpace   = 5
	grantsPerSpace   = 500
	groupsPerPerson  = 3
	distinctPairs    = 120_000

	read, trigger = 0, 2
)

func newDataset(spaces int) *dataset {
	random := rand.New(rand.NewPCG(1, 1))
	d := &dataset{
		spaces: names(spaces), agents: names(spaces), channels: names(spaces * channelsPerSpace),
		people: names(spaces * peoplePerSpace), groups: names(spaces * groupsPerSpace),
		grantsTo: map[ref][]grant{}, channel: map[string]int{},
	}
	for i, channel := range d.channels {
		d.channel[channel.text] = i
	}
	for range d.people {
		var groups []int
		for len(groups) < groupsPerPerson {
			if group := random.IntN(len(d.groups)); !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
		d.groupsOf = append(d.groupsOf, groups)
	}
	pick := func(narrow, wide []named, share float64) ref {
		if random.Float64() < share {
			return ref{true, random.IntN(len(wide))}
		}
		return ref{false, random.IntN(len(narrow))}
	}
	for range spaces * grantsPerSpace {
		g := grant{pick(d.people, d.groups, 0.3), pick(d.channels, d.spaces, 0.2), random.IntN(len(levels))}
		d.grants, d.grantsTo[g.subject] = append(d.grants, g), append(d.grantsTo[g.subject], g)
	}
	return d
}

func names(n int) []named {
	all := make([]named, n)
	for i := range all {
		id := schemas.NewID()
		all[i] = named{id, id.String()}
	}
	return all
}

func (d *dataset) subject(r ref) (kind string, _ named) {
	if r.wide {
		return "group", d.groups[r.index]
	}
	return "user", d.people[r.index]
}

func (d *dataset) target(r ref) (kind string, _ named) {
	if r.wide {
		return "space", d.spaces[r.index]
	}
	return "channel", d.channels[r.index]
}

func spaceOf(channel int) int { return channel / channelsPerSpace }

// reach returns, in order, the channels where a person has at least a level.
func (d *dataset) reach(person, level int) []int {
	grants := slices.Clone(d.grantsTo[ref{false, person}])
	for _, group := range d.groupsOf[person] {
		grants = append(grants, d.grantsTo[ref{true, group}]...)
	}
	var channels []int
	for _, g := range grants {
		switch {
		case g.level < level:
		case g.target.wide:
			for i := range channelsPerSpace {
				channels = append(channels, g.target.index*channelsPerSpace+i)
			}
		default:
			channels = append(channels, g.target.index)
		}
	}
	slices.Sort(channels)
	return slices.Compact(channels)
}

// pair asks whether a person may trigger in a channel.
type pair struct {
	person, channel int
	allowed         bool
}

// pairs returns n distinct pairs, of which every other one is allowed.
func (d *dataset) pairs(n int) []pair {
	random, seen := rand.New(rand.NewPCG(2, 2)), map[pair]bool{}
	var pairs []pair
	for len(pairs) < n {
		p := pair{random.IntN(len(d.people)), random.IntN(len(d.channels)), len(pairs)%2 == 0}
		reach := d.reach(p.person, trigger)
		if p.allowed && len(reach) > 0 {
			p.channel = reach[random.IntN(len(reach))]
		}
		if slices.Contains(reach, p.channel) == p.allowed && !seen[p] {
			pairs, seen[p] = append(pairs, p), true
		}
	}
	return pairs
}

func (p pair) check(allowed bool) error {
	if allowed != p.allowed {
		return fmt.Errorf("wrong answer %t for person %d in channel %d", allowed, p.person, p.channel)
	}
	return nil
}

// checkReadable holds the channels that were found, in any order, against those that a person may read.
func (d *dataset) checkReadable(person int, found [][]byte) error {
	var channels []int
	for _, id := range found {
		channel, known := d.channel[string(id)]
		if !known {
			return fmt.Errorf("found the unknown channel %q", id)
		}
		channels = append(channels, channel)
	}
	if slices.Sort(channels); !slices.Equal(channels, d.reach(person, read)) {
		return fmt.Errorf("wrong channels for person %d", person)
	}
	return nil
}

// siteRule reads groups, labels and the time. Its times always hold, so that the oracle needs no clock.
const siteRule = `
@id("contractors-stay-out-of-production") @reason("contractor_in_production")
forbid (principal is User, action == Action::"agent.invoke", resource)
when { principal.groups.containsAny(["group-0", "group-1", "group-2", "group-3", "group-4"]) }
when { resource.labels.contains("production") }
when { context.time.hour < 8 || context.time.weekday == "sunday" || context.time.now < datetime("2999-01-01") }
unless { principal.owner };
`

var siteFiles = map[string]string{"site.cedar": siteRule}

func isProduction(space int) bool { return space%2 == 0 }

// underSiteRule returns the pairs with the answers that [siteRule] gives them.
func (d *dataset) underSiteRule(pairs []pair) []pair {
	pairs = slices.Clone(pairs)
	for i, p := range pairs {
		pairs[i].allowed = p.allowed && (slices.Min(d.groupsOf[p.person]) > 4 || !isProduction(spaceOf(p.channel)))
	}
	return pairs
}
