// Tanks is a multiplayer tank battle for the terminal.
package main

import (
	"os"

	"tanks/tui/cli"
)

func main() { os.Exit(cli.Main()) }
