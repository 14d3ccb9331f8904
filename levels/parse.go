package levels

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tanks/sim"
)

const (
	// MaxFileBytes is the maximum size of a level file.
	MaxFileBytes = 256 << 10
	// maxLines limits the number of non-blank lines. The largest map has 80.
	maxLines = 1000
	// maxDiagnostics limits the errors, and separately the warnings, that the parser reports.
	maxDiagnostics = 50
)

// Diagnostic is one error or warning about a level.
type Diagnostic struct {
	Line, Column int      // 1-based source position; zero if the design was not parsed from a file
	Cell         sim.Cell // map position; set only by design validation
	Message      string
}

func (f Diagnostic) Error() string {
	if f.Line == 0 {
		return f.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", f.Line, f.Column, f.Message)
}

// Parse parses a level in the native format or one of the three imported formats. The error is
// the first syntax [Diagnostic]. The design is not validated.
func Parse(data []byte) (Design, error) {
	ps := runParser(data)
	if len(ps.errors) > 0 {
		return Design{}, ps.errors[0]
	}
	return ps.design, nil
}

// IsImportedFormat reports whether data is in another game's format, which [Format] does not write.
func IsImportedFormat(data []byte) bool { return runParser(data).isImported }

// Check parses data and returns its errors and warnings in file order. Errors are
// those of the syntax or, if there are none, of the design. Warnings do not prevent play.
func Check(data []byte) (d Design, diagnostics, warnings []Diagnostic) {
	ps := runParser(data)
	if len(ps.errors) > 0 {
		return Design{}, ps.errors, ps.warnings
	}
	addPositions := func(diagnostics []Diagnostic) []Diagnostic {
		for i := range diagnostics {
			origin := ps.markerSources[diagnostics[i].Cell]
			diagnostics[i].Line, diagnostics[i].Column = origin.line, origin.column
		}
		return diagnostics
	}
	diagnostics, warnings = ps.design.collectDiagnostics()
	return ps.design, sortDiagnostics(addPositions(diagnostics)), sortDiagnostics(append(ps.warnings, addPositions(warnings)...))
}

// parser builds a design from one file and collects its diagnostics.
type parser struct {
	design        Design
	isImported    bool
	errors        []Diagnostic
	warnings      []Diagnostic
	rawTexts      []rawText
	markerSources map[sim.Cell]position // source position of each marker
}

var (
	fileStart         = position{1, 1}
	newlineNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

func runParser(data []byte) *parser {
	ps := &parser{markerSources: map[sim.Cell]position{}}
	if len(data) > MaxFileBytes {
		ps.addError(fileStart, "a level file is at most %d kB", MaxFileBytes>>10)
		return ps
	}
	// Invalid UTF-8 passes through and invalid UTF-16 is replaced, so there is no error.
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	text := newlineNormalizer.Replace(string(data))
	lines := splitNonBlankLines(text, maxLines+1)
	switch {
	case len(lines) == 0:
		ps.addError(fileStart, "the file is empty")
	case strings.ContainsRune(text, 0):
		ps.addError(fileStart, "this is not a text file; save a level as UTF-8 text")
	case len(lines) > maxLines:
		ps.addError(lines[maxLines].position, "a level file has at most %d lines", maxLines)
	default:
		if parseImported := ps.selectImportParser(text, lines); parseImported != nil {
			// These formats include the base's wall in the terrain.
			ps.isImported, ps.design.NoWalls = true, true
			parseImported()
		} else {
			ps.parseNative(lines)
		}
		ps.checkEncoding(text)
	}
	sortDiagnostics(ps.errors)
	return ps
}

func newDiagnostic(pos position, format string, args ...any) Diagnostic {
	return Diagnostic{Line: pos.line, Column: pos.column, Message: fmt.Sprintf(format, args...)}
}

func (ps *parser) addError(pos position, format string, args ...any) {
	if len(ps.errors) < maxDiagnostics {
		ps.errors = append(ps.errors, newDiagnostic(pos, format, args...))
	}
}

func (ps *parser) addWarning(pos position, format string, args ...any) {
	if len(ps.warnings) < maxDiagnostics {
		ps.warnings = append(ps.warnings, newDiagnostic(pos, format, args...))
	}
}

func sortDiagnostics(diagnostics []Diagnostic) []Diagnostic {
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return diagnostics
}

// Cells per map symbol, along each axis.
const (
	halfScale = 1
	tileScale = 2
)

// parseMap divides rows into symbols with split, sets the field's size, and calls visit for
// each symbol. An invalid row count is reported at heading.
func (ps *parser) parseMap(heading position, rows []span, scale int,
	split func(row span, limit int) []span, visit func(pos sim.Cell, symbol span)) {
	minSize, maxSize := 2*MinTiles/scale, sim.MaxCells/scale
	if len(rows) < minSize {
		ps.addError(heading, "the map has %d rows, and needs at least %d", len(rows), minSize)
		return
	}
	if len(rows) > maxSize {
		ps.addError(rows[maxSize].position, "the map has %d rows, and can have at most %d", len(rows), maxSize)
		return
	}

	// The most frequent row width is the expected one, so that an error in the first row is not
	// reported on every other row.
	symbols := make([][]span, len(rows))
	rowCountByWidth := make([]int, maxSize+2)
	width := 0
	for y, row := range rows {
		symbols[y] = split(row, maxSize+1)
		n := len(symbols[y])
		if rowCountByWidth[n]++; rowCountByWidth[n] > rowCountByWidth[width] {
			width = n
		}
	}
	if width < minSize || width > maxSize {
		ps.addError(rows[0].position, "the map's rows have to be from %d to %d wide", minSize, maxSize)
		return
	}
	if width*scale%2 != 0 || len(rows)*scale%2 != 0 {
		ps.addError(heading, "the map is %d by %d half tiles; both have to be even", width, len(rows))
	}

	ps.design.Field.Width, ps.design.Field.Height = int8(width*scale), int8(len(rows)*scale)
	for y, row := range symbols {
		if len(row) < width {
			ps.addError(rows[y].getEnd(), "this row is %d wide and the others are %d (spaces do not count)", len(row), width)
		} else if len(row) > width {
			ps.addError(row[width].position, "this row is wider than the others, which are %d", width)
		}
		for x, symbol := range row[:min(len(row), width)] {
			visit(newCell(x*scale, y*scale), symbol)
		}
	}
}

// registerPiece reports whether p can be added at pos. If so it records origin,
// and otherwise it adds an error.
func (ps *parser) registerPiece(p Piece, pos sim.Cell, origin position) bool {
	others := ps.design.GetPositions(p)
	other, overlaps := ps.design.findOverlappingMarker(pos)
	switch {
	case !isInBounds(&ps.design.Field, pos):
		ps.addError(origin, "%s hangs over the edge of the map: it covers two half tiles each way", p)
	case overlaps:
		ps.addError(origin, "%s overlaps %s: each covers two half tiles each way", p, other.Piece)
	case p == EnemySpawn && len(others) == sim.MaxEnemySpawns:
		ps.addError(origin, "a level has at most %d enemy spawns", sim.MaxEnemySpawns)
	case p != EnemySpawn && len(others) > 0:
		first := ps.markerSources[others[0]]
		ps.addError(origin, "%s is already at line %d, column %d", p, first.line, first.column)
	default:
		ps.markerSources[pos] = origin
		return true
	}
	return false
}

func (ps *parser) parseWave(groups span) {
	wave, offset, err := appendWave(ps.design.Wave, groups.text)
	if err != nil {
		ps.addError(groups.sliceFrom(offset).position, "%v", err)
	}
	ps.design.Wave = wave
}
