package levels

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tanks/sim"
)

// The imported formats use the classic 26x26 field, and imply these positions.
const classicSizeCells = 26

var (
	classicBase        = []sim.Cell{{X: 12, Y: 24}}
	classicSpawns      = []sim.Cell{{X: 8, Y: 24}, {X: 16, Y: 24}}
	classicEnemySpawns = []sim.Cell{{X: 0}, {X: 12}, {X: 24}}
)

// selectImportParser detects the format of text and returns its parser, or nil for the native format.
func (ps *parser) selectImportParser(text string, lines []span) func() {
	hasNativeMap := slices.ContainsFunc(lines, func(line span) bool {
		key, _, _ := line.cutKeyValue()
		return key == "tiles" || key == "halves"
	})
	switch {
	case lines[0].text[0] == '{':
		return func() { ps.parseJSON(text) }
	case hasNativeMap:
		return nil
	case slices.ContainsFunc(lines, func(line span) bool { return lvlLinePattern.MatchString(line.text) }):
		return func() { ps.parseLvl(lines) }
	case slices.ContainsFunc(lines, isKnownSetting):
		return nil
	case !isMostlyMapRows(lines):
		return ps.reportUnknownFormat
	case !strings.Contains(text, ":"):
		return func() { ps.parseGrid(lines) }
	}
	return nil
}

func isKnownSetting(line span) bool {
	key, _, _ := line.cutKeyValue()
	return slices.Contains(settingNames, key)
}

// isMostlyMapRows reports whether over half of lines contain only map symbols.
func isMostlyMapRows(lines []span) bool {
	isMapCharacter := func(r rune) bool { return isBlank(r) || strings.ContainsRune(tileSymbols+pieceSymbols, r) }
	rowCount := 0
	for _, line := range lines {
		if strings.TrimFunc(strings.ToUpper(line.text), isMapCharacter) == "" {
			rowCount++
		}
	}
	return 2*rowCount > len(lines)
}

func (ps *parser) reportUnknownFormat() {
	ps.addError(fileStart, "unknown level format; tanks reads its own (see `tanks levels show orchard`), 26x26 grids, .lvl files and battle-city JSON")
}

// placePiece validates and places p, clearing any terrain in its footprint.
func (ps *parser) placePiece(p Piece, pos sim.Cell, origin position) {
	if ps.registerPiece(p, pos, origin) {
		ps.design.PlacePiece(p, pos)
	}
}

// placeClassicDefaults adds the pieces that the file omits, if the field has the classic size.
// origins maps each cell to its source position. For other sizes, AdaptToMode adds them.
func (ps *parser) placeClassicDefaults(origins map[sim.Cell]position) {
	d := &ps.design
	if d.Field.Width != classicSizeCells || d.Field.Height != classicSizeCells {
		return
	}
	placeDefaults := func(first Piece, positions []sim.Cell) {
		if d.HasPiece(first) {
			return
		}
		for i, pos := range positions {
			p := first
			if first.IsSpawn() {
				p += Piece(i)
			}
			if _, isOccupied := d.findOverlappingMarker(pos); !isOccupied {
				ps.placePiece(p, pos, origins[pos])
			}
		}
	}
	placeDefaults(FirstBase, classicBase)
	placeDefaults(0, classicSpawns)
	placeDefaults(EnemySpawn, classicEnemySpawns)
}

// parseLetterMap parses a map with one letter per cell. alphabet is indexed by sim.Terrain.
func (ps *parser) parseLetterMap(heading position, rows []span, alphabet string) map[sim.Cell]position {
	origins := map[sim.Cell]position{}
	ps.parseMap(heading, rows, halfScale, span.splitCharacters, func(pos sim.Cell, symbol span) {
		origins[pos] = symbol.position
		index := strings.Index(alphabet, strings.ToUpper(symbol.text))
		if index < 0 {
			ps.addError(symbol.position, "%q is not terrain in this format, which has %s", symbol.text, alphabet)
			return
		}
		ps.design.Field.Cells[pos.Y][pos.X] = sim.Terrain(index)
	})
	return origins
}

// parseGrid parses the headerless format of 26 rows of 26 characters.
func (ps *parser) parseGrid(lines []span) {
	const hint = `a bare map has to be 26 by 26; put the line "tiles:" above any other`
	if len(lines) != classicSizeCells {
		ps.addError(lines[0].position, "this has %d rows: %s", len(lines), hint)
		return
	}
	origins := ps.parseLetterMap(lines[0].position, lines, terrainSymbols)
	if len(ps.errors) == 0 && ps.design.Field.Width != classicSizeCells {
		ps.addError(lines[0].position, "this has %d columns: %s", ps.design.Field.Width, hint)
	}
	ps.placeClassicDefaults(origins)
}

var (
	// lvlLinePattern matches a header or a row of the .lvl format.
	lvlLinePattern = regexp.MustCompile(`(?i)^(%\s*[a-z]+\s*:|([sbirtc]\s*){10})`)
	// lvlPositionPattern matches the "column,row" at the start of a header's value.
	lvlPositionPattern = regexp.MustCompile(`^(\d{1,2})\s*,\s*(\d{1,2})\b`)
)

// parseLvl parses the format of "%KEY:value" headers and space-separated letters.
func (ps *parser) parseLvl(lines []span) {
	var headers, rows []span
	for _, line := range lines {
		switch line.text[0] {
		case '#':
		case '%':
			headers = append(headers, line.sliceFrom(1))
		default:
			rows = append(rows, line)
		}
	}
	origins := ps.parseLetterMap(lines[0].position, rows, "SBIRTC")
	if len(ps.errors) > 0 {
		return
	}
	for _, header := range headers {
		switch key, value, _ := header.cutKeyValue(); key {
		case "homepos":
			ps.parsePositions(FirstBase, value)
		case "playertankpos":
			ps.parsePositions(0, value)
		case "enemytankpos":
			ps.parsePositions(EnemySpawn, value)
		case "totalenemynum":
			count, err := strconv.Atoi(value.text)
			if err != nil || count < 1 || count > sim.MaxWave {
				ps.addError(value.position, "the number of enemies has to be from 1 to %d", sim.MaxWave)
				continue
			}
			const stageWithAllKinds = 6 // the format does not specify enemy kinds
			ps.design.Wave = buildDefaultWave(stageWithAllKinds, count)
		case "maxenemynum", "homearoundpos": // the rules determine these
		default:
			ps.addWarning(header.position, "%s is ignored", quoteExcerpt(header.text))
		}
	}
	ps.placeClassicDefaults(origins)
}

// parsePositions parses list as positions of p or, if p is a player spawn, of consecutive
// spawns starting at p.
func (ps *parser) parsePositions(p Piece, list span) {
	for spawns := p.IsSpawn(); list.text != "" && len(ps.errors) == 0; {
		match := lvlPositionPattern.FindStringSubmatch(list.text)
		if match == nil {
			ps.addError(list.position, "expected a column and a row, such as 12,24")
			return
		}
		if spawns && !p.IsSpawn() {
			ps.addError(list.position, "a level has at most %d spawns", sim.MaxSeats)
			return
		}
		x, _ := strconv.Atoi(match[1])
		y, _ := strconv.Atoi(match[2])
		ps.placePiece(p, newCell(x, y), list.position)
		if list = list.sliceFrom(len(match[0])); spawns {
			p++
		}
	}
}
