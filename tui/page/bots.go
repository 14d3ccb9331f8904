package page

import "tanks/sim"

// GetDefaultBotCount returns the number of bots for a local match of playerCount players.
func GetDefaultBotCount(mode sim.Mode, playerCount int) int {
	const versusTankCount = 4
	if mode == sim.Coop {
		return 0
	}
	return max(versusTankCount-playerCount, 0)
}
