package levels

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"testing"

	"tanks/sim"
)

var seedCount = flag.Int("seeds", 750, "levels to generate for each mode")

func TestGeneratedLevels(t *testing.T) {
	for _, mode := range Modes {
		t.Run(mode.String(), func(t *testing.T) {
			t.Parallel()
			distinct := map[string]bool{}
			for seed := range *seedCount {
				stage := 1 + seed%40
				d := Generate(mode, stage, uint64(seed))
				d.Title = fmt.Sprintf("stage %d, seed %d", stage, seed)
				level, err := d.BuildLevel(mode, stage)
				if err != nil {
					t.Fatalf("%s: %v", d.Title, err)
				}
				checkBuiltinQuality(t, &level, mode)
				if mode == sim.Coop {
					checkCoopLayout(t, &d)
				} else {
					checkFairness(t, &d)
				}
				distinct[string(formatHalves(&d))] = true
			}
			if len(distinct) < *seedCount*9/10 {
				t.Errorf("%d of %d levels are distinct, expected at least 90%%", len(distinct), *seedCount)
			}
		})
	}
}

func checkCoopLayout(t *testing.T, d *Design) {
	t.Helper()
	for y := range d.Field.Height {
		for x := range d.Field.Width {
			if d.Field.Cells[y][x] != d.Field.Cells[y][d.Field.Width-1-x] {
				t.Fatalf("cell %d,%d differs from its mirror image in\n%s", x, y, Format(d))
			}
		}
	}
	checkBaseIsShielded(t, d)
}

// Generate and AdaptToMode must give the same output on every platform.
func TestGoldenLevels(t *testing.T) {
	hash := sha256.New()
	for seed := range uint64(200) {
		d := Generate(Modes[seed%4], int(seed), seed*0x9e3779b97f4a7c15)
		adapted, _ := d.AdaptToMode(Modes[seed/4%4], int(seed))
		hash.Write(append(Format(&d), Format(&adapted)...))
	}
	if actual, expected := fmt.Sprintf("%.8x", hash.Sum(nil)), "8e689e5af19751cb"; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, mode := range []sim.Mode{sim.Coop, sim.TeamBattle} {
		b.Run(mode.String(), func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				Selection{Name: RandomName}.BuildLevel(mode, 1, seed)
			}
		})
	}
}
