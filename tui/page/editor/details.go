package editor

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/ui"
)

var sizePattern = regexp.MustCompile(`^(\d+)\s*(?:[xX×*, ]|by)\s*(\d+)$`)

// parseSize returns a size in tiles.
func parseSize(input string) (width, height int, err error) {
	if groups := sizePattern.FindStringSubmatch(input); groups != nil {
		width, _ = strconv.Atoi(groups[1]) // overflow gives MaxInt, which is out of range
		height, _ = strconv.Atoi(groups[2])
	}
	if min(width, height) < levels.MinTiles || max(width, height) > sim.MaxTiles {
		return 0, 0, fmt.Errorf("the size is from %[1]dx%[1]d to %[2]dx%[2]d", levels.MinTiles, sim.MaxTiles)
	}
	return width, height, nil
}

// makeTextField returns a field that stores at most maxLength code points in destination.
func makeTextField(label, description string, destination *string, maxLength int) ui.FormField {
	return ui.FormField{Label: label, InitialText: *destination, Description: description, Parse: func(input string) error {
		if *destination = levels.CleanText(input); utf8.RuneCountInString(*destination) > maxLength {
			return fmt.Errorf("this can be at most %d characters long", maxLength)
		}
		return nil
	}}
}

// openDetailsForm edits the parts of the design that are not on the map.
func (e *Editor) openDetailsForm() {
	design := e.design.Clone()
	var width, height int
	wallsText := "yes"
	if design.NoWalls {
		wallsText = "no"
	}
	fields := []ui.FormField{
		makeTextField("Title", "Shown in the lobby and beside the field. Tab goes to the next line.", &design.Title, levels.MaxTitleLength),
		makeTextField("Idea", "One line on what makes this level different.", &design.Description, levels.MaxDescriptionLength),
		{
			Label: "Wave", InitialText: levels.FormatWave(design.Wave),
			Description: `Co-op's enemies in order, such as "8 basic, 4 fast, 4 power, 4 armour". Empty gives twenty that suit the stage.`,
			Parse: func(input string) (err error) {
				design.Wave, err = levels.ParseWave(input)
				return err
			},
		},
		{
			Label: "Size", InitialText: e.formatSize(), Description: "In tiles. Up to 19x15 shows whole in a window of 80x24.",
			Parse: func(input string) (err error) {
				width, height, err = parseSize(input)
				return err
			},
		},
		{
			Label: "Walls", InitialText: wallsText, Description: "Whether each base gets a brick wall.",
			Parse: func(input string) error {
				if design.NoWalls = strings.EqualFold(input, "no"); !design.NoWalls && !strings.EqualFold(input, "yes") {
					return errors.New("type yes or no")
				}
				return nil
			},
		},
	}
	e.Stack.ShowForm("Level", fields, func() {
		if width*cellsPerTile != int(design.Field.Width) || height*cellsPerTile != int(design.Field.Height) {
			resizeDesign(&design, width, height)
		}
		if removedCount := len(e.design.Markers) - len(design.Markers); removedCount > 0 {
			e.setStatus("%d of the pieces no longer fitted. u brings them back.", removedCount)
		}
		e.boxAnchor = nil
		e.applyEdit(func() { e.design = design })
	})
}

// resizeDesign keeps the top-left corner. A piece on the right or bottom edge, or
// beyond the new one, moves to the new edge. width and height are in tiles.
func resizeDesign(design *levels.Design, width, height int) {
	old := design.Clone()
	design.Field, design.Markers = levels.NewEmptyDesign(width, height).Field, nil
	for y := range min(design.Field.Height, old.Field.Height) {
		copy(design.Field.Cells[y][:design.Field.Width], old.Field.Cells[y][:])
	}
	mapCoordinate := func(coordinate, oldLength, newLength int8) int8 {
		if coordinate == oldLength-cellsPerTile || coordinate > newLength-cellsPerTile {
			return newLength - cellsPerTile
		}
		return coordinate
	}
	for _, marker := range old.Markers {
		design.PlacePiece(marker.Piece, sim.Cell{
			X: mapCoordinate(marker.Position.X, old.Field.Width, design.Field.Width),
			Y: mapCoordinate(marker.Position.Y, old.Field.Height, design.Field.Height),
		})
	}
}
