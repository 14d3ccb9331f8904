package arena

import (
	"strings"
	"testing"

	"tanks/sim"
)

func makeTileArea(left, top, right, bottom int8) sim.Area {
	return sim.Area{Min: sim.Cell{X: 2 * left, Y: 2 * top}, Max: sim.Cell{X: 2 * right, Y: 2 * bottom}}
}

func TestRulesInASCII(t *testing.T) {
	for _, c := range []struct {
		name     string
		mode     sim.Mode
		change   func(w *sim.World)
		expected string
	}{
		{"safe area and damaged armor", sim.Survival, func(w *sim.World) {
			w.Zone = sim.Zone{Bounds: makeTileArea(1, 0, 19, 4), Next: makeTileArea(3, 0, 8, 4), Timer: 1}
			w.Tanks[1].Armor = 2
		}, `
:::      .-------------.
:::      |      +2     |
:::/@\   |     /2\     |
:::      |             |
:::      |             |
:::      '-------------'
:::::::::::::::::::::::::::
`},
		{"held hill", sim.Hill, func(w *sim.World) {
			w.Zone = sim.Zone{Bounds: makeTileArea(4, 0, 7, 3), Timer: 999, OccupantCount: 1, Occupant: 1}
		}, `
            +++++++++
            +       +
   /@\      +  /2\  +
            +       +
            +++++++++
            HELD BY 2

`},
		{"laser warning, mines and a drop", sim.Deathmatch, func(w *sim.World) {
			w.Tanks[1].Facing, w.Tanks[1].LaserTimer, w.Tanks[1].Weapon = sim.Right, 99, sim.Laser
			w.Mines[0] = sim.Mine{RemainingTime: 1, Owner: 0, Position: sim.Cell{X: 2, Y: 6}}
			w.Mines[1] = sim.Mine{RemainingTime: 1, Owner: 1, Position: sim.Cell{X: 6, Y: 6}}
			w.Drops[0] = sim.Drop{Kind: sim.Speed, RemainingTime: 999, Position: sim.Cell{X: 14, Y: 6}}
		}, `

                L
   /@\         [2>!!!!!!!!!


    x    >X<         >>>
                    speed
`},
		{"boss at half health", sim.Coop, func(w *sim.World) {
			w.Wave.BossArmor = 10
			w.Tanks[sim.MaxSeats] = sim.Tank{State: sim.Alive, Kind: sim.Boss, Armor: 5, Facing: sim.Left, Position: getTilePosition(3, 3)}
		}, `


   /@\         /2\

        xxx..
         <B]

`},
	} {
		s := makeSceneInMode(c.mode, 19, 15)
		c.change(s.Confirmed)
		if actual := "\n" + drawScene(asciiMonochromeMode, s).getText(MakeRect(1, 1, 27, 7)); actual != c.expected {
			t.Errorf("%s:%s\nexpected:%s", c.name, actual, c.expected)
		}
	}
}

func TestEveryDropIsNamedOnTheField(t *testing.T) {
	for kind := sim.Star; kind < sim.DropKindCount; kind++ {
		for _, position := range []sim.Cell{{X: 0, Y: 0}, {X: 36, Y: 28}, {X: 17, Y: 11}} {
			s := makeDuelScene(19, 15)
			s.Confirmed.Tanks = [sim.MaxTanks]sim.Tank{}
			s.Confirmed.Drops[0] = sim.Drop{Kind: kind, Position: position, RemainingTime: 200}
			if p := drawScene(defaultMode, s); !strings.Contains(p.getText(p.field), kind.String()) {
				t.Errorf("%v at %v has no caption:\n%s", kind, position, p.getText(p.field))
			}
		}
	}
}

func TestCaptionDoesNotOccludeATank(t *testing.T) {
	s := makeDuelScene(19, 15)
	s.Confirmed.Drops[0] = sim.Drop{Kind: sim.Ricochet, Position: sim.Cell{X: 10, Y: 1}, RemainingTime: 200}
	if p := drawScene(asciiMonochromeMode, s); !p.containsText(`ric/2\et`) {
		t.Error(p.getText(p.field))
	}
}

func TestHiddenOpponentLeavesNoTrace(t *testing.T) {
	for _, renderMode := range renderModes {
		for _, area := range [...][2]int{{80, 24}, {160, 54}} {
			s := makeSceneInMode(sim.Survival, 19, 15)
			w := s.Confirmed
			w.Field.Cells[2][10], w.Field.Cells[2][11], w.Field.Cells[3][10], w.Field.Cells[3][11] = sim.Forest, sim.Forest, sim.Forest, sim.Forest
			w.Mines[0] = sim.Mine{RemainingTime: 1, Owner: 1, Position: sim.Cell{X: 10, Y: 2}}
			draw := func(tank sim.Tank) *fakeScreen {
				w.Tanks[1] = tank
				return drawInArea(NewRenderer(renderMode), MakeRect(0, 0, area[0], area[1]), s)
			}
			tank := sim.Tank{State: sim.Alive, Position: getTilePosition(5, 1), Armor: 1, Shield: 99, Weapon: sim.Mines}
			absent := draw(sim.Tank{})
			if draw(tank).isFieldDifferent(absent) {
				t.Errorf("%+v, %v: a hidden tank is visible", renderMode, area)
			}
			if tank.Boost = 1; !strings.Contains(draw(tank).getText(absent.field), "2") {
				t.Errorf("%+v, %v: a boosted tank is hidden", renderMode, area)
			}
		}
	}
}

func TestPanelShowsEquipmentAndBossHealth(t *testing.T) {
	s := makeSceneInMode(sim.Coop, 19, 15)
	w := s.Confirmed
	w.Tanks[0].Weapon, w.Tanks[0].Ammo, w.Tanks[0].Boost = sim.Ricochet, 8, w.Rules.BoostDuration/2
	w.Wave.BossArmor, w.Tanks[sim.MaxSeats] = 8, sim.Tank{State: sim.Alive, Kind: sim.Boss, Armor: 3}
	p := drawScene(defaultMode, s)
	for _, expected := range []string{"GUN   ☆☆☆ ricochet×8\n", "SPEED ■■■■■\n", "BOSS  3  ■■■\n"} {
		if !p.containsText(expected) {
			t.Errorf("the panel does not contain %q:\n%s", expected, p.getText(defaultArea))
		}
	}
}
