package simtest

import (
	"bytes"
	"math"
	"strings"

	"tanks/sim"
)

// A picture has one character for each cell. Terrain is drawn with these, and a
// tile-sized entity by a character in its top-left cell:
//
//	0-7  a seat's spawn, or its tank    E    an enemy's spawn, or an enemy
//	A B  each team's base               a b  each team's flag
//	m    a mine (output only)
const terrainSymbols = ".#@~%-" // empty, brick, steel, water, forest, ice

// ParseLevel parses a picture whose rows are separated by white space.
func ParseLevel(picture string) sim.Level {
	rows := strings.Fields(picture)
	l := sim.Level{Field: sim.Field{Width: int8(len(rows[0])), Height: int8(len(rows))}}
	findSymbols := func(symbols string) (cells []sim.Cell) {
		for _, symbol := range symbols {
			for y, row := range rows {
				for x, found := range row {
					if found == symbol {
						cells = append(cells, sim.Cell{X: int8(x), Y: int8(y)})
					}
				}
			}
		}
		return cells
	}
	for terrain, symbol := range terrainSymbols {
		for _, c := range findSymbols(string(symbol)) {
			l.Field.Cells[c.Y][c.X] = sim.Terrain(terrain)
		}
	}
	l.Spawns, l.EnemySpawns, l.Bases, l.Flags = findSymbols("01234567"), findSymbols("E"), findSymbols("AB"), findSymbols("ab")
	return l
}

// RenderWorld returns the picture of w, with each entity at its nearest cell.
func RenderWorld(w *sim.World) string {
	rows := make([][]byte, w.Field.Height)
	for y := range rows {
		for _, terrain := range w.Field.Cells[y][:w.Field.Width] {
			rows[y] = append(rows[y], terrainSymbols[terrain])
		}
	}
	drawSymbol := func(visible bool, c sim.Cell, symbol byte) {
		if visible {
			rows[c.Y][c.X] = symbol
		}
	}
	for team := range byte(sim.Teams) {
		drawSymbol(w.Bases[team].Armor > 0, w.Bases[team].Position, 'A'+team)
		drawSymbol(w.Flags[team].Exists, w.Flags[team].Position.ToCell(), 'a'+team)
	}
	for _, m := range w.Mines {
		drawSymbol(m.RemainingTime > 0, m.Position, 'm')
	}
	for id, t := range w.Tanks {
		drawSymbol(t.State != sim.Gone, t.Position.ToCell(), "01234567E"[min(id, sim.MaxSeats)])
	}
	return string(bytes.Join(rows, []byte("\n")))
}

// RenderArea returns a picture of f's size with + in the cells of area.
func RenderArea(f *sim.Field, area sim.Area) string {
	rows := make([][]byte, f.Height)
	for y := range f.Height {
		rows[y] = bytes.Repeat([]byte("."), int(f.Width))
		for x := range f.Width {
			if area.ContainsCell(sim.Cell{X: x, Y: y}) {
				rows[y][x] = '+'
			}
		}
	}
	return string(bytes.Join(rows, []byte("\n")))
}

// PlaceTanks moves a newly started round to the Playing phase with tanks at l's markers: an
// unshielded player on each spawn, on alternating teams, and a frozen Basic on each enemy spawn.
// Automatic enemy and drop spawning is disabled.
func PlaceTanks(w *sim.World, l *sim.Level) {
	for seat := range sim.Seat(len(l.Spawns)) {
		w.Step(sim.Inputs{}, sim.Event{Kind: sim.Join, Seat: seat, Team: sim.Team(seat % sim.Teams)})
	}
	w.Phase, w.Freeze, w.DropTimer, w.Rules.WaveScalings = sim.Playing, math.MaxUint16, 0, [sim.MaxSeats]sim.WaveScaling{}
	for seat, c := range l.Spawns {
		w.Tanks[seat], w.Players[seat].RespawnTimer = sim.Tank{State: sim.Alive, Position: c.ToPoint(), Armor: w.Rules.TankSpecs[sim.PlayerTank].Armor}, 0
	}
	for i, c := range l.EnemySpawns {
		w.Tanks[sim.MaxSeats+i] = sim.Tank{State: sim.Alive, Kind: sim.Basic, Position: c.ToPoint(), Facing: sim.Down, Armor: 1}
	}
}
