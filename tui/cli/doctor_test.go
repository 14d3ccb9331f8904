package cli

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/tui/terminal"
	"tanks/tui/userdata"
)

// joinRemedies returns one line with the topic and remedy of each failed check.
func joinRemedies(results []checkResult) (text string) {
	for _, f := range results {
		if f.remedy != "" {
			text += f.topic + ": " + f.remedy + "\n"
		}
	}
	return text
}

func TestDoctorReportsEachMissingCapability(t *testing.T) {
	capable := terminal.Diagnostics{
		Capabilities: terminal.Capabilities{ColorCount: 256}, Width: 80, Height: 24, IsKnownTerm: true, IsUTF8: true, RepliesToQueries: true, HasKittyKeyboard: true,
	}
	if actual := joinRemedies(evaluateTerminal(capable)); actual != "" {
		t.Errorf("remedies for a capable terminal = %q, expected none", actual)
	}
	for expected, degrade := range map[string]func(*terminal.Diagnostics){
		"type: It is unknown": func(f *terminal.Diagnostics) { f.IsKnownTerm = false },
		"size: Make":          func(f *terminal.Diagnostics) { f.Height = 23 },
		"colours: NO_COLOR":   func(f *terminal.Diagnostics) { f.HasNoColorEnv, f.Capabilities.ColorCount = true, 0 },
		"colours: If":         func(f *terminal.Diagnostics) { f.Capabilities.ColorCount = 16 },
		"glyphs: The locale":  func(f *terminal.Diagnostics) { f.IsUTF8, f.Capabilities.ASCIIOnly = false, true },
		"glyphs: Blocks":      func(f *terminal.Diagnostics) { f.Capabilities.ASCIIOnly = true },
		"keys: For held":      func(f *terminal.Diagnostics) { f.HasKittyKeyboard = false },
		"pacing: Over SSH":    func(f *terminal.Diagnostics) { f.RepliesToQueries = false },
	} {
		diagnostics := capable
		degrade(&diagnostics)
		if actual := joinRemedies(evaluateTerminal(diagnostics)); !strings.HasPrefix(actual, expected) || strings.Count(actual, "\n") != 1 {
			t.Errorf("remedies = %q, expected only %q", actual, expected)
		}
	}
}

func TestDoctorFindsAPortInUse(t *testing.T) {
	usedSocket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer usedSocket.Close()
	if actual := joinRemedies(checkNetwork(t.Context(), usedSocket.LocalAddr().String())); !strings.Contains(actual, "in use") {
		t.Errorf("remedies = %q", actual)
	}
	if actual := joinRemedies(checkNetwork(t.Context(), "127.0.0.1:0")); !strings.HasPrefix(actual, "address: For others") {
		t.Errorf("remedies on loopback = %q", actual)
	}
}

func TestDoctorFindsInvalidFiles(t *testing.T) {
	paths := userdata.NewPathsUnder(t.TempDir())
	if actual := joinRemedies(checkFiles(paths)); actual != "" {
		t.Errorf("remedies without any files = %q, expected none", actual)
	}
	os.MkdirAll(filepath.Dir(paths.SettingsFile), 0o700)
	os.WriteFile(paths.SettingsFile, []byte("\nbell = 3"), 0o600)
	os.WriteFile(paths.ReplaysDirectory, nil, 0o600)
	if actual := joinRemedies(checkFiles(paths)); !strings.Contains(actual, "settings: line 2") || !strings.Contains(actual, "replays: matches cannot") {
		t.Errorf("remedies = %q", actual)
	}
}
