package levels

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"tanks/sim"
)

const smallLevel = `# my first
version: 1
title: Moat
wave: 2 basic, 1 armour

tiles:
E.#.E
^v<>.
@~%-.
.....
1.A.2
`

func mustParse(t testing.TB, text string) Design {
	t.Helper()
	d, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return d
}

func readFixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func checkMapRows(t *testing.T, d Design, rows ...string) {
	t.Helper()
	if actual, expected := string(formatHalves(&d)), strings.Join(rows, "\n")+"\n"; actual != expected {
		t.Errorf("got\n%sexpected\n%s", actual, expected)
	}
}

func TestTileExpandsToFourCells(t *testing.T) {
	d := mustParse(t, smallLevel)
	checkMapRows(t, d,
		"EE..##..EE", "EE..##..EE",
		"##..#..#..", "..###..#..",
		"@@~~%%--..", "@@~~%%--..",
		"..........", "..........",
		"11..AA..22", "11..AA..22")
	if d.Title != "Moat" || !slices.Equal(d.Wave, []sim.Kind{sim.Basic, sim.Basic, sim.Armor}) {
		t.Errorf("title %q, wave %v", d.Title, d.Wave)
	}
	if actual := string(Format(&d)); actual != smallLevel {
		t.Errorf("Format returned\n%s", actual)
	}
}

func TestHalvesRequireOnlyTopLeftSymbol(t *testing.T) {
	d := mustParse(t, "halves:\n.1...EEEE.\n.....EEEE.\n"+strings.Repeat("..........\n", 8))
	if expected := []Marker{{0, newCell(1, 0)}, {EnemySpawn, newCell(5, 0)}, {EnemySpawn, newCell(7, 0)}}; !slices.Equal(d.Markers, expected) {
		t.Errorf("got %v, expected %v", d.Markers, expected)
	}
}

func TestPiecesMayBeAdjacent(t *testing.T) {
	d := mustParse(t, "halves:\n...22.....\n.1122.....\n.11.......\n"+strings.Repeat("..........\n", 7))
	if expected := []Marker{{1, newCell(3, 0)}, {0, newCell(1, 1)}}; !slices.Equal(d.Markers, expected) {
		t.Errorf("got %v, expected %v", d.Markers, expected)
	}
}

func TestCommentsArePreservedAtAnyPosition(t *testing.T) {
	d := mustParse(t, "title: Level #1\nwave: fast # hurry\ntiles:\n# # . . .\n# the north: walls\n"+
		strings.Repeat(".....\n", 4)+"wave: 2x Armor\n# done")
	if d.Title != "Level #1" || FormatWave(d.Wave) != "1 fast, 2 armour" || d.Field.Height != 10 ||
		!slices.Equal(d.Comments, []string{"hurry", "the north: walls", "done"}) {
		t.Errorf("parsed as\n%s", Format(&d))
	}
}

func TestParseIgnoresEncodingAndWhitespaceVariants(t *testing.T) {
	replace := func(old, new string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, new) }
	}
	utf16 := func(order textunicode.Endianness) func(string) string {
		return func(text string) string {
			text, _ = textunicode.UTF16(order, textunicode.UseBOM).NewEncoder().String(text)
			return text
		}
	}
	transforms := map[string]func(string) string{
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"trailing blanks":  replace("\n", " \t\n"),
		"indented":         replace("\n", "\n  "),
		"blank lines":      replace("\n", "\n\n"),
		"loose colons":     replace(":", " :  "),
		"loose commas":     replace(",", " , "),
		"no final newline": strings.TrimSpace,
		"upper case":       strings.ToUpper,
		"lower case":       strings.ToLower,
		"byte-order mark":  func(text string) string { return "\ufeff" + text },
		"UTF-16LE":         utf16(textunicode.LittleEndian),
		"UTF-16BE":         utf16(textunicode.BigEndian),
	}
	for _, text := range []string{smallLevel, readFixture(t, "pond.grid"), readFixture(t, "pond.lvl"), readFixture(t, "pond.json")} {
		expected := mustParse(t, text)
		for name, transform := range transforms {
			actual := mustParse(t, transform(text))
			if !strings.EqualFold(actual.Title, expected.Title) ||
				actual.Field != expected.Field || !slices.Equal(actual.Markers, expected.Markers) || !slices.Equal(actual.Wave, expected.Wave) {
				t.Errorf("%s: got\n%sexpected\n%s", name, Format(&actual), Format(&expected))
			}
		}
	}
}

func TestImportedFormatsAreEquivalent(t *testing.T) {
	json := mustParse(t, readFixture(t, "pond.json"))
	if actual := strings.Split(string(formatHalves(&json)), "\n"); !slices.Equal(slices.Concat(actual[:1], actual[4:9], actual[18:20], actual[23:26]), []string{
		"EE..........EE..........EE",
		"..%%@@..##......##..@@%%..",
		"..%%@@..##......##..@@%%..",
		"........##..@@..##........",
		"..........................",
		"~~~~..--------------..~~~~",
		"..........#....#..........",
		"..........................",
		"...........####...........",
		"##......11.#AA#.22......##",
		"##......11.#AA#.22......##",
	}) {
		t.Errorf("JSON parsed as\n%s", formatHalves(&json))
	}
	if json.Title != "Pond" || FormatWave(json.Wave) != "3 basic, 2 armour, 1 fast" {
		t.Errorf("title %q, wave %v", json.Title, json.Wave)
	}
	// Both fixtures have terrain at positions where the format implies a piece.
	for name, enemies := range map[string]int{"pond.grid": 20, "pond.lvl": 12} {
		d := mustParse(t, readFixture(t, name))
		level, err := d.BuildLevel(sim.Coop, 1)
		if err != nil || level.Field != json.Field || !slices.Equal(d.Markers, json.Markers) || len(level.Wave) != enemies {
			t.Errorf("%s: %v, %d enemies\n%s", name, err, len(level.Wave), formatHalves(&d))
		}
	}
}

func TestLvlHeadersSetPiecePositions(t *testing.T) {
	d := mustParse(t, strings.NewReplacer("8,24 16,24", "4,24 20, 24 6,0", "0,0 12,0 24,0", "24,0").Replace(readFixture(t, "pond.lvl")))
	expected := []Marker{{2, newCell(6, 0)}, {EnemySpawn, newCell(24, 0)}, {0, newCell(4, 24)}, {FirstBase, newCell(12, 24)}, {1, newCell(20, 24)}}
	if !slices.Equal(d.Markers, expected) {
		t.Errorf("got %v, expected %v", d.Markers, expected)
	}
}

func TestCheckReportsLineAndColumn(t *testing.T) {
	edit := func(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
	halves := func(rows ...string) string {
		return "halves:\n" + strings.Join(rows, "\n") + strings.Repeat("\n..........", 10-len(rows))
	}
	grid, lvl, json := readFixture(t, "pond.grid"), readFixture(t, "pond.lvl"), readFixture(t, "pond.json")
	for _, c := range []struct {
		text     string
		expected []string
	}{
		{" \n", []string{"1:1 the file is empty"}},
		{"\x7fELF\x00", []string{"1:1 this is not a text file"}},
		{strings.Repeat("\n", MaxFileBytes+1), []string{"1:1 a level file is at most"}},
		{strings.Repeat("#\n", maxLines+1), []string{"1001:1 a level file has at most"}},
		{edit(smallLevel, "version: 1", "version: 2\nportals: 3"), []string{"2:10 this level is version 2"}},
		{edit(smallLevel, "title", "titel"), []string{`3:1 there is no setting "titel"`}},
		{edit(smallLevel, "wave", "title: B\nwave"), []string{`4:1 "title" is set twice`}},
		{edit(smallLevel, "Moat", strings.Repeat("é", MaxTitleLength+1)), []string{"3:8 the title can be at most"}},
		{edit(smallLevel, "1 armour", "1 tiger"), []string{`4:16 no enemy is called "tiger"`}},
		{edit(smallLevel, "1 armour", "99999999999999999999 fast"), []string{"4:16 a wave holds at most 200"}},
		{edit(smallLevel, "tiles:\n", ""), []string{"6:1 expected a setting"}},
		{"title: x\n", []string{"1:9 there is no map"}},
		{edit(smallLevel, "E.#.E", "E.#E"), []string{"7:5 this row is 4 wide"}},
		{edit(smallLevel, ".....", "  ......"), []string{"10:8 this row is wider"}},
		{edit(smallLevel, ".....", "é . ?.."), []string{`10:1 "é" is not a map symbol`, `10:5 "?" is not`}},
		{edit(smallLevel, ".....", "#www.\n....."), []string{`10:2 "w"`, `10:3 "w"`, `10:4 "w"`}},
		{edit(smallLevel, ".....\n", ""), []string{"6:1 the map has 4 rows"}},
		{edit(smallLevel, ".....", "..2.."), []string{"11:5 spawn 2 is already at line 10, column 3"}},
		{edit(smallLevel, "E.#.E", "EEEEE", ".....", "EEEE."), []string{"10:4 a level has at most 8 enemy"}},
		{"tiles:\n" + strings.Repeat(".....\n", 41), []string{"42:1 the map has 41 rows"}},
		{"tiles:\n" + strings.Repeat(strings.Repeat(".", 99)+"\n", 5), []string{"2:1 the map's rows have to be from 5 to 40"}},
		{halves(".........1"), []string{"2:10 spawn 1 hangs over the edge"}},
		{halves(".1........", "2........."), []string{"3:1 spawn 2 overlaps spawn 1"}},
		{halves("...1......", "....#....."), []string{"2:4 spawn 1 is blocked by brick"}},
		{halves("1...2.3...", "..........", "@@@.@@@@@@", "..........", "4........."), []string{"6:1 spawn 4 is cut off"}},
		{edit(smallLevel, "^v<>.", "^v<>~", "E.#.E", "E.#@E"), []string{"7:5 enemy spawn is shut in"}},
		{edit(smallLevel, ".....", "..@..", "1.A.2", ".@A@2"), []string{"11:3 base A is cut off"}},
		{"tiles:\n1@@@@\n" + strings.Repeat("@@@@@\n", 4), []string{"2:1 spawn 1 is shut in"}},
		{grid[27:], []string{"1:1 this has 25 rows"}},
		{"@x" + grid[2:], []string{`1:2 "x" is not terrain`}},
		{"..@" + grid[3:27] + "..@" + grid[30:54] + "@@@" + grid[57:], []string{"1:1 enemy spawn is cut off"}},
		{edit(lvl, "12,24", "25,24"), []string{"4:10 base A hangs over"}},
		{edit(lvl, "16,24", "16"), []string{"5:21 expected a column and a row"}},
		{edit(lvl, "NUM:12", "NUM:many"), []string{"2:16 the number of enemies"}},
		{edit(json, "Tc X  B5", "Tc Q  B5"), []string{`13:12 "Q" is not a tile`}},
		{edit(json, "2*armor", "2*boat"), []string{`21:6 no enemy is called "boat"`}},
		{edit(json, `"Pond",`, `"Pond"`), []string{"3:3 this is not valid JSON"}},
		{`{"map": 3}`, []string{`1:9 "map" has to be a list`}},
		{json + "}", []string{"24:2 this is not valid JSON: text follows"}},
		{edit(smallLevel, ".....", "..\xa0.."), []string{`10:3 "\xa0" is not a map symbol; they are .#@~%- for terrain and 12345678EABFG for pieces (this line is not UTF-8`}},
	} {
		_, diagnostics, _ := Check([]byte(c.text))
		matches := slices.EqualFunc(diagnostics, c.expected, func(f Diagnostic, expected string) bool {
			return strings.HasPrefix(fmt.Sprintf("%d:%d %s", f.Line, f.Column, f.Message), expected)
		})
		if !matches {
			t.Errorf("got %q, expected %q", diagnostics, c.expected)
		}
	}
}

func TestBaseAcrossWaterIsValid(t *testing.T) {
	d := mustParse(t, "tiles:\nE...1\n.....\n.....\n.~~~.\n.~A~.")
	if diagnostics := d.Validate(); len(diagnostics) > 0 {
		t.Error(diagnostics)
	}
}

func TestBaseIsShootableAtHalfTileOffset(t *testing.T) {
	for wall, diagnostics := range map[string]int{"...@@..@..": 0, "...@.@.@..": 1} {
		d := mustParse(t, "halves:\nE.......1.\n"+strings.Repeat("..........\n", 6)+wall+"\n...@A.@...\n...@..@...")
		if actual := d.Validate(); len(actual) != diagnostics {
			t.Errorf("wall %s: diagnostics %v", wall, actual)
		}
	}
}

func TestTitleIsSanitized(t *testing.T) {
	d := mustParse(t, strings.Replace(smallLevel, "Moat", "\x1b]0;Mo\u202eat\a\u009b  [red]", 1))
	if d.Title != "]0;Moat [red]" {
		t.Errorf("title %q", d.Title)
	}
}

// drawDesign generates any design that the editor can produce, including invalid ones.
func drawDesign(t *rapid.T) Design {
	size := rapid.IntRange(MinTiles, 12)
	d := NewEmptyDesign(size.Draw(t, "width"), size.Draw(t, "height"))
	alignment := rapid.IntRange(halfScale, tileScale).Draw(t, "grain")
	positionGenerator := rapid.Custom(func(t *rapid.T) sim.Cell {
		x, y := rapid.IntRange(0, int(d.Field.Width)-2).Draw(t, "x"), rapid.IntRange(0, int(d.Field.Height)-2).Draw(t, "y")
		return newCell(x-x%alignment, y-y%alignment)
	})
	for _, pos := range rapid.SliceOfN(positionGenerator, 0, 60).Draw(t, "terrain") {
		setTile(&d.Field, pos, rapid.SampledFrom(symbolTiles).Draw(t, "tile"))
	}
	for _, pos := range rapid.SliceOfN(positionGenerator, 0, sim.MaxEnemySpawns).Draw(t, "pieces") {
		d.PlacePiece(Piece(rapid.IntRange(0, int(SecondFlag)).Draw(t, "piece")), pos)
	}
	d.Title = formatTitle(rapid.String().Draw(t, "title"))
	d.Wave = rapid.SliceOfN(rapid.SampledFrom(enemyKinds), 0, 9).Draw(t, "wave")
	d.NoWalls = rapid.Bool().Draw(t, "walls")
	return d
}

func TestFormatParseRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDesign(t)
		if parsed, err := Parse(Format(&d)); err != nil || !parsed.Equal(&d) {
			t.Fatalf("%v:\n%sparsed as\n%s", err, Format(&d), Format(&parsed))
		}
	})
}

func FuzzCheck(f *testing.F) {
	halves := mustParse(f, readFixture(f, "pond.json"))
	for _, text := range []string{smallLevel, string(Format(&halves)), readFixture(f, "pond.grid"), readFixture(f, "pond.lvl"), readFixture(f, "pond.json")} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, diagnostics, warnings := Check(data)
		for _, diagnostic := range slices.Concat(diagnostics, warnings) {
			if diagnostic.Line < 1 || diagnostic.Column < 1 || strings.ContainsFunc(diagnostic.Message, unicode.IsControl) {
				t.Errorf("invalid diagnostic %#v", diagnostic)
			}
		}
		d, err := Parse(data)
		if err != nil {
			return
		}
		if parsed, err := Parse(Format(&d)); err != nil || !parsed.Equal(&d) {
			t.Fatalf("%v:\n%sparsed as\n%s", err, Format(&d), Format(&parsed))
		}
		for _, mode := range Modes {
			if level, err := NewCustomSelection(d).BuildLevel(mode, 1, 0); err == nil {
				checkPlayable(t, &level, mode)
			}
		}
	})
}

// newLargestDesign returns a design with the maximum serialized size.
func newLargestDesign() Design {
	d := NewEmptyDesign(sim.MaxTiles, sim.MaxTiles)
	d.Field.Cells[9][9] = sim.Steel
	d.Title, d.Description, d.NoWalls = strings.Repeat("𝕏", MaxTitleLength), strings.Repeat("𝕏", MaxDescriptionLength), true
	d.Wave = slices.Repeat([]sim.Kind{sim.Armor, sim.Power}, sim.MaxWave/2)
	return d
}

func BenchmarkCheck(b *testing.B) {
	for name, text := range map[string][]byte{
		"stage":   getCampaign()[sim.CampaignStageCount-1].text,
		"largest": Format(new(newLargestDesign())),
		"json":    []byte(readFixture(b, "pond.json")),
		"invalid": []byte("tiles:\n" + strings.Repeat("?\n", MaxFileBytes/2-4)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Check(text)
			}
		})
	}
}
