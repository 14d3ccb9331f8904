package ratelimit

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLoggerLimitsEachMessageAndCountsDrops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var output strings.Builder
		logger := NewLogger(slog.New(slog.NewTextHandler(&output, nil)))
		for index := range logBurst + 1000 {
			logger.With("index", index).Warn("flood")
		}
		logger.Warn("other")
		time.Sleep(time.Minute)
		logger.Warn("flood")
		text := output.String()
		if strings.Count(text, "msg=flood") != logBurst+1 || !strings.Contains(text, "msg=other") || !strings.HasSuffix(text, "suppressed=1000\n") {
			t.Errorf("expected %d flood records, one other, and a count of 1000 in:\n%s", logBurst+1, text)
		}
	})
}
