package match

import (
	"testing"
	"time"

	"tanks/transport/lockstep"
)

func TestPersistentDesyncIsReportedThreeTimes(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	players := l.startDeathmatch(2, lockstep.Auto)
	host, guest := players[0], players[1]
	l.hashes = nil
	for range 20 {
		guest.state.world.Players[1].Deaths++
		l.RunFor(500 * time.Millisecond)
	}
	if reportCount, noticeCount := len(guest.reports), host.countLogSuffix("has been repaired"); reportCount != 3 || noticeCount != 3 {
		t.Errorf("%d reports and %d notices, expected 3 of each", reportCount, noticeCount)
	}
	if desyncCount := host.buildView().Stats.Desyncs; desyncCount != 20 {
		t.Errorf("the host counts %d desyncs, expected 20", desyncCount)
	}
}
