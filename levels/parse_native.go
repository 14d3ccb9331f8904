package levels

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"tanks/sim"
)

// parseNative parses the native format: settings and comments, then a heading and the map.
func (ps *parser) parseNative(lines []span) {
	if !ps.checkVersion(lines) {
		return
	}
	var (
		rows    []span
		heading position
		scale   int
		seen    = map[string]bool{}
	)
	for _, line := range lines {
		key, value, isSetting := line.cutKeyValue()
		if settingNamePattern.MatchString(key) {
			var comment string
			if value, comment = cutComment(key, value); comment != "" {
				ps.design.Comments = append(ps.design.Comments, ps.decodeText(comment))
			}
		}
		switch {
		case line.text[0] == '#' && (scale == 0 || isComment(line.text)):
			ps.design.Comments = append(ps.design.Comments, ps.decodeText(line.text[1:]))
		case scale != 0 && (!isSetting || !settingNamePattern.MatchString(key)):
			rows = append(rows, line)
		case !isSetting:
			ps.addError(line.position, `expected a setting such as "title: Moat"; a map needs the line "tiles:" above it`)
			return
		case key == "tiles" || key == "halves":
			if scale != 0 {
				ps.addError(line.position, "a level has only one map")
				return
			}
			if heading, scale = line.position, halfScale; key == "tiles" {
				scale = tileScale
			}
			if value.text != "" {
				ps.addError(value.position, "the map starts on the line after %q", key+":")
			}
		case seen[key] && key != "wave":
			ps.addError(line.position, "%s is set twice", quoteExcerpt(key))
		default:
			seen[key] = true
			ps.parseSetting(line.position, key, value)
		}
	}
	if scale == 0 {
		ps.addError(lines[len(lines)-1].getEnd(), `there is no map; it goes under a line "tiles:" or "halves:"`)
		return
	}
	ps.parseMap(heading, rows, scale, span.splitCharacters, func(pos sim.Cell, symbol span) { ps.parseSymbol(pos, symbol, scale) })
}

// checkVersion reports whether the version is supported. It runs first, since a newer version
// may change any other syntax.
func (ps *parser) checkVersion(lines []span) bool {
	for _, line := range lines {
		key, value, _ := line.cutKeyValue()
		if key != "version" {
			continue
		}
		value, _ = cutComment(key, value)
		version, err := strconv.Atoi(value.text)
		if err != nil || version < 1 {
			ps.addError(value.position, "the version has to be a number such as %d", formatVersion)
		} else if version > formatVersion {
			ps.addError(value.position, "this level is version %d, from a newer tanks; this one reads up to version %d", version, formatVersion)
		}
		break
	}
	return len(ps.errors) == 0
}

var (
	settingNamePattern = regexp.MustCompile(`^[a-z]+$`)
	// commentPattern matches "# " followed by a word with two letters that are not map symbols.
	commentPattern = regexp.MustCompile(`(?i)^#+\s.*[^\PLabefgv]\pL*[^\PLabefgv]`)
)

// isComment distinguishes a comment from a row that starts with brick. An ambiguous line is
// treated as a row, because misreading a row as a comment would drop it silently.
func isComment(line string) bool { return commentPattern.MatchString(line) }

// cutComment splits the trailing comment from value, unless key takes free text.
func cutComment(key string, value span) (_ span, comment string) {
	if key != "title" && key != "idea" {
		value.text, comment, _ = strings.Cut(value.text, "#")
		value.text = strings.TrimRightFunc(value.text, isBlank)
	}
	return value, comment
}

var settingNames = []string{"version", "title", "idea", "wave", "walls", "tiles", "halves"}

func (ps *parser) parseSetting(pos position, key string, value span) {
	parseText := func(limit int) string {
		text := ps.decodeText(value.text)
		if utf8.RuneCountInString(text) > limit {
			ps.addError(value.position, "the %s can be at most %d characters long", key, limit)
		}
		return text
	}
	switch key {
	case "version":
	case "title":
		ps.design.Title = parseText(MaxTitleLength)
	case "idea":
		ps.design.Description = parseText(MaxDescriptionLength)
	case "wave":
		ps.parseWave(value)
	case "walls":
		ps.design.NoWalls = strings.EqualFold(value.text, "no")
		if !ps.design.NoWalls && !strings.EqualFold(value.text, "yes") {
			ps.addError(value.position, "walls is yes or no")
		}
	default:
		ps.addError(pos, "there is no setting %s; there are %s", quoteExcerpt(key), strings.Join(settingNames, ", "))
	}
}

func (ps *parser) parseSymbol(pos sim.Cell, symbol span, scale int) {
	name := strings.ToUpper(symbol.text)
	if index := strings.Index(pieceSymbols, name); index >= 0 {
		ps.parsePiece(Piece(index), pos, symbol.position)
		return
	}
	switch index := strings.Index(tileSymbols, name); {
	case index < 0:
		ps.addError(symbol.position, "%q is not a map symbol; they are %s for terrain and %s for pieces", symbol.text, terrainSymbols, pieceSymbols)
	case scale == tileScale:
		setTile(&ps.design.Field, pos, symbolTiles[index])
	case index < len(terrainSymbols):
		ps.design.Field.Cells[pos.Y][pos.X] = sim.Terrain(index)
	default:
		ps.addError(symbol.position, `%q is half a tile of brick, for a map under "tiles:"; here write #`, symbol.text)
	}
}

// parsePiece handles the symbol of p. A "halves:" map may repeat it in the other three cells
// of the footprint.
func (ps *parser) parsePiece(p Piece, pos sim.Cell, origin position) {
	if m, found := ps.design.FindMarkerAt(pos); found && m.Piece == p {
		return
	}
	if ps.registerPiece(p, pos, origin) {
		ps.design.Markers = append(ps.design.Markers, Marker{p, pos})
	}
}
