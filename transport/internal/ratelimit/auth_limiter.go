package ratelimit

import (
	"context"
	"net/netip"
	"time"
)

// A failed attempt delays later ones: at most 4 a second per source, and 20 a second in total.
const (
	SourcePenalty = 250 * time.Millisecond
	GlobalPenalty = 50 * time.Millisecond
)

// AuthLimiter throttles brute-force attempts on a join code without a lockout. Attempts queue
// for a semaphore, which a correct one releases immediately and a wrong one holds for a
// penalty. So valid clients may share an address with an attacker. It is safe for concurrent
// use.
type AuthLimiter struct {
	perSource *PerSource[semaphore]
	global    semaphore
}

// NewAuthLimiter returns a limiter with no pending penalty.
func NewAuthLimiter() *AuthLimiter {
	return &AuthLimiter{NewPerSource(newSemaphore), newSemaphore()}
}

// ThrottleAttempt waits for the penalties of earlier attempts and returns isCorrect, or
// ctx.Err(). The caller must not reveal the outcome to the client before it returns.
func (l *AuthLimiter) ThrottleAttempt(ctx context.Context, from netip.Addr, isCorrect bool) (bool, error) {
	source := l.perSource.GetEntry(from)
	if err := source.acquire(ctx); err != nil {
		return false, err
	}
	if err := l.global.acquire(ctx); err != nil {
		source.release()
		return false, err
	}
	if isCorrect {
		l.global.release()
		source.release()
	} else {
		time.AfterFunc(GlobalPenalty, l.global.release)
		time.AfterFunc(SourcePenalty, source.release)
	}
	return isCorrect, nil
}

// semaphore is a binary semaphore that is acquired in FIFO order.
type semaphore chan struct{}

func newSemaphore() semaphore { return make(semaphore, 1) }

func (s semaphore) acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s semaphore) release() { <-s }
