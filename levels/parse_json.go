package levels

import (
	"encoding/json/jsontext"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"tanks/sim"
)

// jsonDecoder reads tokens together with their positions in the file.
type jsonDecoder struct {
	*jsontext.Decoder
	text string
}

func (d jsonDecoder) getPosition(offset int64) position {
	return getPosition(d.text, int(offset))
}

// readScalar reads the next value and returns the byte offset at which it starts.
// content is set for a string or a number.
func (d jsonDecoder) readScalar() (content string, kind jsontext.Kind, offset int64) {
	value, _ := d.ReadValue() // parseJSON has validated the syntax
	offset = d.InputOffset() - int64(len(value))
	switch kind = value.Kind(); kind {
	case jsontext.KindString:
		unquoted, _ := jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced, and reported by checkEncoding
		content = string(unquoted)
	case jsontext.KindNumber:
		content = string(value)
	}
	return content, kind, offset
}

// validateJSON reports a syntax error unless text is exactly one JSON value.
func (ps *parser) validateJSON(text string) bool {
	d := newJSONDecoder(text)
	err := d.SkipValue()
	if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		ps.addError(d.getPosition(syntaxErr.ByteOffset), "this is not valid JSON: %v", syntaxErr.Err)
		return false
	}
	end := d.InputOffset()
	if _, err := d.ReadToken(); err != io.EOF {
		ps.addError(d.getPosition(end), "this is not valid JSON: text follows the closing brace")
		return false
	}
	return true
}

func newJSONDecoder(text string) jsonDecoder {
	return jsonDecoder{jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true)), text}
}

// parseJSONStrings parses the array of strings that is the value of key, and omits blank elements.
func (ps *parser) parseJSONStrings(d jsonDecoder, key string) (elements []span) {
	const message = "%q has to be a list of strings"
	if d.PeekKind() != jsontext.KindBeginArray {
		if _, kind, offset := d.readScalar(); kind != jsontext.KindNull {
			ps.addError(d.getPosition(offset), message, key)
		}
		return nil
	}
	d.ReadToken()
	for d.PeekKind() != jsontext.KindEndArray {
		content, kind, offset := d.readScalar()
		switch content = strings.TrimRightFunc(content, isBlank); {
		case len(ps.errors) > 0:
		case kind != jsontext.KindString:
			ps.addError(d.getPosition(offset), message, key)
		case len(elements) == sim.MaxWave:
			ps.addError(d.getPosition(offset), "a level has at most %d rows of tiles and %d enemies", sim.MaxTiles, sim.MaxWave)
		case content != "":
			elements = append(elements, span{content, d.getPosition(offset + int64(len(`"`)))}.sliceFrom(0))
		}
	}
	d.ReadToken()
	return elements
}

// parseJSON parses the format of one token per tile, with a list of enemies.
func (ps *parser) parseJSON(text string) {
	if !ps.validateJSON(text) {
		return
	}
	var rows, waveGroups []span
	hasMap := false
	d := newJSONDecoder(text)
	for d.ReadToken(); d.PeekKind() == jsontext.KindString && len(ps.errors) == 0; {
		key, _, offset := d.readScalar()
		switch name := strings.ToLower(key); {
		case name == "map" && !hasMap:
			rows, hasMap = ps.parseJSONStrings(d, key), true
		case (name == "bots" || name == "enemies") && len(waveGroups) == 0: // older files use "enemies"
			waveGroups = ps.parseJSONStrings(d, key)
		case name == "name":
			title, _, _ := d.readScalar()
			ps.design.Title = formatTitle(title)
		default:
			d.SkipValue()
			// getPosition is linear in offset, so it is called only for a warning that is kept.
			if name != "difficulty" && name != "custom" && len(ps.warnings) < maxDiagnostics {
				ps.addWarning(d.getPosition(offset), "%s is ignored", quoteExcerpt(key))
			}
		}
	}
	if len(ps.errors) > 0 {
		return
	}
	if !hasMap {
		ps.reportUnknownFormat()
		return
	}
	origins := map[sim.Cell]position{}
	ps.parseMap(fileStart, rows, tileScale, span.splitWords, func(pos sim.Cell, token span) {
		origins[pos] = token.position
		ps.parseTileToken(pos, token)
	})
	ps.placeClassicDefaults(origins)
	for _, group := range waveGroups {
		ps.parseWave(group)
	}
}

var jsonTerrain = map[string]sim.Terrain{
	"X": sim.Empty, "B": sim.Brick, "T": sim.Steel, "R": sim.Water, "F": sim.Forest, "S": sim.Ice,
}

func (ps *parser) parseTileToken(pos sim.Cell, token span) {
	name := strings.ToUpper(token.text)
	if name == "E" || name == "EE" {
		ps.placePiece(FirstBase, pos, token.position)
		return
	}
	_, size := utf8.DecodeRuneInString(name)
	terrain, isKnown := jsonTerrain[name[:size]]
	digits := name[size:]
	mask, err := uint64(0b1111), error(nil)
	switch {
	case terrain == sim.Brick && len(digits) == len(tile{}):
		// Each digit is the four sub-bricks of one cell. A cell has no partial state, so any sub-brick fills it.
		_, err = strconv.ParseUint(digits, 16, 16)
		for i, digit := range digits {
			if digit == '0' {
				mask &^= 1 << i
			}
		}
		if err == nil && strings.Trim(digits, "0F") != "" {
			ps.addWarning(token.position, "%s has bricks smaller than half a tile, which are enlarged", quoteExcerpt(token.text))
		}
	case digits != "":
		mask, err = strconv.ParseUint(digits, 16, 4)
	}
	if !isKnown || err != nil {
		ps.addError(token.position, "%s is not a tile; there are X, R, S, F, E, T with a hex digit, and B with one or four", quoteExcerpt(token.text))
		return
	}
	setTile(&ps.design.Field, pos, newMaskedTile(terrain, uint8(mask)))
}
