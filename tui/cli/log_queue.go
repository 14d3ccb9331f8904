package cli

import (
	"bytes"
	"io"
	"time"
)

// logQueue is an io.Writer that never blocks, so that a full pipe or a stopped terminal cannot
// stall a server. It drops the records that do not fit.
type logQueue struct{ records chan logRecord }

// logRecord is data to write, or else a request to signal once all earlier data is written.
type logRecord struct {
	data    []byte
	flushed chan struct{}
}

func newLogQueue(out io.Writer) logQueue {
	const queueLength = 4096
	q := logQueue{make(chan logRecord, queueLength)}
	go func() {
		for record := range q.records {
			if record.flushed != nil {
				close(record.flushed)
			} else {
				out.Write(record.data)
			}
		}
	}()
	return q
}

func (q logQueue) Write(data []byte) (int, error) {
	select {
	case q.records <- logRecord{data: bytes.Clone(data)}:
	default:
	}
	return len(data), nil
}

// flushRecords waits up to one second for the queued records to be written.
func (q logQueue) flushRecords() {
	flushed, timeout := make(chan struct{}), time.After(time.Second)
	select {
	case q.records <- logRecord{flushed: flushed}:
	case <-timeout:
		return
	}
	select {
	case <-flushed:
	case <-timeout:
	}
}
