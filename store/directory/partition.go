package directory

// partition divides the numbers below some n into classes. Splitting it by a set, and taking that
// back, cost as much as the set is large, however large the classes are.
type partition struct {
	order    []int // each class is a range of it
	position []int // in order, by number
	classOf  []int // by number
	classes  []class
}

type class struct {
	start, end    int
	parent, child int // the class that it was split from, and the last that was split from it
}

// newPartition returns one class of n numbers.
func newPartition(n int) *partition {
	p := &partition{order: make([]int, n), position: make([]int, n), classOf: make([]int, n), classes: []class{{end: n}}}
	for i := range n {
		p.order[i], p.position[i] = i, i
	}
	return p
}

// members returns a class, which may be empty, in no order. The next split overwrites it.
func (p *partition) members(c int) []int { return p.order[p.classes[c].start:p.classes[c].end] }

// split moves the set's members of each class to a new one. It leaves alone the classes below from.
func (p *partition) split(set []int, from int) {
	fresh := len(p.classes)
	for _, member := range set {
		c := p.classOf[member]
		if c < from || c >= fresh {
			continue
		}
		if p.classes[c].child < fresh {
			p.classes[c].child = len(p.classes)
			p.classes = append(p.classes, class{start: p.classes[c].end, end: p.classes[c].end, parent: c})
		}
		parent := &p.classes[c]
		parent.end--
		p.classes[parent.child].start--
		last, at := p.order[parent.end], p.position[member]
		p.order[at], p.position[last] = last, at
		p.order[parent.end], p.position[member], p.classOf[member] = member, parent.end, parent.child
	}
}

// rejoin takes back the splits since there were n classes.
func (p *partition) rejoin(n int) {
	for c := len(p.classes) - 1; c >= n; c-- {
		child := p.classes[c]
		for _, member := range p.members(c) {
			p.classOf[member] = child.parent
		}
		p.classes[child.parent].end, p.classes[child.parent].child = child.end, 0
	}
	p.classes = p.classes[:n]
}
