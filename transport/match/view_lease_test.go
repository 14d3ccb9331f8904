package match

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// heldView is a lease, and what it showed when it was acquired.
type heldView struct {
	lease  *ViewLease
	hashes [3]uint64
}

func hashWorlds(v *View) [3]uint64 {
	return [...]uint64{v.Confirmed.Hash(), v.Predicted.Hash(), v.GetNextFrame(new(sim.World)).Hash()}
}

func TestViewIsImmutableUntilReleased(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		sessions := n.startIdleMatch(nil)
		permanent := sessions[0].GetView()
		permanentHashes := hashWorlds(permanent)
		var held []heldView
		distinctWorlds := map[*sim.World]bool{}
		const frameCount = 200
		for frame := range frameCount {
			for _, s := range sessions {
				lease := s.AcquireView()
				held, distinctWorlds[lease.Confirmed] = append(held, heldView{lease, hashWorlds(&lease.View)}), true
			}
			newest := held[len(held)-1].lease
			sessions[len(sessions)-1].HintIntents(&newest.View, sim.Intent{Move: sim.Face(sim.Direction(frame % 4))})
			time.Sleep(lockstep.FrameTime)
			synctest.Wait()
			for len(held) > 6 {
				index := frame * 7 % len(held)
				if h := held[index]; hashWorlds(&h.lease.View) != h.hashes {
					n.Fatalf("frame %d: a view changed before its release", frame)
				}
				held[index].lease.Release()
				held = slices.Delete(held, index, index+1)
			}
		}
		if hashWorlds(permanent) != permanentHashes {
			n.Error("the result of GetView changed")
		}
		// Each frame has a confirmed world for the host and one for the guest.
		if len(distinctWorlds) >= 2*frameCount {
			n.Errorf("%d distinct worlds in %d frames, expected released ones to be reused", len(distinctWorlds), frameCount)
		}
	})
}
