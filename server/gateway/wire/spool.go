package wire

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// spoolMemory is how much of a message is kept in memory.
const spoolMemory = 256 << 10

// ErrTooLarge is the error of a message past its limit.
var ErrTooLarge = errors.New("the message is larger than the limit")

// spool holds one message, in a file without a name if it is large. A message cannot simply be piped
// on: its ID, which says whose it is, may come last, and a slow reader would hold up everyone else
// who shares the server.
type spool struct {
	memory      *bytes.Buffer // all of the message, or what is not yet in the file
	file        *os.File
	size, limit int64
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Write turns line breaks into spaces, which JSON allows, so that any transport can carry the message.
func (s *spool) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size > s.limit {
		return 0, ErrTooLarge
	}
	if s.memory == nil {
		s.memory = buffers.Get().(*bytes.Buffer)
	}
	s.memory.Write(p)
	for _, lineBreak := range []byte("\r\n") {
		for rest := s.memory.Bytes()[s.memory.Len()-len(p):]; ; {
			i := bytes.IndexByte(rest, lineBreak)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i+1:]
		}
	}
	if s.memory.Len() > spoolMemory {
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
	_, err = s.memory.WriteTo(s.file)
	return err
}

// finish ends the writing.
func (s *spool) finish() error {
	if s.file == nil {
		return nil
	}
	defer s.freeMemory()
	return s.flush()
}

func (s *spool) freeMemory() {
	if s.memory != nil {
		s.memory.Reset()
		buffers.Put(s.memory)
		s.memory = nil
	}
}

// span is a range of a message's bytes.
type span struct{ start, end int64 }

func (s span) len() int64 { return s.end - s.start }

// copy writes a part to w. From the file it goes in pieces, which a socket takes without copying them
// here, and each of which gets a deadline of its own.
func (s *spool) copy(w io.Writer, part span) error {
	if s.file == nil {
		_, err := w.Write(s.memory.Bytes()[part.start:part.end])
		return err
	}
	_, err := s.file.Seek(part.start, io.SeekStart)
	for left := part.len(); err == nil && left > 0; left -= spoolMemory {
		_, err = io.CopyN(w, s.file, min(left, spoolMemory))
	}
	return err
}

// small returns a copy of a part, or nil if it is absent or large.
func (s *spool) small(part span) []byte {
	switch {
	case part.len() == 0 || part.len() > spoolMemory:
		return nil
	case s.file == nil:
		return bytes.Clone(s.memory.Bytes()[part.start:part.end])
	}
	read := make([]byte, part.len())
	if _, err := s.file.ReadAt(read, part.start); err != nil {
		return nil
	}
	return read
}

func (s *spool) close() {
	if s.freeMemory(); s.file != nil {
		_ = s.file.Close() // it has no name, so nothing can be lost
	}
}
