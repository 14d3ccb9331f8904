package transport

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"tanks/transport/joincode"
)

// attemptDelay staggers the attempts of JoinAny, so that a host with several
// working addresses is normally joined at the first (RFC 8305, section 5).
const attemptDelay = 100 * time.Millisecond

// JoinAny calls [Endpoint.Join] concurrently for addrs, which are in order of
// preference, and returns the first success. It fails only when every attempt has.
//
// After a success the endpoint accepts new peers only on the network by which it
// joined, so that a guest does not expose the game to its other networks.
func (e *Endpoint) JoinAny(ctx context.Context, addrs []netip.AddrPort, code joincode.Code) (Fingerprint, error) {
	type result struct {
		index       int
		fingerprint Fingerprint
		err         error
	}
	if len(addrs) == 0 {
		return Fingerprint{}, ErrNoResponse
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan result, len(addrs))
	for index, addr := range addrs {
		go func() {
			sleepContext(ctx, time.Duration(index)*attemptDelay)
			fingerprint, err := e.Join(ctx, addr, code)
			results <- result{index, fingerprint, err}
		}()
	}
	errs := make([]error, len(addrs))
	for range addrs {
		r := <-results
		if r.err == nil {
			e.restrictToNetworkOf(addrs[r.index].Addr())
			return r.fingerprint, nil
		}
		errs[r.index] = r.err
	}
	if err := ctx.Err(); err != nil {
		return Fingerprint{}, err
	}
	return Fingerprint{}, slices.MaxFunc(errs, func(a, b error) int { return getErrorPriority(a) - getErrorPriority(b) })
}

// getErrorPriority is highest for the errors that the right code would resolve.
func getErrorPriority(err error) int {
	switch {
	case errors.Is(err, ErrCodeRequired), errors.Is(err, ErrWrongCode):
		return 2
	case errors.Is(err, ErrNoResponse), errors.Is(err, ErrSelfConnection):
		return 0
	}
	return 1
}
