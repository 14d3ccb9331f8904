package tui

import (
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/ui"
)

func TestConsecutiveNoticesAreAllShown(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{Mode: sim.Coop}), func(h *appHarness) {
		h.pressKeys("p")
		h.app.Stack.PostNotice("alpha notice")
		h.app.Stack.PostNotice("beta notice")
		h.waitForText("alpha notice", "beta notice")
		time.Sleep(ui.NoticeDuration)
		if screen := h.getScreenText(); strings.Contains(screen, "notice") {
			h.Errorf("a notice outlasted ui.NoticeDuration:\n%s", screen)
		}
	})
}

func TestPendingNoticeOutlivesTheMatch(t *testing.T) {
	openMenuAndMatch := func(a *App) {
		a.OpenTitleMenu()
		makeMatchOpener(match.Setup{Mode: sim.Coop})(a)
	}
	runAppTest(t, openMenuAndMatch, func(h *appHarness) {
		h.app.Stack.PostNotice("alpha notice")
		h.app.Stack.PostNotice("beta notice")
		h.waitForText("alpha notice")
		h.pressKeys("Esc", "y")
		h.waitForText("beta notice", "OK")
	})
}
