package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tanks/sim"
)

// createFile opens the output file for a match.
func (r *Recorder) createFile(mode sim.Mode, startTime time.Time) (*os.File, error) {
	path := r.options.Path
	if path == "" {
		if err := os.MkdirAll(r.options.Directory, 0o700); err != nil {
			return nil, err
		}
		return createUniqueFile(formatFilePath(r.options.Directory, mode, startTime))
	}
	// An empty file that appeared after NewRecorder belongs to another process that has not yet written to it.
	if r.pathWasEmpty && isEmptyOrDirectory(path) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	file, err := createUniqueFile(path)
	if err == nil && file.Name() != path {
		r.options.OnNotice(fmt.Sprintf("%s exists, so this match is recorded to %s", path, file.Name()))
	}
	return file, err
}

// CheckWritable returns an error if a Recorder could not open its file for
// Options.Path. It leaves no file behind.
func CheckWritable(path string) error {
	if !isEmptyOrDirectory(path) {
		file, err := os.CreateTemp(filepath.Dir(path), ".tanks-*")
		if err != nil {
			return errors.Unwrap(err) // the temporary name would mislead
		}
		return errors.Join(file.Close(), os.Remove(file.Name()))
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil // opening would block, and closing would send EOF to the reader
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return errors.Unwrap(err)
	}
	return file.Close()
}

// isEmptyOrDirectory reports whether path is an empty file (as mktemp creates), a device, or a
// directory. A directory is included so that opening it returns a descriptive error.
func isEmptyOrDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() == 0 || info.IsDir())
}

// createUniqueFile creates path exclusively. If it exists, the suffixes -2, -3 and so on are
// tried before the extension.
func createUniqueFile(path string) (*os.File, error) {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		path = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
}

// maxBacklogBytes holds hours of real-time play, or seconds of an unpaced match.
const maxBacklogBytes = 4 << 20

var errBacklogFull = errors.New("disk writes are too slow")

// writeQueue is a bounded buffer between the match loop, which must not block, and file writes, which may.
type writeQueue struct {
	mutex   sync.Mutex
	cond    sync.Cond
	pending []byte
	closed  bool
	err     error // the cause of an early close
}

func newWriteQueue() *writeQueue {
	q := new(writeQueue)
	q.cond.L = &q.mutex
	return q
}

func (q *writeQueue) Write(b []byte) (int, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	defer q.cond.Signal()
	if !q.closed && len(q.pending)+len(b) > maxBacklogBytes {
		q.closed, q.err = true, errBacklogFull
	}
	if q.closed {
		return 0, io.ErrClosedPipe
	}
	q.pending = append(q.pending, b...)
	return len(b), nil
}

func (q *writeQueue) close(cause error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if !q.closed {
		q.closed, q.err = true, cause
	}
	q.cond.Signal()
}

// copyTo writes pending data to w as it arrives, until the queue is closed and drained.
func (q *writeQueue) copyTo(w io.Writer) error {
	var batch []byte
	for {
		q.mutex.Lock()
		for len(q.pending) == 0 && !q.closed {
			q.cond.Wait()
		}
		batch, q.pending = q.pending, batch[:0]
		cause := q.err
		q.mutex.Unlock()
		if len(batch) == 0 {
			return cause
		}
		if _, err := w.Write(batch); err != nil {
			return err
		}
	}
}
