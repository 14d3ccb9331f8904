package bot

import "tanks/sim"

const (
	// emptyFieldTimeout is the stalemate timeout while no enemy is on the field.
	// It exceeds the longest interval between two enemies of a wave.
	emptyFieldTimeout = 5 * sim.FramesPerSecond
	// stalemateTimeout is the number of frames without a kill after which a bot roams.
	stalemateTimeout = 30 * sim.FramesPerSecond
	// roamDuration is the number of frames for which a bot keeps a random destination.
	roamDuration = 2 * sim.FramesPerSecond
)

// stalemateDetector makes a bot drive to a random cell when co-op, which has no
// time limit, makes no progress. That clears brick and vacates spawn cells, so
// enemies that had no vacant cell can spawn.
type stalemateDetector struct {
	killCount     uint32 // World.Kills at the last update
	stalledFrames int
	roamFrames    int // remaining
	destination   sim.Cell
}

func (b *Bot) detectStalemate(w *sim.World) {
	d := &b.stalemate
	d.roamFrames = max(d.roamFrames-1, 0)
	if w.Mode != sim.Coop || w.Kills != d.killCount {
		*d = stalemateDetector{killCount: w.Kills}
		return
	}
	timeout := emptyFieldTimeout
	for range b.iterateOpponents(w) {
		timeout = stalemateTimeout
	}
	if d.stalledFrames++; d.stalledFrames > timeout {
		d.stalledFrames, d.roamFrames = 0, roamDuration
		d.destination = sim.Cell{X: int8(b.random.IntN(int(w.Field.Width) - 1)), Y: int8(b.random.IntN(int(w.Field.Height) - 1))}
	}
}

// isRoaming reports whether the random destination replaces all other goals.
// w may have a smaller field than the world in which it was chosen.
func (b *Bot) isRoaming(w *sim.World) bool {
	return b.stalemate.roamFrames > 0 && w.Field.Contains(b.stalemate.destination)
}
