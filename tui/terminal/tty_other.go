//go:build !linux

package terminal

import "github.com/gdamore/tcell/v2"

func wrapTty(tty tcell.Tty, _ profile) tcell.Tty { return tty }
