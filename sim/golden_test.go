package sim_test

import (
	"fmt"
	"testing"

	. "tanks/sim"
	"tanks/sim/internal/simtest"
)

// The hashes must be the same on every platform. They change with DefaultRules
// and with the bots; if they change for any other reason, see RulesVersion.
func TestGoldenHashes(t *testing.T) {
	for mode, expected := range []string{
		Coop:           "5121879122cbd465, 87 kills",
		Deathmatch:     "f0807369e3062029, 86 kills",
		TeamBattle:     "3085f3f420d4e3dc, 41 kills",
		CaptureTheFlag: "a72be2fc689ed160, 55 kills",
		Survival:       "be2036ee41a51aa3, 20 kills",
		Hill:           "d9a479a1e242d40d, 70 kills",
	} {
		r := simtest.MakeRound(Mode(mode))
		r.TimeLimit = 45 * second
		m := simtest.NewMatch(r, 1, mixedSkills...)
		w, digest := &m.World, uint64(0)
		for range 75 * second {
			if m.Step(); w.IsPhaseDone() {
				r.Stage++
				w.Start(r)
			}
			digest = digest*31 + w.Hash() // so that a difference which heals still shows
		}
		assertEqual(t, w.Mode.String(), fmt.Sprintf("%016x, %d kills", digest, w.Kills), expected)
	}
}
