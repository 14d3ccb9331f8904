// Package arena renders a sim.World to terminal cells: the field, side panel and banners
// of a match, level previews, and the legend.
//
// The field is rasterized into a framebuffer whose pixels are one column by half a row,
// with optional glyphs over cells. Every RenderMode uses the same framebuffer. With half
// blocks and color a cell shows both of its pixels; otherwise it shows a character for the
// pixel of higher priority.
//
// The package reads no clock. Animation is a function of the world's timers, so a paused
// world always renders the same cells. Draw allocates only when the size, the chat or a
// banner changes, because a server draws hundreds of screens.
package arena

import (
	"cmp"
	"image"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
)

// Scene is the input for one rendered frame.
type Scene struct {
	// MatchID, unless it is 0, lets the renderers of one match share their terrain.
	MatchID MatchID
	// Confirmed supplies the state that must never roll back: deaths, scores, the feed and the
	// phase.
	Confirmed *sim.World
	// Predicted supplies positions. If nil, Confirmed is used.
	Predicted *sim.World
	// Next is the frame after Predicted, or nil. Facings and new shots come from it
	// immediately; positions are interpolated toward it as InterpolationFactor goes from 0 to
	// 1.
	Next                *sim.World
	InterpolationFactor float64

	Title string // of the level
	Seats [sim.MaxSeats]SeatInfo
	// LocalSeats holds the seats controlled from this terminal.
	LocalSeats []sim.Seat
	// FollowedSeat is the camera's target when no local player is in play.
	FollowedSeat sim.Seat

	Chat          []ChatLine // oldest first
	BlockingPeers []string   // names of the peers whose input is overdue
	Hints         []KeyHint
	Notice        string   // a banner in the field's top row
	Overlay       []string // lines drawn over the field's top-left corner
	// PauseHints are extra lines for the pause banner.
	PauseHints []string
}

// MatchID identifies a match within this process.
type MatchID uint64

// SeatInfo holds the player data that is not part of the simulation.
type SeatInfo struct {
	Name      string
	Color     ColorIndex
	Bot       bool
	LinkState LinkState
	Ping      time.Duration
}

// LinkState is the state of the connection to a player.
type LinkState uint8

const (
	LinkGood LinkState = iota
	LinkLate
	LinkForwarded
	LinkUnresponsive
	LinkDisconnected
)

// ChatLine is one chat message. From is empty in a system notice.
type ChatLine struct {
	From     string
	TeamOnly bool
	Text     string
}

// KeyHint is a key's name and the description of its action.
type KeyHint struct{ Key, Description string }

func (s *Scene) isLocal(id sim.TankID) bool { return slices.Contains(s.LocalSeats, sim.Seat(id)) }

// isOnlyLocal reports whether id is the only local player's tank.
func (s *Scene) isOnlyLocal(id sim.TankID) bool { return len(s.LocalSeats) == 1 && s.isLocal(id) }

// isFriendly reports whether tank id stays visible in forest. A spectator sees every
// player, as does a player who is eliminated.
func (s *Scene) isFriendly(id sim.TankID) bool {
	if id.IsEnemy() {
		return false
	}
	return len(s.LocalSeats) == 0 || s.IsEliminated() || s.isLocal(id) || !s.Confirmed.AreOpponents(id, sim.TankID(s.LocalSeats[0]))
}

// isRemote reports whether seat is a human player on another terminal. A scene without a
// prediction is a replay, which has no connections.
func (s *Scene) isRemote(seat sim.Seat) bool {
	return s.Predicted != s.Confirmed && !s.Seats[seat].Bot && !s.isLocal(sim.TankID(seat))
}

// IsEliminated reports whether there are local players and none of them can spawn again.
func (s *Scene) IsEliminated() bool {
	for _, seat := range s.LocalSeats {
		if !s.Confirmed.IsEliminated(seat) {
			return false
		}
	}
	return len(s.LocalSeats) > 0
}

// Renderer draws on one screen. It keeps camera positions, smoothed tank positions and its
// buffers between frames.
type Renderer struct {
	rasterizer
	cameras    [3]image.Point // for the unsplit field, the left pane and the right pane
	isSplit    bool
	paneBuffer [2]pane
	canvas     *canvas
	motion     motionSmoother
	alerts     alertState
	banners    bannerCache
	standings  standingsCache
}

// NewRenderer returns a Renderer for renderMode.
func NewRenderer(renderMode RenderMode) *Renderer {
	r := new(Renderer)
	r.SetMode(renderMode)
	return r
}

// SetMode sets the render mode for subsequent frames.
func (r *Renderer) SetMode(renderMode RenderMode) {
	r.mode, r.palette, r.symbols = renderMode, renderMode.getPalette(), renderMode.getSymbols()
	r.mapper = makeGlyphMapper(renderMode)
}

// MakeRect converts the results of a tview box's GetRect to a rectangle.
func MakeRect(x, y, width, height int) image.Rectangle {
	return image.Rect(x, y, x+max(0, width), y+max(0, height))
}

// Draw writes every cell of area, which must be at least MinWidth by MinHeight, and
// returns the field's rectangle.
func (r *Renderer) Draw(screen tcell.Screen, area image.Rectangle, scene *Scene) (field image.Rectangle) {
	hud := hudRenderer{screen, r.mode, r.palette, r.symbols}
	s := *scene
	s.Predicted = cmp.Or(s.Predicted, s.Confirmed)
	s.Next = cmp.Or(s.Next, s.Predicted)
	s.InterpolationFactor = min(max(s.InterpolationFactor, 0), 1)

	r.motion.advance(&s)
	r.alerts.update(&s, r.mode)
	field, panel := r.layOutScreen(area, &s.Next.Field)
	hud.clearAround(area, field)
	for _, pane := range r.layOutPanes(&s, field) {
		r.drawPane(screen, &s, pane)
		r.drawNameTags(hud, &s, pane.area)
	}
	if r.isSplit {
		for y := field.Min.Y; y < field.Max.Y; y++ {
			hud.drawLeft(MakeRect(field.Min.X+field.Dx()/2, y, 1, 1), hud.makeTextSpan(r.symbols.divider))
		}
	}
	r.drawBanners(hud, &s, field)
	hud.drawPanel(&s, &r.standings, panel)
	return field
}
