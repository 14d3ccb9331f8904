package sim

type FeedKind uint8

const (
	NoFeedEntry FeedKind = iota
	TankDestroyed
	DropTaken
	BaseHit
	BaseDestroyed
	FlagTaken
	FlagDropped
	FlagReturned
	FlagCaptured
	TankHit       // a player or a Boss was damaged and has Count armor left
	StreakReached // Actor has Count kills since their last death
	ZoneCaptured  // Actor has taken the hill
	ZoneMoved     // the hill has moved
	ZoneClosing   // the safe area has started to shrink
	BossArrived   // Actor is the Boss
)

// FeedEntry is one line of the feed.
type FeedEntry struct {
	Kind       FeedKind
	Frame      Frame
	Actor      TankID
	Victim     TankID
	ActorKind  Kind
	VictimKind Kind
	Drop       DropKind
	Team       Team  // whose base or flag
	Cause      Cause // of TankDestroyed and TankHit
	Count      uint16
}

func (w *World) appendFeedEntry(entry FeedEntry) {
	entry.Frame = w.Frame
	copy(w.Feed[1:], w.Feed[:])
	w.Feed[0] = entry
}

// appendHitEntry appends a TankHit entry and removes the previous one with the same victim, so that
// repeated hits do not displace the other entries.
func (w *World) appendHitEntry(entry FeedEntry) {
	for i := range w.Feed {
		if old := &w.Feed[i]; old.Kind == TankHit && old.Victim == entry.Victim {
			copy(w.Feed[i:], w.Feed[i+1:])
			w.Feed[len(w.Feed)-1] = FeedEntry{}
			break
		}
	}
	w.appendFeedEntry(entry)
}
