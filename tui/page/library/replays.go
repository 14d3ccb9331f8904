package library

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tanks/sim/replay"
	"tanks/sim/replay/store"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

type replaysPage struct {
	*ui.Page
	openViewer func(*replay.Replay)
	items      []ui.MenuItem
	menu       ui.Menu
}

// batchSize is how many recordings are read before the list is opened or extended.
const batchSize = 50

// OpenReplays lists the recordings in directory. Every match adds one, so it waits only for the newest.
func OpenReplays(stack *ui.Stack, directory string, openViewer func(*replay.Replay)) {
	stack.RunTask("Reading the recordings…", func(context.Context) (onDone, onCanceled func()) {
		entries, err := store.ListFiles(directory)
		newestCount := min(len(entries), batchSize)
		store.ReadSummaries(entries[:newestCount])
		return func() {
			p := &replaysPage{openViewer: openViewer}
			p.Page = stack.NewMenuPage(p.draw, &p.menu, func() []ui.MenuItem { return p.items })
			p.appendItems(entries[:newestCount])
			ctx, cancel := context.WithCancel(context.Background())
			p.OnClose = cancel
			p.Open()
			stack.ShowError("Cannot list the replays", err)
			stack.RunInBackground(func() { p.loadEntries(ctx, entries[newestCount:]) })
		}, nil
	})
}

// loadEntries reads entries and appends them to the list, until ctx is canceled.
func (p *replaysPage) loadEntries(ctx context.Context, entries []store.Entry) {
	for batch := range slices.Chunk(entries, batchSize) {
		if ctx.Err() != nil {
			return
		}
		store.ReadSummaries(batch)
		p.Stack.Post(func() { p.appendItems(batch) })
	}
}

func (p *replaysPage) appendItems(entries []store.Entry) {
	for _, entry := range entries {
		p.items = append(p.items, p.buildItem(entry))
	}
}

func (p *replaysPage) buildItem(entry store.Entry) ui.MenuItem {
	summary, description := "cannot be played", strings.Join(entry.PlayerNames, ", ")+"\n"+entry.Path
	if entry.Err != nil {
		description = p.Stack.ExplainError(entry.Err)
	} else {
		summary = fmt.Sprintf("%7s  %-16s  %s", arena.FormatDuration(entry.FrameCount), arena.GetModeName(entry.Mode), text.Truncate(entry.Title, 28))
	}
	return ui.MenuItem{
		Label:       entry.ModifiedAt.Format("2006-01-02 15:04  ") + summary,
		Description: description,
		OnSelect: func() {
			recording, err := store.LoadReplay(entry.Path)
			if p.Stack.ShowError("Cannot play that", err); err == nil {
				p.openViewer(recording)
			}
		},
	}
}

func (p *replaysPage) draw(r ui.Region) {
	body := r.DrawPageFrame("Replays", ui.SelectHint, ui.NewHint("Enter", "watch"), ui.BackHint)
	if len(p.items) == 0 {
		body.DrawCentered(body.GetHeight()/3, ui.NewSpan("None yet. Every match that you play is recorded.", ui.Plain))
	}
	p.menu.DrawWithDescription(body, p.items)
}
