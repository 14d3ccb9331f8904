package play

import (
	"tanks/levels"
	"tanks/transport/match"
	"tanks/tui/ui"
)

// levelSaver offers to save the custom level that was played last.
type levelSaver struct {
	directory string // empty if the user has no files
	level     levels.Selection
	isOffered bool
}

func (s *levelSaver) observeView(view *match.View) {
	if !view.Playing || s.directory == "" {
		return
	}
	if level := view.Setup.PlanRound(view.Rotation).Level; len(level.Custom) > 0 && !level.Equal(s.level) {
		s.level, s.isOffered = level, !level.HasCopy(s.directory)
	}
}

func (p *MatchPage) buildKeepLevelItems() []ui.MenuItem {
	if !p.levelSaver.isOffered {
		return nil
	}
	return []ui.MenuItem{{Label: "Keep the level", OnSelect: func() {
		name, err := p.levelSaver.level.SaveCopy(p.levelSaver.directory)
		if err != nil {
			p.Stack.ShowError("Cannot keep the level", err)
			return
		}
		p.levelSaver.isOffered = false
		p.showNotice("Saved with your levels: tanks play --level " + name)
	}}}
}
