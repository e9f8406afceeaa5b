package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

const pollInterval = 10 * time.Millisecond

var errLocked = errors.New("locked by another process")

// tryLock takes the lock on a file. It lasts until every process that has the returned file open
// has closed it or died, so unlike a pid file it cannot go stale.
func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = errLocked
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// awaitLock is tryLock that waits, after calling onBusy once.
func awaitLock(ctx context.Context, path string, onBusy func()) (*os.File, error) {
	file, err := tryLock(path)
	if errors.Is(err, errLocked) {
		onBusy()
	}
	for errors.Is(err, errLocked) {
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", err, ctx.Err())
		case <-time.After(pollInterval):
			file, err = tryLock(path)
		}
	}
	return file, err
}
