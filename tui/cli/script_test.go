package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tanks": func() { os.Exit(Main()) }})
}

// TestScripts runs the command-line scripts in testdata.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		for _, kind := range []string{"CONFIG", "DATA", "STATE"} {
			env.Setenv("XDG_"+kind+"_HOME", filepath.Join(env.WorkDir, strings.ToLower(kind)))
		}
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		return nil
	}})
}
