package arena

import (
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"tanks/sim"
)

// mutateScene changes one input of the canvas or of the standings, in ways that bots rarely cause.
func mutateScene(random *rand.Rand, s *Scene) {
	w, seat := s.Confirmed, random.IntN(sim.MaxSeats)
	mutations := []func(){
		func() {
			w.Field.Cells[random.IntN(int(w.Field.Height))][random.IntN(int(w.Field.Width))] = sim.Terrain(random.IntN(int(sim.Ice) + 1))
		},
		func() { s.Seats[seat].Ping = time.Duration(random.IntN(200)) * time.Millisecond },
		func() { s.Chat = []ChatLine{{From: "mira", Text: formatDigit(seat)}} },
		func() { s.Hints[0].Key = formatDigit(seat) },
		func() { s.Predicted = []*sim.World{nil, cloneWorld(w)}[seat%2] },
		func() { w.Players[seat].Present = !w.Players[seat].Present },
		func() { w.Players[seat].Score++ },
		func() { w.Players[seat].Kills++ },
		func() { w.Players[seat].Deaths++ },
		func() { w.Players[seat].Lives = uint8(random.IntN(4)) },
		func() { w.Players[seat].Team = sim.Team(random.IntN(sim.Teams)) },
		func() { w.Tanks[seat].Armor = min(w.Tanks[seat].Armor, 1) },
	}
	mutations[random.IntN(len(mutations))]()
}

// The screens draw concurrently, so the race detector also checks the shared canvas.
func TestCachedFrameEqualsFullRedraw(t *testing.T) {
	areas := []image.Rectangle{defaultArea, image.Rect(0, 0, MinWidth, MinHeight), image.Rect(0, 0, 61, 37), image.Rect(0, 0, 120, 40)}
	random := rand.New(rand.NewPCG(1, 1))
	for index, mode := range gameModes {
		scene, stepFrame := makeBotScene(t, mode, index+1, sim.MaxSeats)
		var cached, uncached []*Renderer
		for range areas {
			cached, uncached = append(cached, NewRenderer(renderModes[index])), append(uncached, NewRenderer(renderModes[index]))
		}
		for frame := 0; frame < 150 && !t.Failed(); frame++ {
			for range random.IntN(2) * random.IntN(20) {
				stepFrame()
			}
			mutateScene(random, scene)
			var screens sync.WaitGroup
			for viewer, area := range areas {
				screens.Go(func() {
					s, actual, expected := *scene, newCellScreen(area), newCellScreen(area)
					s.LocalSeats = []sim.Seat{sim.Seat(viewer + frame/50), 7}[:1+viewer%2]
					uncached[viewer].canvas, uncached[viewer].standings = nil, standingsCache{}
					uncached[viewer].Draw(expected, area, &s)
					if s.MatchID = 1; frame%10 == viewer {
						cached[viewer].DrawLegend(actual, area, 0) // it must not draw on the canvas
					}
					if cached[viewer].Draw(actual, area, &s); !slices.Equal(actual.cells, expected.cells) {
						t.Errorf("%v, frame %d, area %v: the cached cells differ from a full redraw", mode, frame, area)
					}
				})
			}
			screens.Wait()
		}
		if cached[0].canvas != cached[1].canvas {
			t.Errorf("%v: two renderers of one match and scale have different canvases", mode)
		}
	}
}

func TestUnusedCanvasIsDeleted(t *testing.T) {
	scene, r := makeDuelScene(13, 13), NewRenderer(defaultMode)
	scene.MatchID = 2
	drawInArea(r, defaultArea, scene)
	key := r.canvas.key
	hasCanvas := func() bool {
		runtime.GC()
		sharedCanvases.Lock()
		defer sharedCanvases.Unlock()
		_, isPresent := sharedCanvases.byKey[key]
		return isPresent
	}
	if !hasCanvas() {
		t.Error("the canvas was deleted while a renderer refers to it")
	}
	runtime.KeepAlive(r)
	for attempt := 0; hasCanvas(); attempt++ { // cleanups run on another goroutine
		if attempt == 1000 {
			t.Fatal("the canvas is still registered after its last renderer became unreachable")
		}
	}
}
