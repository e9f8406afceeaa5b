package directory

import (
	"encoding/binary"
	"slices"

	"example.com/assent/schemas"
)

// path is a place and the channel through which it may be seen, with their spaces and the instance. Only
// grants on it are listed, which keeps the facts small however many a principal has.
type path struct {
	places [5]schemas.ID // unused slots name the instance
	tails  [5]tail
}

func (snap *Snapshot) pathTo(place, through schemas.ID) path {
	p := path{places: [5]schemas.ID{place, through}}
	for i, id := range p.places[:2] {
		if id == Instance {
			continue
		}
		if channel := snap.Channel(id); channel != nil {
			p.places[2+i] = channel.SpaceID
		}
	}
	for i, id := range p.places {
		p.tails[i] = tailOf(id)
	}
	return p
}

func (p *path) has(target schemas.ID) bool { return slices.Contains(p.places[:], target) }

// mayHave is a cheap test that rules out nearly all grants before has is asked.
func (p *path) mayHave(t tail) bool {
	return t == p.tails[0] || t == p.tails[1] || t == p.tails[2] || t == p.tails[3] || t == p.tails[4]
}

// tail is the random half of an ID.
type tail uint64

func tailOf(id schemas.ID) tail { return tail(binary.NativeEndian.Uint64(id[8:])) }
