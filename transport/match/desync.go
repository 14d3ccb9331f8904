package match

import (
	"bytes"
	"fmt"

	"tanks/sim"
	"tanks/transport/lockstep"
)

const (
	// historyLength covers the time from a desync to its repair on a slow link.
	historyLength = 128
	// sharedHistoryLength is how many frames GetStateHistory sends. It spans the last matching checksum.
	sharedHistoryLength = 4 * lockstep.ChecksumInterval
	// maxDesyncReports limits the reports and notices of one session. A persistent
	// desync recurs several times a second, and later reports add nothing.
	maxDesyncReports = 3
)

// worldHistory is a ring buffer of recent confirmed worlds, for locating the first frame of a desync.
type worldHistory [historyLength]historyEntry

func (h *worldHistory) recordWorld(frame lockstep.Frame, w *sim.World) {
	entry := &h[frame%historyLength]
	*entry = historyEntry{frame, encodeWorld(entry.World[:0], w)}
}

// getWorld returns nil if frame is not in the buffer.
func (h *worldHistory) getWorld(frame lockstep.Frame) []byte {
	if frame <= 0 || h[frame%historyLength].Frame != frame {
		return nil
	}
	return h[frame%historyLength].World
}

func (h *worldHistory) clearEntries() {
	for i := range h {
		h[i].Frame = 0
	}
}

func (sm *stateMachine) GetStateHistory(frame lockstep.Frame) []byte {
	var worlds []historyEntry
	for offset := range lockstep.Frame(sharedHistoryLength) {
		f := frame - sharedHistoryLength + 1 + offset
		if world := sm.history.getWorld(f); world != nil {
			worlds = append(worlds, historyEntry{f, world})
		}
	}
	return lockstep.Marshal(worlds)
}

func (sm *stateMachine) HandleDesync(frame lockstep.Frame, remoteHistory []byte) {
	sm.options.Logger.Error("desync detected", "frame", frame)
	sm.repairCount++
	isReported := sm.repairCount <= maxDesyncReports
	sm.node.SubmitCommand(lockstep.Marshal(command{Kind: commandReportDesync, Enabled: isReported}))
	if isReported && sm.options.ReportDesync != nil {
		sm.options.ReportDesync(fmt.Sprintf("This game fell out of step with the host's, and was repaired.\nmode: %v\nlevel: %s\nstage: %d\nseed: %d\n%s\n",
			sm.state.Setup.Mode, sm.state.Title, sm.state.world.Stage, sm.state.Setup.Seed, sm.describeFirstDifference(remoteHistory)))
	}
}

func (sm *stateMachine) describeFirstDifference(remoteHistory []byte) string {
	var worlds []historyEntry
	if err := lockstep.Unmarshal(remoteHistory, &worlds); err != nil {
		return "cannot decode the host's state history: " + err.Error()
	}
	for _, entry := range worlds {
		localData := sm.history.getWorld(entry.Frame)
		if localData == nil || bytes.Equal(localData, entry.World) {
			continue
		}
		var local, remote sim.World
		if err := local.UnmarshalBinary(localData); err != nil {
			return "cannot decode the local world: " + err.Error()
		}
		if err := remote.UnmarshalBinary(entry.World); err != nil {
			return "cannot decode the host's world: " + err.Error()
		}
		return fmt.Sprintf("first frame that differs: %d\nfirst field that differs (ours, then the host's): %s", remote.Frame, sim.Diff(&local, &remote))
	}
	return "the worlds agree, so the difference was in the lobby, the seats or the chat"
}
