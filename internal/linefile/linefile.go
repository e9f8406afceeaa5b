// Package linefile appends lines to a file that other processes may append to as well.
package linefile

import (
	"io"
	"os"
	"sync"
	"time"
)

// File starts each write on a line of its own, also after a full disk or a crash has torn the last one.
type File struct {
	mu   sync.Mutex
	file *os.File
	// reader is nil for a pipe or a device, and for a file that may only be written.
	reader *os.File
	// size is where the file ended when it was last seen, and torn whether that was within a line.
	size int64
	torn bool
}

// Open opens or creates a file that only its owner may read.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		f.reader, _ = os.Open(path)
	}
	return f, nil
}

// Write appends whole lines, in one write.
func (f *File) Write(lines []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if size := f.end(); f.reader != nil && size != f.size {
		f.size, f.torn = size, f.tornAt(size)
	}
	out := lines
	if f.torn {
		out = append([]byte{'\n'}, lines...)
	}
	n, err := f.file.Write(out)
	if n > 0 {
		f.size, f.torn = f.size+int64(n), out[n-1] != '\n'
	}
	return max(n-len(out)+len(lines), 0), err
}

func (f *File) end() int64 {
	size, _ := f.reader.Seek(0, io.SeekEnd) // without a reader it is zero
	return size
}

// tornAt reports whether the file ends within a line that nobody is still writing.
func (f *File) tornAt(size int64) bool {
	var last [1]byte
	if _, err := f.reader.ReadAt(last[:], size-1); err != nil || last[0] == '\n' {
		return false
	}
	time.Sleep(5 * time.Millisecond)
	return f.end() == size
}

// Close closes the file, which holds nothing back.
func (f *File) Close() error {
	_ = f.reader.Close() // it may be nil
	return f.file.Close()
}
