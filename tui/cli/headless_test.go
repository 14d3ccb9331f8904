package cli

import (
	"strings"
	"testing"

	"tanks/transport/match"
)

func TestNoticesArePrintedAfterAMergeShortensTheLog(t *testing.T) {
	var out strings.Builder
	printNotices := newNoticePrinter(&out)
	for _, log := range [][]match.LogEntry{
		{{Sequence: 9, Text: "before"}},
		{{Sequence: 3, Text: "adopted"}},
		{{Sequence: 3, Text: "adopted"}, {Sequence: 4, Text: "after"}},
	} {
		printNotices(&match.View{Log: log})
	}
	if actual := out.String(); strings.Count(actual, "after") != 1 {
		t.Errorf("output = %q, expected the notice that follows the merge, once", actual)
	}
}
