package arena

import "tanks/sim"

// GetModeName returns the display name of mode.
func GetModeName(mode sim.Mode) string {
	return [...]string{
		sim.Coop: "Co-op", sim.Deathmatch: "Deathmatch", sim.TeamBattle: "Teams", sim.CaptureTheFlag: "Capture the flag",
		sim.Survival: "Survival", sim.Hill: "Hill",
	}[mode]
}
