package wire

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// spoolMemory is how much of a message is kept in memory.
const spoolMemory = 256 << 10

// ErrTooLarge is the error of a message past its limit.
var ErrTooLarge = errors.New("the message is larger than the limit")

// spool holds one message, in a file without a name if it is large. A message cannot simply be piped
// on: its ID, which says whose it is, may come last, and a slow reader would hold up everyone else
// who shares the server.
type spool struct {
	memory      []byte // all of the message, or what is not yet in the file
	file        *os.File
	size, limit int64
}

// Write turns line breaks into spaces, which JSON allows, so that any transport can carry the message.
func (s *spool) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size > s.limit {
		return 0, ErrTooLarge
	}
	s.memory = append(s.memory, p...)
	for _, lineBreak := range []byte("\r\n") {
		for rest := s.memory[len(s.memory)-len(p):]; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	if len(s.memory) > spoolMemory {
		return len(p), s.flush()
	}
	return len(p), nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "assent-result-"); err != nil {
			return err
		}
		if err := os.Remove(s.file.Name()); err != nil {
			return err
		}
	}
	_, err = s.file.Write(s.memory)
	s.memory = s.memory[:0]
	return err
}

// finish ends the writing.
func (s *spool) finish() error {
	if s.file == nil {
		return nil
	}
	err := s.flush()
	s.memory = nil
	return err
}

// span is a range of a message's bytes.
type span struct{ start, end int64 }

func (s span) len() int64 { return s.end - s.start }

func (s *spool) copy(w io.Writer, part span) (err error) {
	if s.file == nil {
		_, err = w.Write(s.memory[part.start:part.end])
	} else {
		_, err = io.Copy(w, io.NewSectionReader(s.file, part.start, part.len()))
	}
	return err
}

// small returns a part that is expected to fit in memory, or nil.
func (s *spool) small(part span) []byte {
	if s.file == nil {
		return s.memory[part.start:part.end]
	}
	var b bytes.Buffer
	if part.len() > spoolMemory || s.copy(&b, part) != nil {
		return nil
	}
	return b.Bytes()
}

// Close frees the message's file, if it has one.
func (s *spool) Close() {
	if s.file != nil {
		_ = s.file.Close() // it has no name, so nothing can be lost
	}
}
