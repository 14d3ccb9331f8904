package arena

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"tanks/sim"
	"tanks/sim/fixed"
	"tanks/tui/internal/termtest"
)

func TestFieldInPixelAndTextModes(t *testing.T) {
	s := makeDuelScene(19, 15)
	w := s.Confirmed
	w.Tanks[0].Facing = sim.Right
	w.Shots[0] = sim.Shot{Active: true, Position: getTilePosition(3, 1).GetCenter(), Heading: sim.Right}
	for x, terrain := range []sim.Terrain{sim.Brick, sim.Water, sim.Forest, sim.Empty, sim.Ice} {
		for _, c := range []image.Point{{0, 4}, {1, 4}, {0, 5}, {1, 5}} {
			w.Field.Cells[c.Y][2*x+c.X] = terrain
		}
	}
	for renderMode, expected := range map[RenderMode]string{
		defaultMode: `
   ▄▄           ▄
   ▄►▀    ▀     2
┬┴┬~ ~♠♣♣     *
▀▀▀▀▀▀▀▀▀   ▀▀▀
`, asciiMonochromeMode: `

   [@>    o    /2\
###~~~%%%   ...
"""~~~%%%   ...
`,
	} {
		if actual := "\n" + drawScene(renderMode, s).getText(MakeRect(1, 2, 20, 4)); actual != expected {
			t.Errorf("%+v:%s\nexpected:%s", renderMode, actual, expected)
		}
	}
}

func TestStunnedLocalTankKeepsItsLabel(t *testing.T) {
	s := makeDuelScene(19, 15)
	s.Confirmed.Tanks[0].Facing = sim.Right
	for stun := range sim.Timer(framesPerSecond) {
		s.Confirmed.Tanks[0].Stun = 1 + stun
		for renderMode, expected := range map[RenderMode]string{defaultMode: "►▀z", asciiMonochromeMode: "@>z"} {
			if p := drawScene(renderMode, s); !p.containsText(expected) {
				t.Fatalf("%+v, stunned for %d frames:\n%s", renderMode, 1+stun, p.getText(MakeRect(1, 2, 20, 4)))
			}
		}
	}
}

func TestDrawWritesExactlyTheArea(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, mode := range gameModes {
		s, step := makeBotScene(t, mode, 3, sim.MaxSeats)
		s.BlockingPeers, s.Notice, s.Overlay = []string{"mira", "lee"}, "The host has left", []string{"turn 9", "loss 0%"}
		for _, renderMode := range renderModes {
			r := NewRenderer(renderMode)
			for range 2 {
				area := MakeRect(3, 2, MinWidth+random.IntN(80), MinHeight+random.IntN(30))
				p := drawInArea(r, area, s)
				for position, c := range p.GetWrittenCells() {
					if renderMode.ASCIIOnly && c.Glyph[0] >= utf8.RuneSelf && c.Glyph != "…" {
						t.Fatalf("%v, %+v, in %v: %q at %v", mode, renderMode, area, c.Glyph, position)
					}
					if foreground, background, _ := c.Style.Decompose(); !renderMode.isMonochrome() && !(foreground.Valid() && background.Valid()) {
						t.Fatalf("%+v: a default color is used at %v", renderMode, position)
					}
				}
				if count := len(p.GetWrittenCells()); count != area.Dx()*area.Dy() || p.OutOfBoundsCount > 0 {
					t.Fatalf("%v, %+v: %d cells of %v were written, and %d outside it", mode, renderMode, count, area, p.OutOfBoundsCount)
				}
				for range 20 {
					step()
				}
			}
		}
	}
}

func TestLargestFittingScaleIsSelected(t *testing.T) {
	for _, c := range []struct {
		width, height        int8
		columns, rows, scale int
	}{
		{19, 15, 80, 24, 3}, {19, 15, 80, 23, 3}, {19, 15, 100, 34, 4}, {19, 15, 160, 54, 7},
		{13, 13, 80, 24, 3}, {13, 13, 100, 34, 5}, {13, 13, 160, 54, 8}, {13, 13, 300, 80, 12},
	} {
		r, s := NewRenderer(defaultMode), makeDuelScene(c.width, c.height)
		drawInArea(r, image.Rect(0, 0, c.columns, c.rows), s)
		if whole := (image.Rectangle{Max: r.measureField(&s.Confirmed.Field)}); r.scale != c.scale || !whole.In(r.window) {
			t.Errorf("%+v: %v of %v is visible at scale %d", c, r.window, whole, r.scale)
		}
	}
}

func TestCameraFollowsLocalTank(t *testing.T) {
	r, s := NewRenderer(defaultMode), makeDuelScene(sim.MaxTiles, sim.MaxTiles)
	cameraMoveCount, last := 0, image.Rectangle{}
	for n := fixed.Num(0); n <= fixed.Int(sim.MaxTiles-1); n += fixed.One / 4 {
		s.Confirmed.Tanks[0].Position = sim.Point{X: n, Y: n}
		p := drawInArea(r, defaultArea, s)
		if !makeSquare(r.projectPoint(s.Confirmed.Tanks[0].Position), r.scale).In(r.window) {
			t.Fatalf("at %v the local tank is outside %v", n, r.window)
		}
		if r.window != last {
			cameraMoveCount, last = cameraMoveCount+1, r.window
		}
		if n == fixed.Int(30) && p.GetCell(p.field.Min.X, p.field.Min.Y).Glyph != "▲" {
			t.Errorf("no marker for the off-screen tank:\n%s", p.getText(defaultArea))
		}
	}
	if cameraMoveCount > sim.MaxTiles {
		t.Errorf("the camera moved %d times", cameraMoveCount)
	}
}

func TestTwoLocalTanksStayVisible(t *testing.T) {
	const last = sim.MaxTiles - 1
	for _, area := range []image.Rectangle{defaultArea, MakeRect(0, 0, MinWidth, MinHeight)} {
		for _, direction := range []image.Point{{1, 0}, {0, 1}, {1, 1}} {
			r, s := NewRenderer(asciiMonochromeMode), makeDuelScene(sim.MaxTiles, sim.MaxTiles)
			s.LocalSeats, s.Confirmed.Tanks[0].Position = []sim.Seat{0, 1}, getTilePosition(0, 0)
			changeCount, split := 0, false
			for step := 1; step < 2*last; step++ { // the separation grows, then shrinks
				position := direction.Mul(last - abs(last-step))
				s.Confirmed.Tanks[1].Position = getTilePosition(int8(position.X), int8(position.Y))
				p := drawInArea(r, area, s)
				if !p.containsText(`/1\`) || !p.containsText(`/2\`) || len(p.GetWrittenCells()) != area.Dx()*area.Dy() {
					t.Fatalf("with the second tank at %v:\n%s", position, p.getText(area))
				}
				if p.containsText("|") != split {
					changeCount, split = changeCount+1, !split
				}
			}
			if changeCount != 2 {
				t.Errorf("in %v toward %v the view was split or merged %d times", area, direction, changeCount)
			}
		}
	}
}

func TestEachBrickCellRemovalIsVisible(t *testing.T) {
	for _, renderMode := range renderModes {
		for _, transposed := range []bool{false, true} {
			s := makeDuelScene(19, 15)
			strip := func(n int, to sim.Terrain) {
				for across := 10; across < 12; across++ {
					if cells := &s.Confirmed.Field.Cells; transposed {
						cells[across][n] = to
					} else {
						cells[n][across] = to
					}
				}
			}
			for n := 8; n < 16; n++ {
				strip(n, sim.Brick)
			}
			before := drawScene(renderMode, s)
			for n := 8; n < 16; n++ {
				strip(n, sim.Empty)
				after := drawScene(renderMode, s)
				if !after.isFieldDifferent(before) {
					t.Errorf("%+v, transposed %v: removing strip %d changed no cell", renderMode, transposed, n)
				}
				before = after
			}
		}
	}
}

// The comparison ignores color, which some players cannot distinguish.
func TestSpriteShapesDifferAtMinScale(t *testing.T) {
	objects := map[string]func(*sim.World){"nothing": func(*sim.World) {}}
	position := getTilePosition(8, 8)
	for seat := 2; seat < sim.MaxSeats; seat++ {
		objects[fmt.Sprint("seat ", seat)] = func(w *sim.World) { w.Tanks[seat] = sim.Tank{State: sim.Alive, Position: position} }
	}
	for kind := sim.Basic; kind < sim.KindCount; kind++ {
		for facing := range sim.Left + 1 {
			objects[fmt.Sprint(kind, " facing ", facing)] = func(w *sim.World) {
				w.Tanks[sim.MaxSeats] = sim.Tank{State: sim.Alive, Kind: kind, Position: position, Facing: facing}
			}
		}
	}
	for kind := sim.Star; kind < sim.DropKindCount; kind++ {
		objects[kind.String()] = func(w *sim.World) {
			w.Drops[0] = sim.Drop{Kind: kind, Position: sim.Cell{X: 16, Y: 16}, RemainingTime: 200}
		}
	}
	for name, mine := range map[string]sim.Mine{"own mine": {Owner: 0}, "opposing mine": {Owner: 1}, "unarmed mine": {Owner: 1, ArmTimer: 1}} {
		mine.Position, mine.RemainingTime = sim.Cell{X: 16, Y: 16}, 1
		objects[name] = func(w *sim.World) { w.Mines[0] = mine }
	}
	for name, shot := range map[string]sim.Shot{"shot": {}, "ricochet shot": {Ricochets: true}} {
		shot.Active, shot.Position = true, position.GetCenter()
		objects[name] = func(w *sim.World) { w.Shots[0] = shot }
	}
	for name, tank := range map[string]sim.Tank{
		"hit": {HitTimer: 1}, "shielded": {Shield: 99}, "boosted": {Boost: 1},
		"mine layer": {Weapon: sim.Mines}, "ricochet gun": {Weapon: sim.Ricochet}, "laser gun": {Weapon: sim.Laser},
		"laser warning": {LaserTimer: 99}, "laser beam": {LaserTimer: 1},
	} {
		tank.State, tank.Position = sim.Alive, position
		objects[name] = func(w *sim.World) { w.Tanks[2] = tank }
	}
	objects["base"] = func(w *sim.World) { w.Bases[0] = sim.Base{Exists: true, Armor: 1, Position: sim.Cell{X: 16, Y: 16}} }
	for _, renderMode := range []RenderMode{{}, asciiMonochromeMode, defaultMode} {
		seen := map[string]string{}
		for name, add := range objects {
			s := makeDuelScene(19, 15)
			add(s.Confirmed)
			r := NewRenderer(renderMode)
			p := drawInArea(r, defaultArea, s)
			shape := p.getText(p.field)
			if !renderMode.isTextOnly() {
				var materials []byte
				for _, px := range r.pixels {
					materials = append(materials, byte(px.material))
				}
				shape = strings.NewReplacer("▀", " ", "▄", " ").Replace(shape) + string(materials)
			}
			if other, ok := seen[shape]; ok {
				t.Errorf("%+v: %s has the same shape as %s", renderMode, name, other)
			}
			seen[shape] = name
		}
	}
}

func TestForestOccludesOnlyOpponents(t *testing.T) {
	for _, renderMode := range renderModes {
		s := makeDuelScene(19, 15)
		for y := range 6 {
			for x := range 20 {
				s.Confirmed.Field.Cells[y][x] = sim.Forest
			}
		}
		both := drawScene(renderMode, s)
		s.Confirmed.Tanks[1] = sim.Tank{}
		local := drawScene(renderMode, s)
		s.Confirmed.Tanks[0] = sim.Tank{}
		if opponentVisible, localVisible := both.isFieldDifferent(local), local.isFieldDifferent(drawScene(renderMode, s)); opponentVisible || !localVisible {
			t.Errorf("%+v: opponent visible = %v, local tank visible = %v", renderMode, opponentVisible, localVisible)
		}
	}
}

func TestPausedWorldChangesNoCell(t *testing.T) {
	for _, mode := range gameModes {
		s, step := makeBotScene(t, mode, 1, 4)
		for range 200 {
			step()
		}
		s.Confirmed.Paused, s.Confirmed.PausedBy = true, 2
		s.Predicted = cloneWorld(s.Confirmed)
		r := NewRenderer(defaultMode)
		first := drawInArea(r, defaultArea, s)
		if !first.containsText("by bot-3") {
			t.Errorf("%v does not name the pausing player:\n%s", mode, first.getText(defaultArea))
		}
		for i := range 8 {
			for range 53 {
				step()
			}
			s.Predicted, s.Next, s.InterpolationFactor = cloneWorld(s.Confirmed), cloneWorld(s.Confirmed), float64(i)/8
			s.Next.Step(sim.Inputs{})
			if !maps.Equal(first.GetWrittenCells(), drawInArea(r, defaultArea, s).GetWrittenCells()) {
				t.Fatalf("%v changed at frame %d", mode, s.Confirmed.Frame)
			}
		}
	}
}

func TestPreviewsFitAnyArea(t *testing.T) {
	for _, tiles := range []int{5, 19, sim.MaxTiles} {
		level := sim.Level{Field: sim.Field{Width: int8(2 * tiles), Height: int8(2 * tiles)}, Spawns: []sim.Cell{{X: 2, Y: 2}}}
		for _, renderMode := range renderModes {
			for _, area := range []image.Rectangle{{}, MakeRect(2, 1, 1, 1), MakeRect(2, 1, 9, 3), MakeRect(2, 1, 36, 12), MakeRect(2, 1, 90, 40)} {
				p, r := newFakeScreen(area), NewRenderer(renderMode)
				drawnArea := r.DrawPreview(p, area, &level, sim.Coop)
				if !drawnArea.In(area) || p.OutOfBoundsCount > 0 || len(p.GetWrittenCells()) != drawnArea.Dx()*drawnArea.Dy() || drawnArea.Empty() != area.Empty() {
					t.Errorf("%d tiles, %+v, in %v: %d cells in %v", tiles, renderMode, area, len(p.GetWrittenCells()), drawnArea)
				}
			}
		}
	}
}

func TestViewportMapsCellsBothWays(t *testing.T) {
	level := sim.Level{Field: sim.Field{Width: 38, Height: 30}}
	r := NewRenderer(asciiMonochromeMode)
	for _, cursor := range []sim.Cell{{X: 0, Y: 0}, {X: 37, Y: 29}, {X: 11, Y: 14}} {
		level.Field.Cells[cursor.Y][cursor.X] = sim.Brick
		p := newFakeScreen(defaultArea)
		v := r.LayOutEditorView(MakeRect(5, 2, 60, 20), &level.Field, cursor)
		r.DrawLevel(p, v, &level, sim.Coop)
		area := v.GetCellArea(cursor)
		if position, ok := v.FindCellAt(area.Max.X-1, area.Min.Y); p.getText(area) != "##\n" || !ok || position != cursor {
			t.Errorf("cell %v is at %v, which shows %q and is cell %v", cursor, area, p.getText(area), position)
		}
	}
}

func TestLegendTextIsNotTruncated(t *testing.T) {
	for _, renderMode := range renderModes {
		p := newFakeScreen(defaultArea)
		NewRenderer(renderMode).DrawLegend(p, MakeRect(0, 0, LegendWidth, MeasureLegendHeight(LegendWidth)), 0)
		for _, e := range legendEntries {
			if !p.containsText(e.name) || !p.containsText(e.description) {
				t.Errorf("%+v does not contain %q:\n%s", renderMode, e.name, p.getText(defaultArea))
			}
		}
	}
}

// FuzzDraw draws any world that UnmarshalBinary accepts.
func FuzzDraw(f *testing.F) {
	for i, mode := range gameModes {
		s, step := makeBotScene(f, mode, 1, 4)
		for range 250 {
			step()
		}
		snapshot, _ := s.Confirmed.MarshalBinary()
		f.Add(snapshot, uint8(i), uint8(80), uint8(24))
	}
	unstarted, _ := new(sim.World).MarshalBinary()
	f.Add(unstarted, uint8(0), uint8(80), uint8(24))
	f.Fuzz(func(t *testing.T, snapshot []byte, renderMode, columns, rows uint8) {
		var w sim.World
		if w.UnmarshalBinary(snapshot) != nil {
			return
		}
		next := w
		next.Step(sim.Inputs{})
		area := MakeRect(0, 0, max(int(columns), MinWidth), max(int(rows%64), MinHeight))
		screen := termtest.NewScreenWithBounds(area)
		s := &Scene{Confirmed: &w, Next: &next, InterpolationFactor: 0.5, LocalSeats: []sim.Seat{0, 1}[:renderMode%3]}
		if NewRenderer(renderModes[int(renderMode)%len(renderModes)]).Draw(screen, area, s); screen.OutOfBoundsCount > 0 {
			t.Errorf("%d cells were written outside the area", screen.OutOfBoundsCount)
		}
	})
}
