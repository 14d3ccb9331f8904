package arena

import (
	"testing"

	"tanks/sim"
	"tanks/sim/fixed"
)

// setPrediction sets s.Predicted to a copy of s.Confirmed, and s.Next to the frame after
// it with intent applied.
func setPrediction(s *Scene, intent sim.Intent) {
	s.Predicted, s.Next = cloneWorld(s.Confirmed), cloneWorld(s.Confirmed)
	s.Next.Step(sim.Inputs{new(sim.Trigger).Input(intent, sim.FirstShotNumber)})
}

func TestInputIsVisibleInTheSameFrame(t *testing.T) {
	for name, intent := range map[string]sim.Intent{
		"a turn": {Move: sim.Face(sim.Left)}, "a shot": {Fire: true}, "driving on": {Move: sim.Drive(sim.Up)},
	} {
		for _, renderMode := range renderModes {
			s := makeDuelScene(19, 15)
			s.Confirmed.Tanks[0].Position = getTilePosition(4, 8)
			setPrediction(s, sim.Intent{})
			before := drawScene(renderMode, s)
			if setPrediction(s, intent); !drawScene(renderMode, s).isFieldDifferent(before) {
				t.Errorf("%+v: %s changed no cell at factor 0", renderMode, name)
			}
		}
	}
}

func TestTankPositionIsInterpolated(t *testing.T) {
	s := makeDuelScene(19, 15)
	setPrediction(s, sim.Intent{Move: sim.Drive(sim.Right)})
	from, to := s.Predicted.Tanks[0].Position.X, s.Next.Tanks[0].Position.X
	for factor, expected := range map[float64]fixed.Num{-1: from, 0: from, 0.5: from + (to-from)/2, 1: to, 9: to} {
		r := NewRenderer(defaultMode)
		s.InterpolationFactor = factor
		if drawInArea(r, defaultArea, s); r.motion.tanks[0].Position.X != expected || from == to {
			t.Errorf("at factor %v X = %v, expected %v", factor, r.motion.tanks[0].Position.X, expected)
		}
	}
}

func TestOnlyConfirmedDeathsAreDrawn(t *testing.T) {
	r, s := NewRenderer(defaultMode), makeDuelScene(19, 15)
	setPrediction(s, sim.Intent{})
	s.Predicted.Tanks[1].Position, s.Next.Tanks[1].Position = getTilePosition(6, 1), getTilePosition(6, 1)
	alive := drawInArea(r, defaultArea, s)

	kill := func(w *sim.World) {
		w.Tanks[1] = sim.Tank{}
		w.Blasts[0] = sim.Blast{Position: getTilePosition(6, 1).GetCenter(), Big: true, RemainingTime: 9}
		w.Feed[0] = sim.FeedEntry{Kind: sim.TankDestroyed, Actor: 0, Victim: 1}
		w.Players[0].Score = 77
	}
	kill(s.Predicted)
	kill(s.Next)
	if p := drawInArea(r, defaultArea, s); p.isFieldDifferent(alive) || p.containsText("77") || p.containsText("you shot mira") {
		t.Errorf("a predicted death is drawn:\n%s", p.getText(defaultArea))
	}
	kill(s.Confirmed)
	if p := drawInArea(r, defaultArea, s); !p.isFieldDifferent(alive) || !p.containsText("77") || !p.containsText("you shot mira") {
		t.Errorf("a confirmed death is not drawn:\n%s", p.getText(defaultArea))
	}
}

func TestOnlyRemoteCorrectionsAreSmoothed(t *testing.T) {
	r, s := NewRenderer(defaultMode), makeDuelScene(19, 15)
	s.Predicted = cloneWorld(s.Confirmed)
	drawInArea(r, defaultArea, s)
	s.Predicted.Tanks[0].Position, s.Predicted.Tanks[1].Position = getTilePosition(2, 1), getTilePosition(6, 1)
	for frame := fixed.Num(1); frame <= 6; frame++ {
		s.Predicted.Frame++
		drawInArea(r, defaultArea, s)
		local, opponent := r.motion.tanks[0].Position, r.motion.tanks[1].Position
		if expected := min(fixed.Int(5)+frame*correctionSpeed, fixed.Int(6)); local != getTilePosition(2, 1) || opponent.X != expected {
			t.Fatalf("after %d frames the local tank is at %v and the remote tank at X = %v, expected %v", frame, local, opponent.X, expected)
		}
	}
	s.Predicted.Tanks[1].Position = getTilePosition(15, 9)
	if drawInArea(r, defaultArea, s); r.motion.tanks[1].Position != getTilePosition(15, 9) {
		t.Errorf("a correction above maxCorrectionDistance was smoothed to %v", r.motion.tanks[1].Position)
	}
}

func TestLocalTankIsTaggedUntilItMoves(t *testing.T) {
	r, s := NewRenderer(defaultMode), makeDuelScene(19, 15)
	tank := &s.Confirmed.Tanks[0]
	for _, c := range []struct {
		change func()
		tagged bool
	}{
		{func() { tank.State = sim.Spawning }, true},
		{func() { tank.State, tank.Shield = sim.Alive, 90 }, true},
		{func() { tank.Position.X++ }, false},
	} {
		if c.change(); drawInArea(r, defaultArea, s).containsText("YOU") != c.tagged {
			t.Errorf("%+v is tagged: %v", *tank, !c.tagged)
		}
	}
}
