package play

import (
	"fmt"
	"time"

	"tanks/transport/match"
	"tanks/transport/pathmux"
	"tanks/tui/advice"
)

// netStatsOverlay shows the lockstep node's statistics over the battle.
type netStatsOverlay struct {
	sampledAt                time.Time
	bytesReceived, bytesSent int     // at sampledAt
	receiveRate, sendRate    float64 // kB/s, in the interval that ended at sampledAt
}

// sampleRates updates the rates, at most once per second.
func (o *netStatsOverlay) sampleRates(view *match.View, now time.Time) {
	stats, elapsed := view.NetworkStats, now.Sub(o.sampledAt)
	if elapsed < time.Second {
		return
	}
	// The totals decrease when a peer is removed.
	toRate := func(byteCount int) float64 { return float64(max(byteCount, 0)) / 1000 / elapsed.Seconds() }
	*o = netStatsOverlay{now, stats.BytesReceived, stats.BytesSent, toRate(stats.BytesReceived - o.bytesReceived), toRate(stats.BytesSent - o.bytesSent)}
}

func (o *netStatsOverlay) formatLines(view *match.View) []string {
	stats := view.NetworkStats
	lines := []string{
		fmt.Sprintf("turn %d, length %d, sync %s", stats.Turn, stats.TurnLength, view.Setup.Sync),
		fmt.Sprintf("pending %d, confirmed %d/%d", stats.PendingInputCount, stats.ConfirmedPeerCount, stats.AwaitedPeerCount),
		fmt.Sprintf("predicted %d frames ahead", int32(view.Predicted.Frame-view.Confirmed.Frame)),
		fmt.Sprintf("loss %.0f%%, late inputs %d", 100*stats.LossRate, view.Stats.LateInputs),
		fmt.Sprintf("in %.1f kB/s, out %.1f kB/s", o.receiveRate, o.sendRate),
		fmt.Sprintf("stalled %d, desyncs %d", view.Stats.StalledFrames, view.Stats.Desyncs),
	}
	for _, peer := range view.Peers {
		if peer.Link.Path != pathmux.NoPath && !peer.Spectator {
			lines = append(lines, advice.DescribeLink(peer))
		}
	}
	return lines
}
