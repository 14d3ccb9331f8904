package arena

import (
	"maps"
	"strings"
	"testing"

	"tanks/sim"
	"tanks/tui/internal/termtest"
)

// makeLiveScene returns a scene whose players have spawned by the rules, at tiles (1, 8) and
// (5, 8), facing each other without shields.
func makeLiveScene(mode sim.Mode) *Scene {
	s := makeSceneInMode(mode, 19, 15)
	w := s.Confirmed
	w.Spawns = sim.CellList{Count: 1, Cells: [16]sim.Cell{{X: 30, Y: 20}}}
	w.Tanks[0].Position, w.Tanks[0].Facing = getTilePosition(1, 8), sim.Right
	w.Tanks[1].Position, w.Tanks[1].Facing = getTilePosition(5, 8), sim.Left
	return s
}

// fireUntilKill makes seat 1 fire once, and steps w until the tank of seat 0 is destroyed.
func fireUntilKill(t *testing.T, w *sim.World) {
	w.Step(sim.Inputs{1: new(sim.Trigger).Input(sim.Intent{Fire: true}, w.Players[1].Shot)})
	for range 2 * framesPerSecond {
		if w.Tanks[0].State == sim.Gone {
			return
		}
		w.Step(sim.Inputs{})
	}
	t.Fatal("the tank of seat 0 was not destroyed")
}

func (p *fakeScreen) getTopRow() string { return p.getText(getRow(p.field, 0)) }

func (p *fakeScreen) getBorderCell() termtest.ScreenCell {
	return p.GetCell(p.field.Min.X, p.field.Min.Y+10)
}

func TestDeathMessageNamesKillerWeaponAndRespawnTime(t *testing.T) {
	for _, renderMode := range renderModes {
		s := makeLiveScene(sim.Deathmatch)
		w := s.Confirmed
		before := drawScene(renderMode, s)
		w.Tanks[1].Weapon, w.Tanks[1].Ammo = sim.Laser, 1
		fireUntilKill(t, w)
		p := drawScene(renderMode, s)
		if row := p.getTopRow(); !strings.Contains(row, "Killed by mira's laser") || !strings.Contains(row, "back in 2") {
			t.Errorf("%+v: the top row is %q", renderMode, row)
		}
		if p.getBorderCell() == before.getBorderCell() || strings.Count(p.getText(p.field), "mira") != 2 {
			t.Errorf("%+v: expected a border flash and a tag on the killer:\n%s", renderMode, p.getText(defaultArea))
		}
		for range deathMessageDuration {
			w.Step(sim.Inputs{})
		}
		if p = drawScene(renderMode, s); p.getTopRow() != before.getTopRow() || p.getBorderCell() != before.getBorderCell() {
			t.Errorf("%+v: the message did not expire:\n%s", renderMode, p.getText(defaultArea))
		}
	}
}

func TestEliminatedPlayerFollowsASurvivor(t *testing.T) {
	s, r := makeSceneInMode(sim.Survival, sim.MaxTiles, sim.MaxTiles), NewRenderer(defaultMode)
	w := s.Confirmed
	w.Players[2], w.Tanks[2], s.Seats[2].Name = w.Players[1], w.Tanks[1], "lee"
	w.Tanks[1].Position, w.Tanks[2].Position = getTilePosition(40, 5), getTilePosition(5, 40)
	drawInArea(r, defaultArea, s)
	w.Tanks[0], w.Players[0].Lives = sim.Tank{}, 0
	w.Players[0].LastDeath = sim.Death{Exists: true, Frame: w.Frame, Killer: sim.NoTank, Cause: sim.ByZone}
	if p := drawInArea(r, defaultArea, s); !p.containsText("Killed by the zone · you are out") || r.window.Min.X > 0 {
		t.Errorf("window %v:\n%s", r.window, p.getText(defaultArea))
	}
	w.Frame += deathMessageDuration
	for followed, expected := range []sim.Seat{1, 1, 2, 1} {
		s.FollowedSeat = sim.Seat(followed)
		p := drawInArea(r, defaultArea, s)
		if !p.containsText("watching "+s.getPlayerName(expected)) || !r.projectPoint(w.Tanks[expected].Position).In(r.window) {
			t.Errorf("FollowedSeat %d: expected to follow seat %d:\n%s", followed, expected, p.getText(defaultArea))
		}
	}
}

func TestAlertsUseOnlyTheBorder(t *testing.T) {
	for _, c := range []struct {
		mode     sim.Mode
		entry    sim.FeedEntry
		expected string
		hasFlash bool
	}{
		{sim.Deathmatch, sim.FeedEntry{Kind: sim.TankDestroyed, Victim: 1}, "You got mira", false},
		{sim.Deathmatch, sim.FeedEntry{Kind: sim.DropTaken, Drop: sim.Laser}, "laser: pierces brick", false},
		{sim.Deathmatch, sim.FeedEntry{Kind: sim.StreakReached, Count: 3}, "You have 3 kills in a row", true},
		{sim.Deathmatch, sim.FeedEntry{Kind: sim.StreakReached, Actor: 1, Count: 6}, "mira has 6 kills in a row", false},
		{sim.Survival, sim.FeedEntry{Kind: sim.TankHit, Actor: 1, Cause: sim.ByMine, Count: 2}, "Hit by mira's mine · 2 armour left", true},
		{sim.Survival, sim.FeedEntry{Kind: sim.ZoneClosing, Actor: sim.NoTank}, "The zone is closing", false},
		{sim.Hill, sim.FeedEntry{Kind: sim.ZoneCaptured}, "You hold the hill", true},
		{sim.Hill, sim.FeedEntry{Kind: sim.ZoneMoved, Actor: sim.NoTank}, "The hill has moved", false},
		{sim.TeamBattle, sim.FeedEntry{Kind: sim.BaseHit, Actor: 1}, "BASE UNDER FIRE", true},
		{sim.CaptureTheFlag, sim.FeedEntry{Kind: sim.FlagTaken, Actor: 1}, "mira has YOUR FLAG", false},
		{sim.CaptureTheFlag, sim.FeedEntry{Kind: sim.FlagTaken, Team: 1}, "You have the Gold flag", false},
		{sim.CaptureTheFlag, sim.FeedEntry{Kind: sim.FlagCaptured, Actor: 1}, "mira scores · Blue 0 : 0 Gold", true},
		{sim.Coop, sim.FeedEntry{Kind: sim.BossArrived, Actor: sim.MaxSeats}, "THE BOSS IS HERE", true},
	} {
		s := makeSceneInMode(c.mode, 19, 15)
		before := drawScene(defaultMode, s)
		c.entry.Frame = s.Confirmed.Frame
		s.Confirmed.Feed[0] = c.entry
		p := drawScene(defaultMode, s)
		if hasFlash := p.getBorderCell() != before.getBorderCell(); !strings.Contains(p.getTopRow(), c.expected) || hasFlash != c.hasFlash {
			t.Errorf("top row %q, flash %v; expected %q, %v", p.getTopRow(), hasFlash, c.expected, c.hasFlash)
		}
		if p.field = p.field.Inset(1); p.isFieldDifferent(before) {
			t.Errorf("%q occludes the field", c.expected)
		}
	}
}

func TestCoopBaseAlarmPrecedesTheHit(t *testing.T) {
	s, r := makeSceneInMode(sim.Coop, 19, 15), NewRenderer(defaultMode)
	w := s.Confirmed
	w.Bases[0] = sim.Base{Exists: true, Armor: 1, Position: sim.Cell{X: 18, Y: 28}}
	for _, c := range []struct {
		shot     sim.Shot
		elapsed  sim.Frame
		expected bool
	}{
		{sim.Shot{Active: true, Owner: 0, Heading: sim.Down}, 0, false},
		{sim.Shot{Active: true, Owner: sim.MaxSeats, Heading: sim.Left}, 0, false},
		{sim.Shot{Active: true, Owner: sim.MaxSeats, Heading: sim.Down}, 0, true},
		{sim.Shot{}, baseAlarmDuration - 1, true},
		{sim.Shot{}, 1, false},
	} {
		c.shot.Position = getTilePosition(9, 12).GetCenter()
		w.Shots[0], w.Frame = c.shot, w.Frame+c.elapsed
		if actual := drawInArea(r, defaultArea, s).containsText("BASE UNDER FIRE"); actual != c.expected {
			t.Errorf("%+v: alarm = %v", c, actual)
		}
	}
}

func TestPauseFreezesAnAlert(t *testing.T) {
	s, r := makeLiveScene(sim.Deathmatch), NewRenderer(defaultMode)
	fireUntilKill(t, s.Confirmed)
	s.Confirmed.Paused = true
	first := drawInArea(r, defaultArea, s)
	if s.Confirmed.Frame += 10 * framesPerSecond; !maps.Equal(first.GetWrittenCells(), drawInArea(r, defaultArea, s).GetWrittenCells()) {
		t.Error("a cell changed during a pause")
	}
}
