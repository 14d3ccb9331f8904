package ui

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/gdamore/tcell/v2"
)

// RunInBackground runs task on a new goroutine. Shutdown waits for it. A panic in task quits the
// loop, and Shutdown raises it again: after the terminal is restored, and on a goroutine whose
// caller can confine it to one SSH session.
func (s *Stack) RunInBackground(task func()) {
	s.backgroundTasks.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				message := fmt.Sprint(value)
				if !s.HidesStackTraces {
					message += "\n\n" + string(debug.Stack())
				}
				s.taskPanic.CompareAndSwap(nil, &message)
				s.Quit()
			}
		}()
		task()
	})
}

// RunTask runs task in the background, behind a progress dialog that can cancel it.
// onDone then runs on the event loop. If the dialog was closed first, onCanceled
// runs in its place, in the background, unless it is nil.
func (s *Stack) RunTask(message string, task func(context.Context) (onDone, onCanceled func())) {
	ctx, cancel := context.WithCancel(context.Background())
	dialog := s.NewOverlay(func(r Region) {
		r.DrawDialogFrame("Please wait", DialogWidth, 1, Hint{"Esc", "cancel"}).DrawCentered(0, Span{message, Plain})
	}, nil)
	dialog.OnKey = func(event *tcell.EventKey) {
		if IsBackKey(event) {
			dialog.Close()
		}
	}
	dialog.OnClose = cancel
	dialog.Open()
	s.RunInBackground(func() {
		onDone, onCanceled := task(ctx)
		isDelivered := false
		s.Post(func() {
			if ctx.Err() == nil {
				isDelivered = true
				dialog.Close()
				onDone()
			}
		})
		if <-ctx.Done(); !isDelivered && onCanceled != nil {
			onCanceled()
		}
	})
}
