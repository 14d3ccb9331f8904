package arena

import (
	"image"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/tui/internal/termtest"
	"tanks/tui/text"
)

var (
	defaultMode         = RenderMode{ColorCount: 256}
	asciiMonochromeMode = RenderMode{ASCIIOnly: true}
	renderModes         = []RenderMode{
		defaultMode, {ColorCount: 256, ColorBlind: true}, {ColorCount: 16}, {ColorCount: 8, ColorBlind: true},
		{ColorCount: 256, ASCIIOnly: true}, {}, asciiMonochromeMode,
	}
	gameModes   = []sim.Mode{sim.Coop, sim.Deathmatch, sim.TeamBattle, sim.CaptureTheFlag, sim.Survival, sim.Hill}
	defaultArea = image.Rect(0, 0, 80, 24)
)

// fakeScreen is a screen and the field that was drawn on it.
type fakeScreen struct {
	*termtest.Screen
	field image.Rectangle
}

func newFakeScreen(area image.Rectangle) *fakeScreen {
	return &fakeScreen{Screen: termtest.NewScreenWithBounds(area)}
}

func (p *fakeScreen) getText(area image.Rectangle) string { return termtest.GetTextInArea(p, area) }

func (p *fakeScreen) containsText(s string) bool { return strings.Contains(p.getText(defaultArea), s) }

// isFieldDifferent reports whether p and other differ in any cell of the field.
func (p *fakeScreen) isFieldDifferent(other *fakeScreen) bool {
	for position, c := range p.GetWrittenCells() {
		if position.In(p.field) && other.GetCell(position.X, position.Y) != c {
			return true
		}
	}
	return false
}

func drawInArea(r *Renderer, area image.Rectangle, s *Scene) *fakeScreen {
	p := newFakeScreen(area)
	p.field = r.Draw(p, area, s)
	return p
}

func drawScene(renderMode RenderMode, s *Scene) *fakeScreen {
	return drawInArea(NewRenderer(renderMode), defaultArea, s)
}

// makeDuelScene returns a running deathmatch on an empty field of width by height tiles,
// with the local tank at tile (1, 1) and the opponent at (5, 1).
func makeDuelScene(width, height int8) *Scene { return makeSceneInMode(sim.Deathmatch, width, height) }

// makeSceneInMode is makeDuelScene for any mode.
func makeSceneInMode(mode sim.Mode, width, height int8) *Scene {
	w := new(sim.World)
	w.Start(sim.Round{Mode: mode, Level: sim.Level{Field: sim.Field{Width: 2 * width, Height: 2 * height}}})
	w.Phase, w.Frame = sim.Playing, 1000
	for seat, x := range []int8{1, 5} {
		w.Players[seat] = sim.Player{Seated: true, Present: true, Lives: w.Rules.Lives, Shot: sim.FirstShotNumber}
		w.Tanks[seat] = sim.Tank{State: sim.Alive, Armor: w.Rules.TankSpecs[sim.PlayerTank].Armor, Position: getTilePosition(x, 1)}
	}
	return &Scene{Confirmed: w, LocalSeats: []sim.Seat{0}, Seats: [sim.MaxSeats]SeatInfo{{Name: "ada"}, {Name: "mira", Color: 1}}}
}

func getTilePosition(x, y int8) sim.Point { return sim.Cell{X: 2 * x, Y: 2 * y}.ToPoint() }

func cloneWorld(w *sim.World) *sim.World {
	c := *w
	return &c
}

// makeBotScene returns a scene of bots on a built-in level, and a function that steps it
// by one frame.
func makeBotScene(t testing.TB, mode sim.Mode, stage, players int) (*Scene, func()) {
	levelMode := mode
	if mode.IsFreeForAll() {
		levelMode = sim.Deathmatch
	}
	level, err := levels.Selection{}.BuildLevel(levelMode, stage, 1)
	if err != nil {
		t.Fatal(err)
	}
	w := new(sim.World)
	w.Start(sim.Round{Mode: mode, Level: level, Stage: uint16(stage)})
	s := &Scene{
		Confirmed: w, Title: level.Title, LocalSeats: []sim.Seat{0},
		Hints: []KeyHint{{"arrows", "drive"}, {"x", "stop"}, {"space", "fire"}, {"t", "chat"}, {"?", "help"}},
		Chat:  []ChatLine{{From: "mira", Text: "two coming down the left side"}},
	}
	var bots []*bot.Bot
	var joins []sim.Event
	for seat := range sim.Seat(players) {
		s.Seats[seat] = SeatInfo{Name: "bot-" + formatSeatLabel(seat), Color: ColorIndex(seat)}
		bots = append(bots, bot.New(seat, bot.Hard, 1))
		joins = append(joins, sim.Event{Kind: sim.Join, Seat: seat, Team: sim.Team(seat % sim.Teams)})
	}
	w.Step(sim.Inputs{}, joins...)
	return s, func() {
		var in sim.Inputs
		for seat, b := range bots {
			in[seat] = new(sim.Trigger).Input(b.Decide(w), w.Players[seat].Shot)
		}
		w.Step(in)
	}
}

// cellScreen takes whole rows of cells, as terminal.Screen does. It holds only narrow glyphs.
type cellScreen struct {
	*termtest.Screen
	width int
	cells []text.Cell
}

func newCellScreen(area image.Rectangle) *cellScreen {
	return &cellScreen{termtest.NewScreenWithBounds(area), area.Max.X, make([]text.Cell, area.Max.X*area.Max.Y)}
}

func (s *cellScreen) EditCells(x, y, count int) []text.Cell { return s.cells[y*s.width+x:][:count] }
func (s *cellScreen) ReadCells(x, y, count int) []text.Cell { return s.EditCells(x, y, count) }

func (s *cellScreen) Put(x, y int, str string, style tcell.Style) (rest string, width int) {
	first, size := utf8.DecodeRuneInString(str)
	s.EditCells(x, y, 1)[0] = text.Cell{Rune: first, Style: text.PackStyle(style)}
	return str[size:], 1
}
