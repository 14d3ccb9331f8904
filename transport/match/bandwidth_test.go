package match

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"tanks/levels"
	"tanks/transport/internal/netsim"
)

func loadDenseSetup(t *testing.T) Setup {
	level, err := os.ReadFile("testdata/dense-40x40.level")
	if err != nil {
		t.Fatal(err)
	}
	return Setup{Level: levels.Selection{Custom: level}}
}

// Play needs about 19 kbit/s for each other peer.
var slowLinks = []struct {
	kbit, playerCount int
	link              netsim.Link
}{
	{24, 2, newRoundTripLink(20 * ms)},
	{32, 2, newRoundTripLink(200 * ms)},
	{64, 3, newRoundTripLink(100 * ms)},
	{128, 2, lan},
	{160, 8, newRoundTripLink(100 * ms)},
	{256, 2, lan},
	{256, 4, netsim.Link{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.25}},
}

func TestLargestLevelJoinsOverASlowLink(t *testing.T) {
	for _, c := range slowLinks {
		t.Run(fmt.Sprintf("%d kbit, %d players", c.kbit, c.playerCount), func(t *testing.T) {
			var durations []time.Duration
			// With loss the duration has a long tail, so the median of several seeds counts.
			seedCount := uint64(1)
			if c.link.Loss > 0 {
				seedCount = 5
			}
			for seed := range seedCount {
				l := newSimCluster(t, 1+seed, c.link)
				setup := loadDenseSetup(t)
				setup.AutoStartPlayerCount = c.playerCount - 1
				host := l.joinPlayers(setup.AutoStartPlayerCount, setup)[0]
				l.RunFor(2 * time.Second)
				guest := l.startGuest(host, newNamedOptions("slow"))
				l.LimitBandwidth(guest.self, 1000*c.kbit)
				durations = append(durations, l.waitUntil("the guest to play", SnapshotTimeout, func() bool { return guest.isSeated() && l.isConverged() }))
				l.assertProgress()
			}
			// The last second of the five is for the DTLS handshake.
			if slices.Sort(durations); durations[len(durations)/2] > 4*time.Second {
				t.Errorf("the joins took %v, expected a median of at most 4 s", durations)
			}
		})
	}
}

func TestLargestLevelIsChosenOverASlowLink(t *testing.T) {
	for _, c := range slowLinks {
		for slowIndex := range 2 {
			t.Run(fmt.Sprintf("%d kbit at peer %d, %d players", c.kbit, slowIndex, c.playerCount), func(t *testing.T) {
				l := newSimCluster(t, 1, c.link)
				// The leader is a guest, so the level travels to the sequencer and back.
				players := l.addPlayers(l.startHost(Options{}, Setup{}), c.playerCount-1)
				l.LimitBandwidth(l.peers[slowIndex].self, 1000*c.kbit)
				l.RunFor(time.Second)
				setup := loadDenseSetup(t)
				players[0].submitCommand(command{Kind: commandConfigure, Setup: &setup})
				l.waitUntil("all peers to have the level", 10*time.Second, func() bool {
					return l.allPeersSatisfy(func(p *simPeer) bool { return p.state.Setup.Level.Custom != nil })
				})
				l.checkNoTakeover()
			})
		}
	}
}

func TestDesyncIsRepairedOverASlowLink(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(40*ms))
	setup := loadDenseSetup(t)
	setup.AutoStartPlayerCount = 2
	guest := l.joinPlayers(2, setup)[1]
	l.LimitBandwidth(guest.self, 48_000)
	l.RunFor(3 * time.Second)
	l.hashes = nil
	guest.state.world.Players[1].Deaths += 1000
	l.waitUntil("the repair", 5*time.Second, func() bool { return guest.repairCount > 0 })
	l.checkNoTakeover()
}

func (l *simCluster) checkNoTakeover() {
	l.Helper()
	l.RunFor(2 * time.Second)
	l.waitUntil("all peers to converge", time.Second, l.isConverged)
	if epoch := l.peers[0].node.GetStats().Epoch; epoch.Number != 1 {
		l.Errorf("the transfer caused a takeover: the epoch is %+v", epoch)
	}
}
