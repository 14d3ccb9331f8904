package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tanks/sim/replay/store"
	"tanks/transport/match"
	"tanks/transport/pathmux"
	"tanks/transport/room"
	"tanks/tui"
	"tanks/tui/arena"
)

// runHeadless runs a room with no screen, until the match ends or a signal arrives.
// It prints JSON lines with --headless, and otherwise a dedicated host's log.
// onUpdate, if not nil, is called once for each view.
func (f *playerFlags) runHeadless(cmd *cobra.Command, start func(context.Context, tui.Config) (*room.Room, error), onUpdate func(*room.Room)) error {
	config, err := f.loadConfig()
	if err != nil {
		return err
	}
	if f.recordPath != "" {
		if err := store.CheckWritable(f.recordPath); err != nil {
			return fmt.Errorf("cannot record to %s: %w", f.recordPath, err)
		}
	}
	ctx, stop := newSignalContext(cmd.Context())
	defer stop()
	r, err := start(ctx, config)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	printUpdates := newNoticePrinter(out)
	if f.isHeadless {
		printUpdates = newStartEventPrinter(out)
	}
	printLinks := newLinkEventPrinter(out)
	var lastPlayingView *match.View // the final view may be of the lobby, which has no world
	handleView := func(v *match.View) {
		for _, notice := range r.DrainNotices() {
			printWarning(notice)
		}
		if printUpdates(v); v.Playing {
			lastPlayingView = v
		}
		if f.isHeadless && v.Internet.IsEnabled {
			printLinks(v)
		}
		if onUpdate != nil {
			onUpdate(r)
		}
	}
	for view := range r.Subscribe(ctx) {
		handleView(view)
	}
	r.Close()
	handleView(r.GetView())
	if err = r.Err(); err == nil && f.isHeadless && lastPlayingView != nil {
		err = printEvent(out, newEndEvent(lastPlayingView.Confirmed, lastPlayingView.Stats.Stats))
	}
	if err == nil && f.recordPath != "" && r.HasRecordingFailed() {
		return fmt.Errorf("the recording to %s is incomplete", f.recordPath)
	}
	return err
}

// newStartEventPrinter prints the start event for the first view after a countdown.
func newStartEventPrinter(out io.Writer) func(*match.View) {
	isPrinted := false
	return func(v *match.View) {
		// A late joiner runs a few frames before the turn that seats it.
		isAdmitted := slices.ContainsFunc(v.Peers, func(p match.PeerView) bool { return p.IsLocal })
		if isPrinted || !v.Stats.Started || !isAdmitted {
			return
		}
		isPrinted = true
		event := startEvent{Event: "start", Frame: v.Stats.FirstFrame}
		if len(v.LocalSeats) > 0 {
			event.Seat = &v.LocalSeats[0]
		}
		printEvent(out, event)
	}
}

// newLinkEventPrinter prints a link event whenever the path to a peer changes its kind.
func newLinkEventPrinter(out io.Writer) func(*match.View) {
	var previous []match.PeerView
	return func(v *match.View) {
		for _, peer := range v.Peers {
			isUnchanged := func(old match.PeerView) bool { return old.ID == peer.ID && old.Link.Path == peer.Link.Path }
			if peer.Link.Path != pathmux.NoPath && !slices.ContainsFunc(previous, isUnchanged) {
				printEvent(out, linkEvent{"link", peer.Name, peer.Link.Path.String()})
			}
		}
		previous = v.Peers
	}
}

func printLogLine(out io.Writer, text string) {
	fmt.Fprintln(out, time.Now().Format(time.DateTime), text)
}

// newNoticePrinter prints the notices of the match and the start of each round, but no chat.
func newNoticePrinter(out io.Writer) func(*match.View) {
	lastSequence, round := 0, 0
	return func(v *match.View) {
		for _, line := range v.Log {
			if line.Sequence > lastSequence && line.From == "" {
				printLogLine(out, line.Text)
			}
		}
		if len(v.Log) > 0 {
			lastSequence = v.Log[len(v.Log)-1].Sequence // it decreases if a merge replaces the log
		}
		if v.Playing && v.Round != round {
			round = v.Round
			printLogLine(out, arena.GetModeName(v.Setup.Mode)+" on "+v.Title)
		}
	}
}
