package cli

import (
	"fmt"
	"time"

	"tanks/tui/terminal"
)

func checkTerminal() []checkResult {
	screen, err := terminal.Open()
	if err != nil {
		return []checkResult{{"terminal", "none", err.Error()}}
	}
	diagnostics := screen.ProbeTerminal(time.Second)
	screen.Fini()
	return evaluateTerminal(diagnostics)
}

func evaluateTerminal(f terminal.Diagnostics) []checkResult {
	kind := checkResult{topic: "type", state: fmt.Sprintf("TERM=%+q", f.Term)}
	if !f.IsKnownTerm {
		kind.remedy = "It is unknown, and taken for xterm-256color. If the game looks wrong, try TERM=xterm or TERM=vt100."
	}

	size := checkResult{topic: "size", state: fmt.Sprintf("%dx%d", f.Width, f.Height)}
	if f.Width < 80 || f.Height < 24 {
		size.remedy = "Make the window at least 80x24, or the font smaller."
	}

	colors := checkResult{topic: "colours", state: fmt.Sprint(f.Capabilities.ColorCount)}
	switch {
	case f.HasNoColorEnv:
		colors.state, colors.remedy = "none", "NO_COLOR is set. Unset it to play in colour."
	case f.Capabilities.ColorCount < 256:
		colors.remedy = `If the terminal has 256, set TERM=xterm-256color (in tmux, tmux-256color), or colours = "256" in the settings.`
	}

	glyphs := checkResult{topic: "glyphs", state: "lines and blocks"}
	switch {
	case f.IsLegacy:
		glyphs.state, glyphs.remedy = "ASCII", `This type of terminal seldom has half blocks. If yours has, set look = "unicode" in the settings.`
	case !f.IsUTF8:
		glyphs.state, glyphs.remedy = "ASCII", "The locale or the terminal is not set to UTF-8. Try LC_ALL=C.UTF-8."
	case f.Capabilities.ASCIIOnly:
		glyphs.state, glyphs.remedy = "ASCII", "Blocks come out too wide. Set the terminal to draw ambiguous-width characters narrow."
	}

	keys := checkResult{topic: "keys", state: "releases are reported: a tank drives while you hold a key"}
	if !f.HasKittyKeyboard {
		keys.state = "no releases: a tank drives until you turn or stop it"
		keys.remedy = "For held keys, use a terminal with the kitty keyboard protocol, such as kitty or foot, outside tmux and screen."
	}

	flowControl := checkResult{topic: "pacing", state: fmt.Sprintf("the terminal answers in %v", f.RoundTripTime.Round(100*time.Microsecond))}
	if !f.RepliesToQueries {
		flowControl.state = "the terminal does not answer"
		flowControl.remedy = "Over SSH the game cannot measure the link, so it skips frames as if on 64 kbit/s. Another terminal will be smoother."
	}
	return []checkResult{kind, size, colors, glyphs, keys, flowControl}
}
