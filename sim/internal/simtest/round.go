package simtest

import (
	"slices"

	"tanks/sim"
)

// allTerrainPicture has every terrain, and the pieces of every mode.
const allTerrainPicture = `
	E.....##....E.....##....E.
	......##..........##......
	..@@..##..%%%%%%..##..@@..
	..@@......%%%%%%......@@..
	1.........b...........3...
	....####......####........
	....#B.#..~~..####..------
	....#..#..~~........------
	5...####........@...--7---
	..........#.....@...------
	%%..~~....##..##....~~..%%
	%%..~~....##..##....~~..%%
	------...@.....#..........
	--6---...@........####4...
	------........~~..#A.#....
	------..####..~~..#..#....
	..2.....####..a...####..0.
	..........................
	..@@......%%%%%%......@@..
	..@@..##..%%%%%%..##..@@..`

// MakeRound returns a round of mode on a fixed level that is independent of the built-in levels.
func MakeRound(mode sim.Mode) sim.Round {
	l := ParseLevel(allTerrainPicture)
	l.Wave = slices.Repeat([]sim.Kind{sim.Basic, sim.Fast, sim.Power, sim.Armor}, 5)
	return sim.Round{Mode: mode, Level: l, Stage: 10}
}

// Modes lists every mode.
var Modes = []sim.Mode{sim.Coop, sim.Deathmatch, sim.TeamBattle, sim.CaptureTheFlag, sim.Survival, sim.Hill}

// GetLevelMode returns the mode for which the levels of mode are built.
func GetLevelMode(mode sim.Mode) sim.Mode {
	if mode.IsFreeForAll() {
		return sim.Deathmatch
	}
	return mode
}
