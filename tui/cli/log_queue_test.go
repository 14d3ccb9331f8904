package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

func TestLogQueueDropsRecordsInsteadOfBlocking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, writer := io.Pipe()
		q := newLogQueue(writer)
		defer close(q.records)
		for index := range 2 * cap(q.records) {
			fmt.Fprintln(q, index)
		}
		q.flushRecords() // times out, because nothing reads yet
		go func() {
			q.flushRecords()
			writer.Close()
		}()
		output, _ := io.ReadAll(reader)
		if lineCount := strings.Count(string(output), "\n"); lineCount < cap(q.records) || lineCount > cap(q.records)+1 || !strings.HasPrefix(string(output), "0\n1\n") {
			t.Errorf("%d lines were written, expected the first %d", lineCount, cap(q.records))
		}
	})
}
