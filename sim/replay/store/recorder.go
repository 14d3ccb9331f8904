// Package store keeps replays on disk: it records matches without blocking them, and
// lists and loads recordings.
package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
)

// Extension is the file extension of recordings in the replay directory.
const Extension = ".replay"

// closeTimeout is how long Close waits for pending writes.
const closeTimeout = 3 * time.Second

// Options configures a Recorder's output. An existing file is never overwritten: the new name
// gets a numeric suffix.
type Options struct {
	// Directory is the replay directory, which is created on demand.
	Directory string
	// Path, if set, is the output file, and overrides the directory.
	Path string
	// OnNotice is called when a recording fails or is written to a file other than Path. It may be
	// called from any goroutine, and must not block.
	OnNotice func(text string)
}

// Recorder writes one file per match. It implements match.Recorder.
type Recorder struct {
	options      Options
	pathWasEmpty bool // isEmptyOrDirectory(Options.Path) at construction
	// flushed is closed once every match so far has been written.
	flushed   chan struct{}
	writer    *replay.Writer // nil between matches
	queue     *writeQueue
	names     replay.Names
	hasFailed atomic.Bool
}

// NewRecorder returns a Recorder. It creates no file until a match starts.
func NewRecorder(o Options) *Recorder {
	if o.OnNotice == nil {
		o.OnNotice = func(string) {}
	}
	r := &Recorder{options: o, pathWasEmpty: isEmptyOrDirectory(o.Path), flushed: make(chan struct{})}
	close(r.flushed)
	return r
}

func (r *Recorder) Snapshot(w *sim.World, title string) {
	if r.writer != nil && r.writer.IsHalfFull() { // rotate the file on a long-running server
		names := r.names
		r.End(replay.Stats{})
		r.names = names
	}
	if r.writer == nil {
		r.startRecording(w.Mode)
	}
	r.writer.WriteSnapshot(w, title)
}

func (r *Recorder) Names(names [sim.MaxSeats]string) {
	if r.names = names; r.writer != nil {
		r.writer.WriteNames(names)
	}
}

func (r *Recorder) Frame(in sim.Inputs, events []sim.Event, after *sim.World) {
	if r.writer != nil {
		r.writer.WriteFrame(in, events, after)
	}
}

func (r *Recorder) End(stats replay.Stats) {
	if r.writer != nil {
		r.writer.WriteEnd(stats)
		r.queue.close(r.writer.Err())
	}
	r.writer, r.queue, r.names = nil, nil, replay.Names{}
}

// Close waits up to closeTimeout for pending writes. Call it after the session has closed.
func (r *Recorder) Close() {
	select {
	case <-r.flushed:
	case <-time.After(closeTimeout):
		r.reportFailure("The end of the recording is lost: " + errBacklogFull.Error())
	}
}

// HasFailed reports whether any part of a recording was lost. It is final after Close.
func (r *Recorder) HasFailed() bool { return r.hasFailed.Load() }

func (r *Recorder) reportFailure(notice string) {
	r.hasFailed.Store(true)
	r.options.OnNotice(notice)
}

func (r *Recorder) startRecording(mode sim.Mode) {
	q, startTime := newWriteQueue(), time.Now()
	r.queue, r.writer = q, replay.NewWriter(q)
	r.writer.WriteNames(r.names)
	previousFlushed, flushed := r.flushed, make(chan struct{})
	r.flushed = flushed
	go func() {
		defer close(flushed)
		defer q.close(nil)
		<-previousFlushed // so that file names are assigned in match order
		file, err := r.createFile(mode, startTime)
		if err != nil {
			r.reportFailure(fmt.Sprintf("This match is not being recorded: %v", err))
			return
		}
		if err := errors.Join(q.copyTo(file), file.Close()); err != nil {
			r.reportFailure(fmt.Sprintf("The recording has stopped: %v", err))
		}
	}()
}

func formatFilePath(dir string, mode sim.Mode, startTime time.Time) string {
	return filepath.Join(dir, startTime.Format("2006-01-02-150405-")+mode.String()+Extension)
}
