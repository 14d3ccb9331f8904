package levels

import (
	"slices"
	"strings"
	"testing"

	"tanks/sim"
)

func TestRiverLevelPlaysInEveryMode(t *testing.T) {
	d := mustParse(t, readFixture(t, "river.lvl"))
	for _, mode := range Modes {
		level, err := d.BuildLevel(mode, 1)
		if err != nil {
			t.Fatalf("%v: %v", mode, err)
		}
		checkPlayable(t, &level, mode)
		const riverRow = 8
		if mode == sim.Coop && slices.ContainsFunc(level.Spawns, func(pos sim.Cell) bool { return pos.Y < riverRow }) {
			t.Errorf("co-op spawns %v are not all on the players' side of the river", level.Spawns)
		}
	}
}

func TestOnlyFlagsRequireARouteAcrossWater(t *testing.T) {
	const text = "tiles:\n1.....3\n.......\n.......\n.......\n~~~~~~~\n.......\n2......\n"
	d := mustParse(t, text)
	if level, err := d.BuildLevel(sim.Deathmatch, 1); err != nil || level.Spawns[1] != newCell(0, 12) {
		t.Errorf("deathmatch: spawns %v, error %v", level.Spawns, err)
	}
	level, err := d.BuildLevel(sim.CaptureTheFlag, 1)
	if err != nil || slices.Contains(level.Spawns, newCell(0, 12)) {
		t.Errorf("ctf: spawns %v, error %v; expected none across the water from the flags", level.Spawns, err)
	}
	for _, invalid := range []string{strings.Replace(text, "2..", "2.G", 1), strings.ReplaceAll(text, "~", "@")} {
		if d := mustParse(t, invalid); len(d.Validate()) != 1 {
			t.Errorf("got %v, expected one error in\n%s", d.Validate(), invalid)
		}
	}
}

func TestJSONWaveIsReadFromLegacyKey(t *testing.T) {
	if d := mustParse(t, readFixture(t, "old-roster-key.json")); FormatWave(d.Wave) != "3 armour" {
		t.Errorf("wave %q, expected 3 armour", FormatWave(d.Wave))
	}
}

func TestJSONFourDigitBrickFillsQuarters(t *testing.T) {
	for token, expected := range map[string]uint8{"B00ff": 0b1100, "Bf000": 0b0001, "B0f0f": 0b1010, "B0030": 0b0100} {
		d := mustParse(t, strings.Replace(readFixture(t, "four-digit-brick.json"), "B00ff", token, 1))
		if actual := getTile(&d.Field, newCell(8, 6)); actual != newMaskedTile(sim.Brick, expected) {
			t.Errorf("%s: tile %v, expected brick mask %04b", token, actual, expected)
		}
	}
}

func TestUnknownFormatIsReportedAsSuch(t *testing.T) {
	for _, text := range []string{
		"<?xml version=\"1.0\"?>\n<map xmlns=\"http://example.org\">\n</map>\n",
		strings.Repeat("0,0,1,1,0,0,2,2,0,0\n", 13),
		strings.Repeat(strings.Repeat("0", 26)+"\n", 26),
		"name: stage\nwidth: 13\n",
		"[[0, 1], [1, 0]]",
		`{"layers": [], "tilewidth": 16}`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), "unknown level format") || strings.Contains(err.Error(), "tiles:") {
			t.Errorf("%.30q: %v", text, err)
		}
	}
}

func TestCheckWarnsAboutPlayableLevels(t *testing.T) {
	brickJSON := readFixture(t, "four-digit-brick.json")
	for text, expected := range map[string]string{
		readFixture(t, "river.lvl"):                                     "line 5, column 15: enemy spawn is across water",
		"%ENEMIES:3\n" + readFixture(t, "pond.lvl"):                     `line 1, column 2: "ENEMIES:3" is ignored`,
		strings.Replace(brickJSON, "bots", "tanks", 1):                  `line 18, column 2: "tanks" is ignored`,
		strings.Replace(brickJSON, "B00ff", "B00c3", 1):                 `line 7, column 16: "B00c3" has bricks smaller`,
		strings.Replace(brickJSON, "fine", "caf\xe9", 1):                "line 2, column 14: byte 0xE9 is not UTF-8",
		"\ufeff" + strings.Replace(smallLevel, "Moat", "\ufffd\xe9", 1): "line 3, column 9: byte 0xE9 is not UTF-8",
	} {
		_, diagnostics, warnings := Check([]byte(text))
		if len(diagnostics) > 0 || len(warnings) == 0 || !strings.HasPrefix(warnings[0].Error(), expected) {
			t.Errorf("errors %v, warnings %v; expected %s", diagnostics, warnings, expected)
		}
	}
}

func TestGridMayContainNonBreakingSpaces(t *testing.T) {
	mustParse(t, strings.ReplaceAll(readFixture(t, "pond.grid"), ".", ".\u00a0"))
}
