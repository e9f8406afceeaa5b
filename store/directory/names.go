package directory

import (
	"crypto/sha256"
	"strings"

	"example.com/assent/schemas"
)

// The prefixes of a name that says what kind of name it is.
const (
	byHandle     = "handle:"
	byExternalID = "external_id:"
)

// Named returns the principal of that kind whose ID, handle or external ID is name, or the zero ID. A name
// that is the handle of one and the external ID of another names nobody, unless a prefix says which is meant.
func (snap *Snapshot) Named(kind schemas.PrincipalKind, name string) (found schemas.ID) {
	if id, err := schemas.ParseID(name); err == nil && snap.Is(id, kind) {
		return id
	}
	names := []string{byHandle + name, byExternalID + name}
	if strings.HasPrefix(name, byHandle) || strings.HasPrefix(name, byExternalID) {
		names = []string{name}
	}
	for _, name := range names {
		for _, id := range snap.named.get(nameKey(name)) {
			switch {
			case !snap.Is(id, kind):
			case !found.IsZero() && found != id:
				return schemas.ID{}
			default:
				found = id
			}
		}
	}
	return found
}

// nameKey hashes a name with its prefix, since tables are keyed by IDs.
func nameKey(name string) schemas.ID {
	if strings.HasPrefix(name, byHandle) {
		name = strings.ToLower(name)
	}
	sum := sha256.Sum256([]byte(name))
	return schemas.ID(sum[:len(schemas.ID{})])
}

// nameKeys returns the keys under which a principal, which may be nil, is found.
func (p *Principal) nameKeys() []schemas.ID {
	switch {
	case p == nil:
		return nil
	case p.ExternalID == "":
		return []schemas.ID{nameKey(byHandle + p.Handle)}
	}
	return []schemas.ID{nameKey(byHandle + p.Handle), nameKey(byExternalID + p.ExternalID)}
}
