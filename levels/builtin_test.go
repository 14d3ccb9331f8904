package levels

import (
	"bytes"
	"slices"
	"testing"

	"tanks/sim"
)

func TestBuiltinLevels(t *testing.T) {
	if len(getCampaign()) != sim.CampaignStageCount {
		t.Errorf("the campaign has %d stages", len(getCampaign()))
	}
	names := map[string]bool{RandomName: true}
	for _, b := range slices.Concat(getCampaign(), getArenas()) {
		t.Run(b.name, func(t *testing.T) {
			d := b.mustParse()
			if names[b.name] || toSlug(d.Title) != b.name || d.Description == "" || !bytes.Equal(Format(&d), b.text) {
				t.Error("expected a unique name, a matching title, a description, and text equal to the output of Format")
			}
			names[b.name] = true
			for _, mode := range Modes {
				level, err := d.BuildLevel(mode, 1)
				if err != nil {
					t.Fatal(err)
				}
				if checkPlayable(t, &level, mode); slices.Contains(d.GetIntendedModes(), mode) {
					checkBuiltinQuality(t, &level, mode)
				}
			}
			if d.isCoopOnly() {
				checkBaseIsShielded(t, &d)
			} else {
				checkFairness(t, &d)
			}
		})
	}
}

// checkBaseIsShielded checks that steel blocks every straight line from an enemy spawn to the base.
func checkBaseIsShielded(t *testing.T, d *Design) {
	t.Helper()
	base := d.GetPositions(FirstBase)[0]
	for direction := range sim.Direction(4) {
		for pos := base; !d.Field.GetTerrainsUnder(pos.GetBox()).Has(sim.Steel); pos = pos.Next(direction) {
			if slices.Contains(d.GetPositions(EnemySpawn), pos) {
				t.Fatalf("no steel between the base and the enemy at %v in\n%s", pos, Format(d))
			}
		}
	}
}

// sumWavePoints returns the total score value of wave, as a measure of its difficulty.
func sumWavePoints(wave []sim.Kind) (sum int32) {
	specs := sim.DefaultRules(sim.Coop, sim.Normal, 1).TankSpecs
	for _, kind := range wave {
		sum += specs[kind].Points
	}
	return sum
}

func TestWaveDifficultyIncreases(t *testing.T) {
	for name, selection := range map[string]Selection{"campaign": {}, "generated": {Name: RandomName}} {
		var wavePoints []int32
		for stage := 1; stage <= 60; stage++ {
			level, err := selection.BuildLevel(sim.Coop, stage, 1)
			if err != nil || len(level.Wave) != defaultWaveSize {
				t.Fatalf("%s stage %d: %v, %d enemies", name, stage, err, len(level.Wave))
			}
			wavePoints = append(wavePoints, sumWavePoints(level.Wave))
		}
		// Difficulty may decrease, but must recover within maxDipLength stages.
		const maxDipLength = 3
		for i := maxDipLength; i < len(wavePoints); i++ {
			if wavePoints[i] < wavePoints[i-maxDipLength] || wavePoints[sim.CampaignStageCount-1] < 2*wavePoints[0] {
				t.Fatalf("%s: difficulty decreases at stage %d: %v", name, i+1, wavePoints)
			}
		}
	}
}
