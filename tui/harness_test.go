package tui

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim/replay/store"
	"tanks/transport/discovery"
	"tanks/transport/room"
	"tanks/tui/internal/termtest"
	"tanks/tui/page/connect"
	"tanks/tui/settings"
	"tanks/tui/terminal"
	"tanks/tui/userdata"
)

// appHarness drives an App with key events and reads its screen, in virtual time.
type appHarness struct {
	*testing.T
	app   *App
	tty   *termtest.Tty
	paths userdata.Paths
	done  chan error
}

// runAppTest runs test on an App whose first page is opened by open.
func runAppTest(t *testing.T, open func(*App), test func(*appHarness)) {
	paths := userdata.NewPathsUnder(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		h := startApp(t, "mira", paths, room.Config{ListenAddress: "127.0.0.1:0"}, open)
		defer h.quitApp()
		test(h)
	})
}

func startApp(t *testing.T, name string, paths userdata.Paths, config room.Config, open func(*App)) *appHarness {
	config.Identity = paths
	config.NewRecorder = func(postNotice func(string)) room.Recorder {
		return store.NewRecorder(store.Options{Directory: paths.ReplaysDirectory, OnNotice: postNotice})
	}
	h := &appHarness{T: t, paths: paths, tty: termtest.NewTty(t, termtest.Link{DropsOutput: true}), done: make(chan error, 1)}
	screen, err := terminal.New(h.tty, []string{"TERM=xterm-256color"})
	if err != nil {
		t.Fatal(err)
	}
	h.app = NewApp(screen, Config{
		Settings: settings.NewDefault(), NameOverride: name, Paths: &paths, LocalRoom: config,
		Storage: settings.FileStorage{SettingsFile: paths.SettingsFile, RecordsFile: paths.RecordsFile},
		Network: &connect.Network{Room: config, Finder: loopbackFinder{}},
	})
	open(h.app)
	go func() {
		h.done <- h.app.Run()
		close(h.done)
	}()
	synctest.Wait()
	return h
}

func (h *appHarness) quitApp() {
	h.app.loop.Quit()
	if err := <-h.done; err != nil {
		h.Error(err)
	}
	time.Sleep(time.Minute) // lets pending timers expire
}

// pressKeys takes keys by their names in the settings file.
func (h *appHarness) pressKeys(names ...string) {
	for _, name := range names {
		key, err := terminal.ParseKey(name)
		if err != nil {
			h.Fatal(err)
		}
		h.app.console.Screen.PostEventWait(tcell.NewEventKey(key.Code, key.Rune, tcell.ModNone))
		synctest.Wait()
	}
}

func (h *appHarness) typeText(text string) { h.pressKeys(strings.Split(text, "")...) }

// selectItem presses Down until the item with this label is selected.
func (h *appHarness) selectItem(label string) {
	h.Helper()
	for range 50 {
		if strings.Contains(h.getScreenText(), "► "+label) {
			return
		}
		h.pressKeys("Down")
	}
	h.Fatalf("no row %q in\n%s", label, h.getScreenText())
}

func (h *appHarness) openItem(label string) {
	h.Helper()
	h.selectItem(label)
	h.pressKeys("Enter")
}

func (h *appHarness) getScreenText() string {
	result := make(chan string, 1)
	synctest.Wait()
	h.app.loop.Post(func() { result <- termtest.GetText(h.app.console.Screen) })
	return <-result
}

// waitForText advances the clock until the screen has shown each of texts.
func (h *appHarness) waitForText(texts ...string) {
	h.Helper()
	for _, text := range texts {
		for deadline := time.Now().Add(2 * time.Minute); !strings.Contains(h.getScreenText(), text); time.Sleep(time.Second / 4) {
			if time.Now().After(deadline) {
				h.Fatalf("no %q in\n%s", text, h.getScreenText())
			}
		}
	}
}

func (h *appHarness) resizeWindow(width, height int) {
	h.tty.ResizeWindow(width, height)
	time.Sleep(time.Second / 10)
}

// loopbackFinder is the GameFinder of a process that is bound to loopback.
type loopbackFinder struct{}

func (loopbackFinder) Find(context.Context) ([]discovery.Game, error) {
	return nil, discovery.ErrLoopbackOnly
}

func (loopbackFinder) Browse(context.Context) (<-chan []discovery.Game, error) {
	return nil, discovery.ErrLoopbackOnly
}
