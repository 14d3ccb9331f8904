package cli

import (
	"runtime"
	"runtime/debug"

	"tanks/tui"
	"tanks/tui/terminal"
)

// runApp opens the terminal, calls openFirstPage, and runs until the last page closes.
func runApp(openFirstPage func(*tui.App) error) error { return new(playerFlags).runApp(openFirstPage) }

func (f *playerFlags) runApp(openFirstPage func(*tui.App) error) error {
	config, err := f.loadConfig()
	if err != nil {
		return err
	}
	screen, err := terminal.Open()
	if err != nil {
		return err
	}
	defer screen.Fini()
	// Little of a game's heap is live, so collecting twice as often saves 2 MiB at no measurable cost.
	debug.SetGCPercent(50)
	// A frame is a chain of short jobs. Waking a second core for them adds about 20% CPU time.
	runtime.GOMAXPROCS(1)
	app := tui.NewApp(screen, config)
	if err := openFirstPage(app); err != nil {
		return err
	}
	err = app.Run()
	for _, notice := range app.Stack.DrainNotices() {
		printWarning(notice)
	}
	return err
}
