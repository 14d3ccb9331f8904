package terminal_test

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/tui/arena"
	"tanks/tui/terminal"
)

// simulateBattle returns 30 s of a round among bots, from its tenth second.
func simulateBattle(t testing.TB, mode sim.Mode, playerCount int) (worlds []sim.World) {
	level, err := levels.Selection{}.BuildLevel(mode, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	var (
		world sim.World
		bots  []*bot.Bot
		joins []sim.Event
	)
	world.Start(sim.Round{Mode: mode, Level: level, Stage: 1})
	for seat := range sim.Seat(playerCount) {
		bots, joins = append(bots, bot.New(seat, bot.Normal, 1)), append(joins, sim.Event{Kind: sim.Join, Seat: seat})
	}
	world.Step(sim.Inputs{}, joins...)
	for range 40 * sim.FramesPerSecond {
		var inputs sim.Inputs
		for seat, b := range bots {
			inputs[seat] = new(sim.Trigger).Input(b.Decide(&world), world.Players[seat].Shot)
		}
		world.Step(inputs)
		worlds = append(worlds, world)
	}
	return worlds[10*sim.FramesPerSecond:]
}

// instantTty discards its output and replies to status queries at once. It does not allocate.
type instantTty struct {
	size       image.Point
	replies    chan struct{}
	writeSizes chan int
}

func (t *instantTty) Write(data []byte) (int, error) {
	if bytes.HasSuffix(data, []byte("\x1b[5n")) {
		t.replies <- struct{}{}
	}
	select {
	case t.writeSizes <- len(data):
	default:
	}
	return len(data), nil
}

func (t *instantTty) Read(buffer []byte) (int, error) {
	if _, isOpen := <-t.replies; !isOpen {
		return 0, io.EOF
	}
	return copy(buffer, "\x1b[0n"), nil
}

func (t *instantTty) WindowSize() (tcell.WindowSize, error) {
	return tcell.WindowSize{Width: t.size.X, Height: t.size.Y}, nil
}

func (t *instantTty) Drain() error        { close(t.replies); return nil }
func (t *instantTty) Start() error        { return nil }
func (t *instantTty) Stop() error         { return nil }
func (t *instantTty) Close() error        { return nil }
func (t *instantTty) NotifyResize(func()) {}

// battleView draws a scene as the battle page does.
type battleView struct {
	*tview.Box
	renderer *arena.Renderer
	scene    arena.Scene
}

func (v *battleView) Draw(screen tcell.Screen) {
	v.renderer.Draw(screen, arena.MakeRect(v.GetRect()), &v.scene)
}

// startBattleApp runs an App that shows worlds in a loop. showNextFrame posts the next world,
// waits for the resulting write, and returns its size.
func startBattleApp(t testing.TB, size image.Point, worlds []sim.World) (showNextFrame func() (byteCount int)) {
	tty := &instantTty{size, make(chan struct{}, 64), make(chan int, 1)}
	screen, err := terminal.New(tty, []string{"TERM=xterm-256color"})
	if err != nil {
		t.Fatal(err)
	}
	view := &battleView{tview.NewBox(), arena.NewRenderer(arena.RenderMode{ColorCount: 256}), arena.Scene{
		Confirmed: &worlds[0], Title: "First light", LocalSeats: []sim.Seat{0},
		Hints: []arena.KeyHint{{Key: "arrows", Description: "drive"}, {Key: "space", Description: "fire"}, {Key: "?", Description: "help"}},
	}}
	for seat := range view.scene.Seats {
		view.scene.Seats[seat] = arena.SeatInfo{Name: fmt.Sprint("player-", seat), Color: arena.ColorIndex(seat)}
	}
	app := terminal.NewApp(screen)
	app.SetRoot(view, true)
	// The bell makes even a frame with no changed cell produce a write.
	app.SetAfterDrawFunc(func(screen tcell.Screen) { screen.Beep() })
	stopped := make(chan error)
	go func() { stopped <- app.Run() }()
	t.Cleanup(func() {
		app.Quit()
		<-stopped
	})
	frame := 0
	advanceScene := func() {
		frame++
		index := frame % (len(worlds) - 1)
		view.scene.Confirmed, view.scene.Next = &worlds[index], &worlds[index+1]
	}
	return func() int {
		app.Post(advanceScene)
		return <-tty.writeSizes - len("\a")
	}
}

// BenchmarkBattleFrame measures one frame from App.Post to the write of its bytes.
func BenchmarkBattleFrame(b *testing.B) {
	for _, mode := range []sim.Mode{sim.Coop, sim.Deathmatch} {
		worlds := simulateBattle(b, mode, sim.MaxSeats)
		for _, size := range []image.Point{{80, 24}, {300, 80}} {
			b.Run(fmt.Sprintf("%v/%dx%d", mode, size.X, size.Y), func(b *testing.B) {
				showNextFrame := startBattleApp(b, size, worlds)
				for range worlds {
					showNextFrame()
				}
				byteCount := 0
				b.ReportAllocs()
				for b.Loop() {
					byteCount += showNextFrame()
				}
				b.ReportMetric(float64(byteCount)/float64(b.N)*sim.FramesPerSecond/1000, "terminal-kB/s")
			})
		}
	}
}

func TestBattleFrameDoesNotAllocate(t *testing.T) {
	worlds := simulateBattle(t, sim.Deathmatch, sim.MaxSeats)[:150]
	showNextFrame := startBattleApp(t, image.Pt(80, 24), worlds)
	for range worlds {
		showNextFrame()
	}
	if count := testing.AllocsPerRun(len(worlds), func() { showNextFrame() }); count != 0 {
		t.Errorf("%v allocations per frame, expected 0", count)
	}
}
