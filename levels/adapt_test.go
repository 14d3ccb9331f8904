package levels

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tanks/sim"
)

type fatalReporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

// computeDistances returns the path length in cells from position from to every reachable
// position, treating brick as passable. It is independent of findRegions, which it verifies.
func computeDistances(level *sim.Level, from sim.Cell) map[sim.Cell]int {
	isPassable := func(pos sim.Cell) bool {
		for y := pos.Y; y <= pos.Y+1; y++ {
			for x := pos.X; x <= pos.X+1; x++ {
				if x < 0 || y < 0 || x >= level.Field.Width || y >= level.Field.Height ||
					level.Field.Cells[y][x] == sim.Steel || level.Field.Cells[y][x] == sim.Water {
					return false
				}
			}
		}
		return !slices.ContainsFunc(level.Bases, func(base sim.Cell) bool { return IsOverlapping(base, pos) })
	}
	distances := make(map[sim.Cell]int, int(level.Field.Width)*int(level.Field.Height))
	distances[from] = 0
	for queue := []sim.Cell{from}; len(queue) > 0; queue = queue[1:] {
		for direction := range sim.Direction(4) {
			next := queue[0].Next(direction)
			if _, seen := distances[next]; !seen && isPassable(next) {
				distances[next], queue = distances[queue[0]]+1, append(queue, next)
			}
		}
	}
	return distances
}

// checkPlayable checks that level has the pieces that mode requires, and that they are
// unobstructed, disjoint and reachable.
func checkPlayable(t fatalReporter, level *sim.Level, mode sim.Mode) (reached map[sim.Cell]int) {
	t.Helper()
	expected := map[sim.Mode][3]int{ // minimum spawn count, base count, flag count
		sim.Coop: {1, 1, 0}, sim.Deathmatch: {2, 0, 0}, sim.TeamBattle: {2, 2, 0}, sim.CaptureTheFlag: {2, 0, 2},
	}[mode]
	isCoop := mode == sim.Coop
	if len(level.Spawns) < expected[0] || len(level.Bases) != expected[1] || len(level.Flags) != expected[2] ||
		isCoop != (len(level.EnemySpawns) > 0) || isCoop != (len(level.Wave) > 0) {
		t.Fatalf("%s in %v: spawns %v, enemies %v, bases %v, flags %v", level.Title, mode, level.Spawns, level.EnemySpawns, level.Bases, level.Flags)
	}
	reached = computeDistances(level, level.Spawns[0])
	pieces := slices.Concat(level.Spawns, level.EnemySpawns, level.Flags, level.Bases)
	for i, pos := range pieces {
		if obstacle := getObstacleName(level.Field.GetTerrainsUnder(pos.GetBox())); obstacle != "" {
			t.Fatalf("%s in %v: %s under %v", level.Title, mode, obstacle, pos)
		}
		if slices.ContainsFunc(pieces[:i], func(other sim.Cell) bool { return IsOverlapping(pos, other) }) {
			t.Fatalf("%s in %v: pieces overlap at %v", level.Title, mode, pos)
		}
		// Without flags, a spawn may be across water.
		mayBeUnreachable := slices.Contains(level.Bases, pos) || mode != sim.CaptureTheFlag && hasWater(&level.Field)
		if _, ok := reached[pos]; !ok && !mayBeUnreachable {
			t.Fatalf("%s in %v: %v is unreachable", level.Title, mode, pos)
		}
	}
	return reached
}

func hasWater(field *sim.Field) bool {
	for _, row := range field.Cells[:field.Height] {
		if slices.Contains(row[:field.Width], sim.Water) {
			return true
		}
	}
	return false
}

// checkBuiltinQuality adds the requirements for built-in and generated levels: they fit 80x24,
// have eight spawns and no unreachable open tile, and each base is reachable.
func checkBuiltinQuality(t fatalReporter, level *sim.Level, mode sim.Mode) {
	t.Helper()
	reached := checkPlayable(t, level, mode)
	if level.Field.Width > 2*19 || level.Field.Height > 2*15 || len(level.Spawns) != sim.MaxSeats {
		t.Fatalf("%s: %dx%d cells, %d spawns", level.Title, level.Field.Width, level.Field.Height, len(level.Spawns))
	}
	for _, base := range level.Bases {
		if !slices.ContainsFunc([]sim.Direction{sim.Up, sim.Right, sim.Down, sim.Left}, func(direction sim.Direction) bool { return reached[base.Next(direction).Next(direction)] > 0 }) {
			t.Fatalf("%s: no path to the base at %v", level.Title, base)
		}
	}
	for y := int8(0); y < level.Field.Height; y += 2 {
		for x := int8(0); x < level.Field.Width; x += 2 {
			pos := sim.Cell{X: x, Y: y}
			if _, ok := reached[pos]; !ok && getObstacleName(level.Field.GetTerrainsUnder(pos.GetBox())) == "" && !slices.Contains(level.Bases, pos) {
				t.Fatalf("%s: %v is an unreachable open tile", level.Title, pos)
			}
		}
	}
}

// checkFairness checks that d is invariant under a 180-degree rotation with the teams swapped,
// and that no two spawns have a line of sight.
func checkFairness(t fatalReporter, d *Design) {
	t.Helper()
	for y := range d.Field.Height {
		for x := range d.Field.Width {
			if d.Field.Cells[y][x] != d.Field.Cells[d.Field.Height-1-y][d.Field.Width-1-x] {
				t.Fatalf("cell %d,%d differs from its 180-degree rotation in\n%s", x, y, Format(d))
			}
		}
	}
	for _, first := range []Piece{0, 2, 4, 6, FirstBase, FirstFlag} {
		firstTeam, secondTeam := d.GetPositions(first), d.GetPositions(first+1)
		if len(firstTeam) != 1 || len(secondTeam) != 1 || d.getOppositePosition(firstTeam[0]) != secondTeam[0] || firstTeam[0].X >= secondTeam[0].X {
			t.Fatalf("%s is not opposite %s in\n%s", first, first+1, Format(d))
		}
	}
	if pairs := findLinesOfSight(d); len(pairs) > 0 {
		t.Fatalf("%s has a line of sight to %s in\n%s", pairs[0][0].Piece, pairs[0][1].Piece, Format(d))
	}
}

func TestAdaptToModeAddsMissingPieces(t *testing.T) {
	d := NewEmptyDesign(9, 7)
	for mode, expected := range map[sim.Mode]string{
		sim.Coop:           "E...E...E ......... ....4.... ......... ..5.1.6.. ......... 7.2.A.3.8",
		sim.Deathmatch:     "1......3. ....6.... .8....... ......7.. ...4..... ......... 5.......2",
		sim.TeamBattle:     "..6.B.4.. ......... ....2.8.. ......... ..7.1.... ......... ..3.A.5..",
		sim.CaptureTheFlag: "..6.G.4.. ......... ....2.8.. ......... ..7.1.... ......... ..3.F.5..",
	} {
		adapted, err := d.AdaptToMode(mode, 1)
		rows, _ := formatTiles(&adapted)
		if actual := strings.Join(strings.Fields(string(rows)), " "); err != nil || actual != expected {
			t.Errorf("%v: %v\n%q", mode, err, actual)
		}
	}
}

func TestBaseWallIsBuiltOnlyInModesWithABase(t *testing.T) {
	d := mustParse(t, "tiles:\n1...2\n.....\n..~..\n.%A..\n.....")
	isCoop, _ := d.BuildLevel(sim.Coop, 1)
	rows := strings.Fields(string(formatHalves(&Design{Field: isCoop.Field})))
	if expected := []string{"...#~~#...", "..%%..#...", "..%%..#...", "...####..."}; !slices.Equal(rows[5:9], expected) {
		t.Errorf("got %q, expected %q", rows[5:9], expected)
	}
	if deathmatch, _ := d.BuildLevel(sim.Deathmatch, 1); deathmatch.Field != d.Field {
		t.Error("the deathmatch field has a base wall, expected none")
	}
}

func TestUnplaceablePieceReturnsError(t *testing.T) {
	d := mustParse(t, "tiles:\n1.2@@\n"+strings.Repeat("@@@@@\n", 4))
	if _, err := d.BuildLevel(sim.Deathmatch, 1); err != nil {
		t.Error(err)
	}
	if _, err := d.BuildLevel(sim.CaptureTheFlag, 1); err == nil || err.Error() != "ctf needs flag F, and the map has no room for it" {
		t.Errorf("unexpected error value: %v", err)
	}
}

func TestSpawnEnclosedByABaseAndSteelIsAnError(t *testing.T) {
	d := mustParse(t, "tiles:\n1..B..2@\n....@@@@\n........\n........\n3..A..4.")
	if diagnostics := d.Validate(); len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, "is cut off") {
		t.Errorf("diagnostics = %v, expected spawn 2 to be cut off", diagnostics)
	}
}

func TestAdaptedLevelsArePlayable(t *testing.T) {
	adaptedCount := 0
	rapid.Check(t, func(t *rapid.T) {
		d := drawDesign(t)
		before := d.Clone()
		for _, mode := range Modes {
			if level, err := d.BuildLevel(mode, 1); err == nil {
				checkPlayable(t, &level, mode)
				adaptedCount++
			}
		}
		if !d.Equal(&before) {
			t.Fatal("BuildLevel modified its receiver")
		}
	})
	if adaptedCount < 100 {
		t.Errorf("%d designs were adapted, expected at least 100", adaptedCount)
	}
}
