package match

import (
	"testing"

	"tanks/sim"
)

func TestHighlightReproducesTheFinalKill(t *testing.T) {
	for seed := range uint64(4) {
		p := newHost(toFingerprint(1), Options{Names: []string{"p"}}, Setup{Mode: sim.Deathmatch, BotCount: 3, ScoreLimit: 2, Seed: seed})
		p.state.startRound()
		w, hashes := &p.state.world, map[sim.Frame]uint64{}
		for w.Phase != sim.Over || w.PhaseAge <= highlightTailFrames {
			p.advanceTo(p.node.GetDeadline())
			hashes[w.Frame] = w.Hash()
		}
		worlds := p.buildView().Highlight.BuildWorlds()
		if len(worlds) != HighlightFrames || worlds[HighlightLeadFrames-2].Phase != sim.Playing || worlds[HighlightLeadFrames-1].Phase != sim.Over {
			t.Fatalf("seed %d: the round does not end in world %d of %d", seed, HighlightLeadFrames, len(worlds))
		}
		for _, replayed := range worlds {
			if expected, isObserved := hashes[replayed.Frame]; isObserved && replayed.Hash() != expected {
				t.Errorf("seed %d: frame %d differs from the confirmed world", seed, replayed.Frame)
			}
		}
	}
}
