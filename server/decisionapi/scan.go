package decisionapi

import (
	"strings"

	"example.com/assent/internal/keyring"
	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store"
	"example.com/assent/store/directory"
)

// boundedScan ends a page of a search after entities.max_search_candidates. The token for the next page
// then names an entity that the caller may not know of, so it is sealed.
type boundedScan struct {
	r       *api.Request
	list    string // what is being searched for
	start   string
	tried   int
	stopped bool
	last    string
}

const sealedMark = "~"

// open unseals a page token from [boundedScan.next]. It returns any other token unchanged.
func (s *boundedScan) open(token string) (string, error) {
	sealed, isSealed := strings.CutPrefix(token, sealedMark)
	if !isSealed {
		return token, nil
	}
	text, err := s.r.Tx.Keys.Open(directory.Nowhere, sealed)
	start, ours := strings.CutPrefix(string(text), keyring.Digest(s.list))
	if s.start = start; err != nil || !ours {
		return "", schemas.NewProblem(schemas.CodeCursorInvalid, "")
	}
	return "", nil
}

func (s *boundedScan) of(all candidates) candidates {
	return func(span store.Span[string]) ([]string, error) {
		span.After = max(span.After, s.start)
		if s.tried >= s.r.Settings.Entities.MaxSearchCandidates {
			s.stopped, s.last = true, span.After
			return nil, nil
		}
		s.tried += span.Limit
		return all(span)
	}
}

// next returns the token of the next page, given that of the list.
func (s *boundedScan) next(token string) string {
	if !s.stopped {
		return token
	}
	return sealedMark + s.r.Tx.Keys.Seal(directory.Nowhere, []byte(keyring.Digest(s.list)+s.last))
}
