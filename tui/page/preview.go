package page

import (
	"fmt"
	"image"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/ui"
)

const (
	// FormWidth is the width of a menu that has a preview beside it.
	FormWidth       = 34
	MinPreviewWidth = 20
)

// Preview shows the first level of a setup. The zero value draws nothing.
type Preview struct {
	setup *match.Setup // from which level was built
	level sim.Level
	err   error
}

// Update rebuilds the level if setup selects a different one.
func (p *Preview) Update(setup match.Setup) {
	setup = setup.PlanRound(match.Rotation{})
	if old := p.setup; old == nil || old.Mode != setup.Mode || old.Stage != setup.Stage || old.Seed != setup.Seed || !old.Level.Equal(setup.Level) {
		p.setup = new(setup)
		p.level, p.err = setup.BuildFirstLevel()
	}
}

// Draw shows the co-op spawns of tankCount tanks. In other modes a tank can use any spawn, so all are shown.
func (p *Preview) Draw(r ui.Region, console *Console, tankCount int) {
	if p.setup == nil || r.GetWidth() < MinPreviewWidth {
		return
	}
	if p.err != nil {
		r.DrawParagraph(ui.Capitalize(p.err.Error())+".", ui.Danger)
		return
	}
	picture, _ := r.SplitRows(1)
	drawnBounds := p.DrawLevel(picture, console, tankCount)
	size := fmt.Sprintf("  %dx%d", p.level.Field.Width/2, p.level.Field.Height/2)
	r.DrawCentered(drawnBounds.Max.Y-r.Bounds.Min.Y, ui.NewSpan(p.level.Title, ui.Strong), ui.NewSpan(size, ui.Dim))
}

// DrawLevel is Draw without the caption. It returns the cells that it covered.
func (p *Preview) DrawLevel(r ui.Region, console *Console, tankCount int) image.Rectangle {
	if p.setup == nil || p.err != nil {
		return image.Rectangle{}
	}
	level := p.level
	if p.setup.Mode == sim.Coop {
		level.Spawns = level.Spawns[:min(max(tankCount, 1), len(level.Spawns))]
	}
	return console.Renderer.DrawPreview(r.Screen, r.Bounds, &level, p.setup.Mode)
}

func (p *Preview) GetTitle() string { return p.level.Title }
