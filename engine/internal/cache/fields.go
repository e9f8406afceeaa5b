package cache

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"example.com/assent/engine/internal/sets"
	"example.com/assent/schemas"
)

// address points at a fact, or is nil if the fact is absent. Every conversion of an address must
// agree with the kind of the field that gave it.
type address = unsafe.Pointer

// in returns the address of the fact in a struct, or of the given element if the fact is a slice of records.
func (f *field) in(owner address, element int) address {
	if owner == nil {
		return nil
	}
	at := unsafe.Add(owner, f.offset)
	switch {
	case f.pointer:
		return *(*address)(at)
	case f.stride > 0:
		if records := f.slice(owner); element < len(records) {
			return unsafe.Add(address(unsafe.SliceData(records)), uintptr(element)*f.stride)
		}
		return nil
	case f.optional && f.kind == stringKind && *(*string)(at) == "", f.kind == timeKind && (*schemas.Time)(at).IsZero():
		return nil
	case f.optional && f.kind != stringKind && f.isZero(at):
		return nil
	}
	return at
}

// slice returns a slice of records with its element type erased.
func (f *field) slice(owner address) []struct{} { return *(*[]struct{})(unsafe.Add(owner, f.offset)) }

func (f *field) isZero(at address) bool {
	switch f.kind {
	case boolKind:
		return !*(*bool)(at)
	case longKind, durationKind:
		return f.number(at) == 0
	case stringsKind:
		return len(f.strings(at)) == 0
	case idsKind:
		return len(f.ids(at)) == 0
	}
	return false
}

// number returns a Long, or a duration or time in Cedar's milliseconds.
func (f *field) number(at address) int64 {
	switch f.kind {
	case durationKind:
		return (*time.Duration)(at).Milliseconds()
	case timeKind:
		return (*schemas.Time)(at).UnixMilli()
	}
	return int64(*(*int)(at))
}

// strings returns a set of strings, or one string as a set.
func (f *field) strings(at address) []string {
	if f.kind == stringsKind {
		return *(*[]string)(at)
	}
	return (*[1]string)(at)[:]
}

// ids returns a set of IDs, or the ID of an entity as a set.
func (f *field) ids(at address) []schemas.ID {
	if f.kind == idsKind {
		return *(*[]schemas.ID)(at)
	}
	return (*[1]schemas.ID)(unsafe.Add(at, f.idOffset))[:]
}

func (f *field) bool(at address) bool { return *(*bool)(at) }

// maxFactDepth is far more than real facts need, and ends the walk of a cycle.
const maxFactDepth = 16

var (
	errMissing   = errors.New("is missing")
	errOtherKind = errors.New("is another kind of principal")
	errCycle     = errors.New("leads in a circle")
)

// check returns why the facts in a struct do not fit the schema.
func (l *layout) check(owner address, element, depth int) error {
	if l.wantKind != nil && *(*string)(unsafe.Add(owner, l.kindOffset)) != *l.wantKind {
		return errOtherKind
	}
	if depth > maxFactDepth {
		return errCycle
	}
	for _, f := range l.fallible {
		var err error
		switch at := f.in(owner, element); {
		case at == nil:
			if !f.optional {
				err = errMissing
			}
		case f.values != nil:
			if !sets.Subset(f.strings(at), f.values) {
				err = errors.New("must be one of " + strings.Join(f.values, ", "))
			}
		case f.layout != nil:
			err = f.check(at, element, depth+1)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}
