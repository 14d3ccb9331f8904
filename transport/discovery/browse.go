package discovery

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"tanks/transport/internal/mdns"
)

const (
	// findTimeout is how long Find waits for the first game.
	findTimeout = 2 * time.Second
	// collectionDelay is how long Find waits for more games after the first.
	collectionDelay = 150 * time.Millisecond
)

// ErrMulticastUnavailable means that this machine cannot send multicast.
var ErrMulticastUnavailable = errors.New("multicast is unavailable")

// ErrNoGames means that Find received no response. A network that drops multicast is indistinguishable.
var ErrNoGames = errors.New("no game answered the mDNS query")

// Find returns at least one currently advertised game, or an error.
func Find(ctx context.Context) ([]Game, error) {
	browseCtx, stop := context.WithCancel(ctx)
	defer stop()
	lists, err := Browse(browseCtx)
	if err != nil {
		return nil, err
	}
	timeout := time.AfterFunc(findTimeout, stop)
	defer timeout.Stop()
	var games []Game
	for list := range lists {
		if games == nil {
			timeout.Reset(collectionDelay)
		}
		games = list
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(games) == 0:
		return nil, ErrNoGames
	}
	return games, nil
}

// Browse returns a channel that receives the games, sorted by name, on each change. A slow
// reader receives only the newest list. The channel is closed when ctx is done.
func Browse(ctx context.Context) (<-chan []Game, error) {
	instanceLists, err := mdns.Browse(ctx, serviceType)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMulticastUnavailable, err)
	}
	gameLists := make(chan []Game, 1)
	go func() {
		defer close(gameLists)
		previous := []Game{}
		for instances := range instanceLists {
			games := buildGameList(instances)
			if reflect.DeepEqual(games, previous) {
				continue
			}
			select {
			case <-gameLists: // discard the unread list
			default:
			}
			previous = games
			gameLists <- games
		}
	}()
	return gameLists, nil
}

// ErrLoopbackOnly is for callers that refuse to browse because they are bound to loopback.
var ErrLoopbackOnly = errors.New("mDNS discovery is unavailable: the listen address is loopback")
