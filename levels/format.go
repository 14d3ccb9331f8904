package levels

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tanks/sim"
)

// formatVersion is the latest version of the native format, which Format writes.
const formatVersion = 1

// A tile is the terrain of 2x2 cells, in row-major order.
type tile [4]sim.Terrain

// terrainSymbols is indexed by sim.Terrain. tileSymbols adds the half-brick symbols, which
// only a "tiles:" map allows.
const (
	terrainSymbols = ".#@~%-"
	tileSymbols    = terrainSymbols + "^V<>"
)

// symbolTiles holds the tile for each index of tileSymbols.
var symbolTiles = []tile{
	newSolidTile(sim.Empty), newSolidTile(sim.Brick), newSolidTile(sim.Steel), newSolidTile(sim.Water), newSolidTile(sim.Forest), newSolidTile(sim.Ice),
	newMaskedTile(sim.Brick, 0b0011), newMaskedTile(sim.Brick, 0b1100), newMaskedTile(sim.Brick, 0b0101), newMaskedTile(sim.Brick, 0b1010),
}

func newSolidTile(t sim.Terrain) tile { return tile{t, t, t, t} }

// newMaskedTile sets cell i of a tile to t for each bit i that is set in bits.
func newMaskedTile(t sim.Terrain, bits uint8) (filled tile) {
	for i := range filled {
		if bits>>i&1 == 1 {
			filled[i] = t
		}
	}
	return filled
}

func getTile(field *sim.Field, pos sim.Cell) (t tile) {
	for i, c := range getFootprint(pos) {
		t[i] = field.Cells[c.Y][c.X]
	}
	return t
}

func setTile(field *sim.Field, pos sim.Cell, t tile) {
	for i, c := range getFootprint(pos) {
		field.Cells[c.Y][c.X] = t[i]
	}
}

// Format serializes d in the native format: one character per tile if that is lossless, and
// one per cell otherwise.
func Format(d *Design) []byte {
	var out bytes.Buffer
	for _, comment := range d.Comments {
		fmt.Fprintln(&out, strings.TrimSpace("# "+comment))
	}
	setting := func(key, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s: %s\n", key, value)
		}
	}
	setting("version", strconv.Itoa(formatVersion))
	setting("title", d.Title)
	setting("idea", d.Description)
	setting("wave", FormatWave(d.Wave))
	if d.NoWalls {
		setting("walls", "no")
	}
	if rows, isLossless := formatTiles(d); isLossless {
		fmt.Fprintf(&out, "\ntiles:\n%s", rows)
	} else {
		fmt.Fprintf(&out, "\nhalves:\n%s", formatHalves(d))
	}
	return out.Bytes()
}

func formatTiles(d *Design) (rows []byte, isLossless bool) {
	for y := 0; y < int(d.Field.Height); y += tileScale {
		for x := 0; x < int(d.Field.Width); x += tileScale {
			index := slices.Index(symbolTiles, getTile(&d.Field, newCell(x, y)))
			if index < 0 {
				return nil, false
			}
			rows = append(rows, tileSymbols[index])
		}
		rows = append(rows, '\n')
	}
	stride := int(d.Field.Width)/tileScale + len("\n")
	for _, m := range d.Markers {
		symbol := &rows[int(m.Position.Y)/tileScale*stride+int(m.Position.X)/tileScale]
		if m.Position.X%tileScale != 0 || m.Position.Y%tileScale != 0 || *symbol != terrainSymbols[sim.Empty] {
			return nil, false
		}
		*symbol = m.Piece.GetSymbol()
	}
	return bytes.ReplaceAll(rows, []byte("V"), []byte("v")), true
}

func formatHalves(d *Design) (rows []byte) {
	for _, row := range d.Field.Cells[:d.Field.Height] {
		for _, terrain := range row[:d.Field.Width] {
			rows = append(rows, terrainSymbols[terrain])
		}
		rows = append(rows, '\n')
	}
	stride := int(d.Field.Width) + len("\n")
	for _, m := range d.Markers {
		for _, c := range getFootprint(m.Position) {
			if d.Field.Cells[c.Y][c.X] == sim.Empty {
				rows[int(c.Y)*stride+int(c.X)] = m.Piece.GetSymbol()
			}
		}
	}
	return rows
}
