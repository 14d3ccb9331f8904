package terminal

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/tui/internal/termtest"
)

const xtermEnv = "TERM=xterm-256color"

// runScreenTest runs test in virtual time on an 80x24 screen. env holds NAME=value fields.
func runScreenTest(t *testing.T, link termtest.Link, env string, test func(*testing.T, *Screen, *termtest.Tty)) {
	synctest.Test(t, func(t *testing.T) {
		tty := termtest.NewTty(t, link)
		s, err := New(tty, strings.Fields(env))
		if err != nil {
			t.Fatal(err)
		}
		defer func() {
			s.Fini()
			time.Sleep(time.Hour) // drain the link
		}()
		synctest.Wait()
		test(t, s, tty)
	})
}

// runApp runs an App with root and returns a channel for the result of Run.
func runApp(s *Screen, root tview.Primitive) (*App, <-chan error) {
	app := NewApp(s)
	app.SetRoot(root, true)
	done := make(chan error, 1)
	go func() { done <- app.Run() }()
	synctest.Wait()
	return app, done
}

func TestOnlyChangedCellsAreSent(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		view := tview.NewTextView().SetText("score 10")
		app, _ := runApp(s, view)
		defer app.Quit()
		if !strings.HasPrefix(tty.GetText(), "score 10") {
			t.Fatalf("screen text is %q", tty.GetText())
		}
		tty.TakeOutput()
		for range 100 {
			app.Redraw()
			time.Sleep(time.Second)
		}
		if out := tty.TakeOutput(); out != "" {
			t.Errorf("an unchanged screen wrote %q", out)
		}
		app.Post(func() { view.SetText("score 20") })
		if out := strings.ReplaceAll(tty.TakeOutput(), queryStatus, ""); !strings.HasSuffix(out, "2") || len(out) > len("\x1b[1;7H2") {
			t.Errorf("one changed cell sent %q", out)
		}
	})
}

func TestDrawingAllocatesNothing(t *testing.T) {
	s := &Screen{size: point{80, 24}}
	style := tcell.StyleDefault.Foreground(tcell.Color52)
	if n := testing.AllocsPerRun(200, func() {
		s.Clear()
		s.Put(1, 1, "▀", style)
		s.SetContent(2, 1, '│', nil, style)
		s.GetContent(2, 1)
		s.Show()
	}); n != 0 {
		t.Errorf("%v allocations per frame, expected 0", n)
	}
}

func TestTextCannotInjectControlSequences(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		s.PutStr(0, 0, "a\x1b[2Jb\a\r\n\u009b\u202ec\x9b\u0301d")
		s.SetContent(0, 1, '\x1b', []rune("c"), tcell.StyleDefault.Url("http://example.com"))
		s.Show()
		if text := tty.GetText(); !strings.HasPrefix(text, "a[2Jbc\ufffdd") {
			t.Errorf("screen text is %q", text)
		}
		if out := tty.TakeOutput(); strings.Contains(out, "example") || strings.Contains(out, "\a") {
			t.Errorf("sent %q", out)
		}
	})
}

func TestGlyphFallbackPerEnvironment(t *testing.T) {
	for _, name := range []string{"NO_COLOR", "LC_ALL", "TERM"} {
		t.Setenv(name, "C") // the process environment must be ignored
	}
	for env, expected := range map[string]string{
		xtermEnv:                            "╔═ é→戦 ═╗",
		xtermEnv + " LC_ALL=C":              "+= e>?  =+",
		xtermEnv + " LANG=de_DE.ISO-8859-1": "+= e>?  =+",
		"TERM=vt100":                        "+= e>?  =+",
		xtermEnv + " RUNEWIDTH_EASTASIAN=1": "+= e>戦 =+",
		"TERM=nobody-knows LANG=ja_JP.u8":   "+= e>?  =+",
	} {
		runScreenTest(t, termtest.Link{}, env, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			box := tview.NewBox().SetBorder(true).SetTitle(" é→戦 ")
			box.Focus(nil)
			box.SetRect(0, 0, 10, 3)
			box.Draw(s)
			s.Show()
			if actual, _, _ := strings.Cut(tty.GetText(), "\n"); strings.TrimSpace(actual) != expected {
				t.Errorf("%s: got %q, expected %q", env, actual, expected)
			}
			if hasColor := strings.Contains(tty.TakeOutput(), "38;5;"); hasColor == (env == "TERM=vt100") {
				t.Errorf("%s: hasColor is %v", env, hasColor)
			}
		})
	}
}

func TestWideGlyphsSwitchToASCII(t *testing.T) {
	runScreenTest(t, termtest.Link{DropsReplies: true}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		view := tview.NewTextView().SetText("┌─┐")
		app, _ := runApp(s, view)
		defer app.Quit()
		tty.SendInput("\x1b[2;5R")
		if text := tty.GetText(); !strings.HasPrefix(text, "+-+") || !s.GetCapabilities().ASCIIOnly {
			t.Errorf("screen text is %q", text)
		}
		app.Post(func() { view.SetText("┌─┐ã") })
		tty.SendInput("\x1b[2;7R")
		if text := tty.GetText(); !strings.HasPrefix(text, "+-+a") {
			t.Errorf("with no UTF-8, screen text is %q", text)
		}
		s.SetDisplayOverrides(ColorMode16, GlyphModeUnicode)
		if text := tty.GetText(); !strings.HasPrefix(text, "┌─┐") || s.GetCapabilities() != (Capabilities{ColorCount: 16}) {
			t.Errorf("with overrides, %+v shows %q", s.GetCapabilities(), text)
		}
	})
}

func TestResize(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		app, _ := runApp(s, tview.NewTextView().SetText("end").SetTextAlign(tview.AlignRight))
		defer app.Quit()
		for _, width := range []int{1, 20, 120} {
			tty.ResizeWindow(width, 5)
			time.Sleep(time.Second)
			if actual := strings.Index(tty.GetText(), "end"); width > 1 && actual != width-3 {
				t.Errorf("at width %d the text is at column %d", width, actual)
			}
		}
		tty.ResizeWindow(0, 0)
		if width, height := s.Size(); width != 80 || height != 24 {
			t.Errorf("size is %dx%d, expected the default 80x24", width, height)
		}
		tty.ResizeWindow(1<<30, 1)
		if width, _ := s.Size(); width != maxWidth {
			t.Errorf("width is %d, expected maxWidth", width)
		}
	})
}

func TestFiniResetsModesAndConsumesReplies(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 100 * time.Millisecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		s.EnableMouse()
		s.EnablePaste()
		s.SetEnhancedKeyboard(true)
		time.Sleep(time.Second)
		s.Show()
		synctest.Wait()
		s.Fini()
		time.Sleep(time.Second)
		out := tty.TakeOutput()
		for _, mode := range []int{1000, 1002, 1003, 1004, 1006, 1049, 2004} {
			on, off := strings.LastIndex(out, fmt.Sprintf("?%dh", mode)), strings.LastIndex(out, fmt.Sprintf("?%dl", mode))
			if on < 0 || off < on {
				t.Errorf("mode %d is set at byte %d and reset at %d", mode, on, off)
			}
		}
		if strings.Count(out, ">31u") != 1 || strings.Count(out, "<u") != 1 || tty.IsRaw() || !tty.Emulator.IsRestored() {
			t.Errorf("the terminal was not restored: %q", out)
		}
		if tty.HasUnreadInput() {
			t.Error("a reply was left unread")
		}
	})
}

// Under synctest, a blocked call fails the test as a deadlock.
func TestBlockedTtyBlocksNoCaller(t *testing.T) {
	runScreenTest(t, termtest.Link{BlocksWrites: true}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		start := time.Now()
		for frame := range 100 {
			s.PutStr(0, 0, fmt.Sprint(frame))
			s.Show()
			s.Beep()
		}
		if elapsed := time.Since(start); elapsed > 0 {
			t.Errorf("drawing blocked for %v", elapsed)
		}
		tty.SendInput(strings.Repeat("x", 1000)) // exceeds the capacity of the event queue
		synctest.Wait()
		s.Fini()
		s.Show()
		s.Fini()
		if elapsed := time.Since(start); elapsed > teardownTimeout || tty.IsRaw() {
			t.Errorf("Fini took %v, isRaw is %v", elapsed, tty.IsRaw())
		}
	})
}

func TestResumeSendsFrameDrawnWhileSuspended(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		view := tview.NewTextView().SetText("before")
		app, _ := runApp(s, view)
		defer app.Quit()
		s.Suspend()
		tty.TakeOutput()
		app.Post(func() { view.SetText("behind") })
		if out := tty.TakeOutput(); out != "" || tty.IsRaw() {
			t.Errorf("while suspended, isRaw is %v and the output is %q", tty.IsRaw(), out)
		}
		s.Resume()
		if text := tty.GetText(); !strings.HasPrefix(text, "behind") {
			t.Errorf("screen text is %q", text)
		}
	})
}

func TestAppTermination(t *testing.T) {
	for name, c := range map[string]struct {
		end      func(*App, *termtest.Tty)
		expected error
	}{
		"quit":    {func(a *App, _ *termtest.Tty) { a.Quit() }, nil},
		"Ctrl-C":  {func(_ *App, tty *termtest.Tty) { tty.SendInput("\x1b[99;5u") }, nil},
		"hang-up": {func(_ *App, tty *termtest.Tty) { tty.Disconnect() }, ErrClosed},
		"quit during an unterminated paste": {func(a *App, tty *termtest.Tty) {
			tty.SendInput("\x1b[200~abc")
			synctest.Wait()
			a.Quit()
		}, nil},
	} {
		runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			app, done := runApp(s, tview.NewBox())
			app.Post(func() { app.EnablePaste(true) })
			synctest.Wait()
			c.end(app, tty)
			if err := <-done; !errors.Is(err, c.expected) || tty.IsRaw() {
				t.Errorf("%s: Run returned %v, isRaw is %v", name, err, tty.IsRaw())
			}
			for range 1000 {
				app.Post(func() { t.Errorf("%s: a posted function ran after Run returned", name) })
			}
		})
	}
}

func TestQuitBeforeRun(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		app := NewApp(s)
		app.Quit()
		if err := app.Run(); err != nil || tty.IsRaw() {
			t.Errorf("Run returned %v, isRaw is %v", err, tty.IsRaw())
		}
	})
}

func TestHeldKeys(t *testing.T) {
	w, up := Key{tcell.KeyRune, 'w'}, Key{Code: tcell.KeyUp}
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		for _, step := range []struct {
			sent            string
			w, up, releases bool
		}{
			{"\x1b[119;65;87u", true, false, false}, // with Caps Lock
			{"\x1b[A", true, true, false},
			{"\x1b[119:87;2:3u", false, true, true}, // released after Shift went down
			{"\x1b[1;1:3A", false, false, true},
			{"\x1b[119;;119u\x1b[1;129A", true, true, true},
			{"\x1b[O", false, false, true}, // focus lost
		} {
			tty.SendInput(step.sent)
			synctest.Wait()
			if s.IsKeyHeld(w) != step.w || s.IsKeyHeld(up) != step.up || s.ReportsReleases() != step.releases {
				t.Errorf("after %q: w %v, up %v, releases %v", step.sent, s.IsKeyHeld(w), s.IsKeyHeld(up), s.ReportsReleases())
			}
		}
	})
}

func TestLoneEscIsDecodedAfterTimeout(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		tty.SendInput("\x1b")
		s.PollEvent() // the initial resize event
		if key, ok := s.PollEvent().(*tcell.EventKey); !ok || key.Key() != tcell.KeyEsc {
			t.Errorf("got %v", key)
		}
	})
}
