package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"

	"tanks/tui/userdata"
)

func runLevels(args ...string) (string, error) {
	var out strings.Builder
	cmd := newRootCommand()
	cmd.SetOut(&out)
	cmd.SetArgs(append([]string{"levels"}, args...))
	err := cmd.Execute()
	return out.String(), err
}

func TestLevelsCommands(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	xdg.Reload()
	t.Chdir(t.TempDir())
	directory := userdata.GetUserPaths().LevelsDirectory
	os.MkdirAll(directory, 0o777)

	generated, err := runLevels("generate", "--mode", "ctf")
	if err != nil {
		t.Fatal(err)
	}
	command, _, _ := strings.Cut(strings.TrimPrefix(generated, "# tanks levels "), "\n")
	if regenerated, _ := runLevels(strings.Fields(command)...); regenerated != generated {
		t.Errorf("the command in the comment printed\n%s\nexpected\n%s", regenerated, generated)
	}
	os.WriteFile(filepath.Join(directory, "mine.level"), []byte(generated), 0o666)
	os.WriteFile("bad.level", []byte("tiles:\n1@...\n@@...\n.....\n.....\n.2.3.\n"), 0o666)
	os.WriteFile("ansi.level", []byte("title: Caf\xe9\ntiles:\n"+strings.Repeat(".......\n", 7)), 0o666)

	for _, c := range []struct{ args, out, err string }{
		{"list", "  1 first-light ", ""},
		{"list", "    mine  1", ""},
		{"show mine", generated, ""},
		{"show lagoon --mode coop", "wave: ", ""},
		{"show bad.level", "1@...\n", ""},
		{"show nowhere", "", `no level or file called "nowhere"`},
		{"show", "", "usage: tanks levels show LEVEL"},
		{"check orchard", "orchard: ok, 15x13 tiles, plays in coop, deathmatch, teams, ctf, survival, hill\n", ""},
		{"check bad.level mine", "bad.level:2:1: spawn 1 is cut off", "1 of the 2 levels cannot be played"},
		{"check ansi.level", "ansi.level:1:11: warning: byte 0xE9 is not UTF-8", ""},
		{"show ansi.level", "title: Caf\xe9\n", ""},
		{"edit lagoon", "", "--from lagoon"},
	} {
		out, err := runLevels(strings.Fields(c.args)...)
		if !strings.Contains(out, c.out) || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("%s: error %v, output\n%s", c.args, err, out)
		}
	}

	if err := copyLevel("mine", "bad.level"); err == nil {
		t.Error("--from replaced a file")
	}
	if err := copyLevel("mine", "copy.level"); err != nil {
		t.Error(err)
	} else if out, _ := runLevels("show", "copy.level"); out != generated {
		t.Errorf("the copy is\n%s", out)
	}
}

// Any level plays in any mode, and a shell completes a path only if no name is offered.
func TestLevelsAreCompleted(t *testing.T) {
	for input, expected := range map[string]string{"lag": "lagoon", "orch": "orchard", "rand": "random", "./": ""} {
		names, _ := newLevelCompleter("random")(nil, nil, input)
		if actual, _, _ := strings.Cut(strings.Join(names, "\t"), "\t"); actual != expected {
			t.Errorf("completions of %q = %q", input, names)
		}
	}
}
