package engine

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/assent/schemas"
)

// Record is one line of the decision log.
type Record struct {
	Time     schemas.Time `json:"time,omitzero"`
	Digest   string       `json:"digest"` // of the rules that decided
	Request  Request      `json:"request"`
	Decision Decision     `json:"decision"`
}

// MaxRecordBytes is the longest line that a [DecisionLog] reads.
const MaxRecordBytes = 1 << 20

// DecisionLog reads records, one line at a time.
type DecisionLog struct {
	lines   *bufio.Scanner
	line    int
	text    []byte
	options json.Options

	// Most of a line is entities that earlier lines had too, and decoding them is most of the work.
	entities map[string]types.Entity // by their JSON
	size     int                     // of that JSON, up to about MaxRecordBytes
}

// NewDecisionLog returns a log that stands before its first record.
func NewDecisionLog(in io.Reader) *DecisionLog {
	l := &DecisionLog{lines: bufio.NewScanner(in), entities: map[string]types.Entity{}}
	l.lines.Buffer(nil, MaxRecordBytes)
	l.options = json.WithUnmarshalers(json.UnmarshalFromFunc(l.decodeEntities))
	return l
}

// Next moves to the next line that is not blank. It returns false at the end, and at an error.
func (l *DecisionLog) Next() bool {
	for l.line++; l.lines.Scan(); l.line++ {
		if l.text = bytes.TrimSpace(bytes.TrimPrefix(l.lines.Bytes(), []byte("\uFEFF"))); len(l.text) > 0 {
			return true
		}
	}
	return false
}

// Line returns the number of the current line.
func (l *DecisionLog) Line() int { return l.line }

// Err returns why [DecisionLog.Next] stopped, unless that was the end.
func (l *DecisionLog) Err() error {
	err := l.lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d: longer than %d MiB", l.line, MaxRecordBytes>>20)
	}
	return err
}

// ErrTorn marks a line that is not whole JSON, as a write leaves it when the disk is full.
var ErrTorn = errors.New("it is torn")

var recordStart = regexp.MustCompile(`\{"time":"[^"]*","digest":"`)

// Salvage returns the whole record that was appended to a torn line, if one was.
func (l *DecisionLog) Salvage() (Record, bool) {
	starts := recordStart.FindAllIndex(l.text, -1)
	if len(starts) == 0 {
		return Record{}, false
	}
	l.text = l.text[starts[len(starts)-1][0]:]
	record, err := l.Record()
	return record, err == nil
}

// Record decodes the current line.
func (l *DecisionLog) Record() (record Record, err error) {
	err = json.Unmarshal(l.text, &record, l.options)
	if r := record.Request; err == nil && (r.Principal.IsZero() || r.Action.IsZero() || r.Resource.IsZero()) {
		err = errors.New("it needs a request with a principal, an action and a resource")
	}
	if err != nil && !jsontext.Value(l.text).IsValid(jsontext.AllowDuplicateNames(true)) {
		err = ErrTorn
	}
	if err != nil {
		return Record{}, fmt.Errorf("line %d: not a decision record: %w", l.line, err)
	}
	return record, nil
}

func (l *DecisionLog) decodeEntities(decoder *jsontext.Decoder, into *types.EntityMap) error {
	var texts []jsontext.Value
	if err := json.UnmarshalDecode(decoder, &texts); err != nil {
		return err
	}
	if l.size > MaxRecordBytes {
		clear(l.entities)
		l.size = 0
	}
	*into = make(types.EntityMap, len(texts))
	for _, text := range texts {
		entity, known := l.entities[string(text)]
		if !known {
			if err := entity.UnmarshalJSON(text); err != nil {
				return err
			}
			l.entities[string(text)], l.size = entity, l.size+len(text)
		}
		if earlier, twice := (*into)[entity.UID]; twice && !earlier.Equal(entity) {
			return fmt.Errorf("%s is given twice", entity.UID)
		}
		(*into)[entity.UID] = entity
	}
	return nil
}
