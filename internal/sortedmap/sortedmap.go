// Package sortedmap is an immutable map of strings, for millions of entries. They lie packed in pages
// without pointers, so the garbage collector has little to mark, and a change copies only the pages
// that it touches.
package sortedmap

import (
	"hash/maphash"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
)

// Map never changes, and is safe for concurrent use. The zero Map is empty.
type Map struct {
	pages   []page
	version uint64
}

var versions atomic.Uint64

// Version returns a number that only copies of this map share.
func (m Map) Version() uint64 { return m.version }

// Entry is a key with its value. The empty value stands for none.
type Entry struct{ Key, Value string }

// pageSize is the most entries in a page. No page is empty.
const pageSize = 64

type page struct {
	first  string   // a copy of the first key, so that finding a page reads no other
	text   string   // a byte of each key's hash, and then each key followed by its value
	bounds []uint32 // where each key and value begins, and where the last ends
}

var seed = maphash.MakeSeed()

func hashByte(key string) byte { return byte(maphash.String(seed, key)) }

func (p *page) len() int { return len(p.bounds) / 2 }

func (p *page) key(i int) string { return p.text[p.bounds[2*i]:p.bounds[2*i+1]] }

func (p *page) value(i int) string { return p.text[p.bounds[2*i+1]:p.bounds[2*i+2]] }

// pageOf returns the index of the page to which key belongs. The map must not be empty.
func (m Map) pageOf(key string) int {
	return sort.Search(len(m.pages)-1, func(i int) bool { return m.pages[i+1].first > key })
}

func (p *page) seek(key string) int {
	return sort.Search(p.len(), func(i int) bool { return p.key(i) >= key })
}

// Get returns the value of key, or "".
func (m Map) Get(key string) string {
	if len(m.pages) == 0 {
		return ""
	}
	// The hashes lie side by side, where each step of a binary search would wait for memory.
	p, hash := &m.pages[m.pageOf(key)], hashByte(key)
	for i := range p.len() {
		if p.text[i] == hash && p.key(i) == key {
			return p.value(i)
		}
	}
	return ""
}

// From yields the entries in the order of their keys, beginning with the first that is not below key.
func (m Map) From(key string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		if len(m.pages) == 0 {
			return
		}
		for _, p := range m.pages[m.pageOf(key):] {
			for i := p.seek(key); i < p.len(); i++ {
				if !yield(p.key(i), p.value(i)) {
					return
				}
			}
		}
	}
}

// With returns the map with these entries set or removed. Their keys must differ. It sorts changes.
func (m Map) With(changes []Entry) Map {
	slices.SortFunc(changes, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	if len(m.pages) == 0 {
		return Map{appendMerged(nil, &page{}, changes), versions.Add(1)}
	}
	pages, done := make([]page, 0, len(m.pages)+len(changes)/pageSize+1), 0
	for len(changes) > 0 {
		i, n := m.pageOf(changes[0].Key), len(changes)
		if i+1 < len(m.pages) {
			n = sort.Search(n, func(j int) bool { return changes[j].Key >= m.pages[i+1].first })
		}
		pages = appendMerged(append(pages, m.pages[done:i]...), &m.pages[i], changes[:n])
		changes, done = changes[n:], i+1
	}
	return Map{append(pages, m.pages[done:]...), versions.Add(1)}
}

// appendMerged appends what becomes of old after the changes: any number of pages of even size.
func appendMerged(pages []page, old *page, changes []Entry) []page {
	entries, i := make([]Entry, 0, old.len()+len(changes)), 0
	for _, change := range changes {
		for ; i < old.len() && old.key(i) <= change.Key; i++ {
			if old.key(i) != change.Key {
				entries = append(entries, Entry{old.key(i), old.value(i)})
			}
		}
		if change.Value != "" {
			entries = append(entries, change)
		}
	}
	for ; i < old.len(); i++ {
		entries = append(entries, Entry{old.key(i), old.value(i)})
	}
	for left := (len(entries) + pageSize - 1) / pageSize; left > 0; left-- {
		n := len(entries) / left
		pages, entries = append(pages, pack(entries[:n])), entries[n:]
	}
	return pages
}

func pack(entries []Entry) page {
	hashes, parts := make([]byte, len(entries)), make([]string, 1, 2*len(entries)+1)
	for i, entry := range entries {
		hashes[i], parts = hashByte(entry.Key), append(parts, entry.Key, entry.Value)
	}
	parts[0] = string(hashes)
	bounds, end := make([]uint32, len(parts)), 0
	for i, part := range parts {
		end += len(part)
		bounds[i] = uint32(end)
	}
	return page{strings.Clone(entries[0].Key), strings.Join(parts, ""), bounds}
}
