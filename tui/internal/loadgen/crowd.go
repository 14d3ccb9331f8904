package loadgen

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// concurrentDialCount is below the number of logins that a server lets wait.
const concurrentDialCount = 16

// Latencies collects the times from a key to the output that shows it. It is safe for concurrent use.
type Latencies struct {
	mutex   sync.Mutex
	samples []time.Duration
	// missedCount counts the turns that never showed, usually because the tank was destroyed first.
	missedCount int
}

func (l *Latencies) addSample(latency time.Duration, wasShown bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if wasShown {
		l.samples = append(l.samples, latency)
	} else {
		l.missedCount++
	}
}

// Summary describes the samples of one interval.
type Summary struct {
	Median, P99, Worst       time.Duration
	SampleCount, MissedCount int
}

// TakeSummary summarizes and discards the samples.
func (l *Latencies) TakeSummary() Summary {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	s := Summary{SampleCount: len(l.samples), MissedCount: l.missedCount}
	if slices.Sort(l.samples); s.SampleCount > 0 {
		s.Median, s.P99, s.Worst = l.samples[s.SampleCount/2], l.samples[s.SampleCount*99/100], l.samples[s.SampleCount-1]
	}
	l.samples, l.missedCount = nil, 0
	return s
}

// Group is a set of players who stay until it is closed.
type Group struct {
	Latencies Latencies
	players   []*Player
	cancel    context.CancelFunc
	tasks     sync.WaitGroup
}

// StartGroup connects playerCount players. hasWelcomePage is false for `tanks host --ssh`.
func StartGroup(ctx context.Context, address string, playerCount int, hasWelcomePage bool) (*Group, error) {
	g := new(Group)
	ctx, g.cancel = context.WithCancel(ctx)
	g.players = make([]*Player, playerCount)
	dials, dialCtx := errgroup.WithContext(ctx)
	dials.SetLimit(concurrentDialCount)
	for index := 0; index < playerCount && dialCtx.Err() == nil; index++ {
		dials.Go(func() error {
			p, err := Dial(address, fmt.Sprint("load", index))
			if g.players[index] = p; err == nil && hasWelcomePage {
				err = p.PressPlay()
			}
			if err != nil {
				return fmt.Errorf("player %d: %w", index, err)
			}
			g.tasks.Go(func() { p.Play(ctx, &g.Latencies) })
			return nil
		})
	}
	err := errors.Join(dials.Wait(), ctx.Err())
	if g.players = slices.DeleteFunc(g.players, func(p *Player) bool { return p == nil }); err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// CountOutput returns the totals of all players.
func (g *Group) CountOutput() (byteCount, packetCount int64) {
	for _, p := range g.players {
		byteCount, packetCount = byteCount+p.ByteCount.Load(), packetCount+p.PacketCount.Load()
	}
	return byteCount, packetCount
}

// Close disconnects the players. It returns an error if the server had disconnected one.
func (g *Group) Close() (err error) {
	g.cancel()
	for _, p := range g.players {
		if err == nil {
			err = p.Err()
		}
		p.Kill()
	}
	g.tasks.Wait()
	return err
}

// stallDuration exceeds the time that the server takes to drop a stalled client.
const stallDuration = 40 * time.Second

// RunChurn keeps workerCount players coming and going until ctx ends, and returns the number of
// visits. One in eight stalls, and of the rest half quit and half are killed, some before they play.
func RunChurn(ctx context.Context, address string, workerCount int) (visitCount int, err error) {
	var workers sync.WaitGroup
	var lastVisit atomic.Int64
	errs := make([]error, workerCount)
	for index := range errs {
		workers.Go(func() {
			for ctx.Err() == nil && errs[index] == nil {
				errs[index] = runVisit(ctx, address, fmt.Sprint("churn", lastVisit.Add(1)), &workers)
			}
		})
	}
	workers.Wait()
	return int(lastVisit.Load()), errors.Join(errs...)
}

func runVisit(ctx context.Context, address, name string, stalledVisits *sync.WaitGroup) error {
	p, err := Dial(address, name)
	if err != nil {
		return err
	}
	if rand.IntN(8) != 0 {
		if err := p.PressPlay(); err != nil {
			p.Kill()
			return err
		}
		playCtx, cancel := context.WithTimeout(ctx, rand.N(8*time.Second))
		defer cancel()
		p.Play(playCtx, new(Latencies))
	}
	switch {
	case rand.IntN(8) == 0:
		p.Stall()
		stalledVisits.Go(func() {
			time.Sleep(stallDuration)
			p.Kill()
		})
	case rand.IntN(2) == 0:
		p.Quit()
	default:
		p.Kill()
	}
	return nil
}
