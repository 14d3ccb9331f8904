package ratelimit

import (
	"context"
	"log/slog"
	"sync"

	"golang.org/x/time/rate"
)

// Each distinct message may be logged logBurst times at once, and then logRate times per second.
const (
	logBurst = 20
	logRate  = 0.2
)

// NewLogger returns a logger for events that a remote party can cause. It limits the rate of
// each message separately, so messages must be constants. The first record after a gap has the
// number of dropped records as its "suppressed" attribute. If logger is nil, all are discarded.
func NewLogger(logger *slog.Logger) *slog.Logger {
	if logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(limitedHandler{logger.Handler(), &messageLimits{byMessage: map[string]*messageLimit{}}})
}

type messageLimit struct {
	limiter         *rate.Limiter
	suppressedCount int
}

type messageLimits struct {
	mutex     sync.Mutex
	byMessage map[string]*messageLimit
}

// allowRecord reports whether message may be logged now, and if so how many were dropped before it.
func (l *messageLimits) allowRecord(message string) (suppressedCount int, isAllowed bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	limit := l.byMessage[message]
	if limit == nil {
		limit = &messageLimit{limiter: rate.NewLimiter(logRate, logBurst)}
		l.byMessage[message] = limit
	}
	if !limit.limiter.Allow() {
		limit.suppressedCount++
		return 0, false
	}
	suppressedCount, limit.suppressedCount = limit.suppressedCount, 0
	return suppressedCount, true
}

type limitedHandler struct {
	slog.Handler
	limits *messageLimits // shared with derived handlers
}

func (h limitedHandler) Handle(ctx context.Context, record slog.Record) error {
	suppressedCount, isAllowed := h.limits.allowRecord(record.Message)
	if !isAllowed {
		return nil
	}
	if suppressedCount > 0 {
		record = record.Clone()
		record.AddAttrs(slog.Int("suppressed", suppressedCount))
	}
	return h.Handler.Handle(ctx, record)
}

func (h limitedHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return limitedHandler{h.Handler.WithAttrs(attrs), h.limits}
}

func (h limitedHandler) WithGroup(name string) slog.Handler {
	return limitedHandler{h.Handler.WithGroup(name), h.limits}
}
