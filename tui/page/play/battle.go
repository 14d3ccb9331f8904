package play

import (
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/ui"
)

// minInterpolatedHeight is the window height, in rows, from which a tank can move
// about one pixel per half frame, so that a draw between two frames differs from both.
const minInterpolatedHeight = 40

// battle shows a round and its results.
type battle struct {
	*MatchPage
	scene     arena.Scene
	nextWorld sim.World
	// chatTimes holds the arrival time of each line of scene.Chat.
	chatTimes      []time.Time
	hintKey        hintKey // when scene.Hints was built
	halfFrameTimer *time.Timer
	lastFiredAt    time.Time
	netStats       *netStatsOverlay // nil while hidden

	isScoreboardVisible    bool
	isStandingsVisible     bool
	skippedScreen          roundScreen // the last one that Enter has ended
	resultsMenu, pauseMenu ui.Menu
	highlight              highlightPlayer
	ballot                 ballot
}

func (b *battle) resetForRound() {
	b.isScoreboardVisible, b.isStandingsVisible, b.skippedScreen = false, false, fieldScreen
	b.resultsMenu, b.highlight, b.ballot = ui.Menu{}, highlightPlayer{}, ballot{}
}

func (b *battle) addChatLine(entry match.LogEntry) {
	b.scene.Chat = append(b.scene.Chat, arena.ChatLine{From: entry.From, TeamOnly: entry.TeamOnly, Text: entry.Text})
	b.chatTimes = append(b.chatTimes, time.Now())
	b.removeExpiredChat()
}

func (b *battle) removeExpiredChat() {
	for len(b.chatTimes) > 0 && time.Since(b.chatTimes[0]) > ui.NoticeDuration {
		b.chatTimes, b.scene.Chat = b.chatTimes[1:], b.scene.Chat[1:]
	}
}

func (b *battle) handleKey(event *tcell.EventKey) {
	const maxBurstInterval = time.Second / 2
	if event.Key() == tcell.KeyRune && event.Rune() != ' ' {
		b.hintKey = hintKey{} // a character can reveal the layout, on which the hints depend
	}
	isOnField := b.getRoundScreen() == fieldScreen
	switch action := b.controls.HandleKey(event); {
	case isOnField && event.Key() == tcell.KeyEnter && b.canRequestSeat():
		b.room.SetWatching(false)
	case action == controls.Fire && (isOnField && !b.hasPauseMenu() || time.Since(b.lastFiredAt) < maxBurstInterval):
		b.lastFiredAt = time.Now() // Enter fires, and the end of a burst must not select a menu item
	case !isOnField:
		b.handleResultsKey(event, action)
	case b.hasPauseMenu() && !action.IsCommand() && !b.isScoreboardVisible:
		b.controls.ResetInput()
		b.pauseMenu.HandleKey(event, b.buildPauseItems())
	case action == controls.Pause:
		world := b.view.Confirmed
		b.room.SetPaused(!world.Paused && world.Phase != sim.Over)
	case action == controls.Scores:
		b.isScoreboardVisible = !b.isScoreboardVisible
	case action == controls.Network && b.netStats == nil:
		b.netStats = new(netStatsOverlay)
	case action == controls.Network:
		b.netStats = nil
	case action == controls.Quit && b.isInBattle():
		dialog := b.confirmLeave()
		dialog.Message = strings.TrimSpace(dialog.Message + "\n" + b.controls.ExplainQuitKey(event))
	case action.IsCommand():
		b.runCommand(action)
	case ui.GetNavigationKey(event) == tcell.KeyLeft:
		b.followNextSeat(-1)
	case ui.GetNavigationKey(event) == tcell.KeyRight:
		b.followNextSeat(1)
	}
}

// followNextSeat moves the camera of a spectator or an eliminated player to the next
// player in the round, in the direction of step.
func (b *battle) followNextSeat(step int) {
	for range sim.MaxSeats {
		b.scene.FollowedSeat = sim.Seat(ui.WrapIndex(int(b.scene.FollowedSeat)+step, sim.MaxSeats))
		if arena.CanFollow(b.view.Confirmed, b.scene.FollowedSeat) {
			return
		}
	}
}

// update builds the scene. It predicts one more frame from the current key
// state, which is why a key shows before the next tick.
func (b *battle) update() {
	if b.isShowingResults() {
		b.updateBallot()
		return
	}
	view, scene := b.view, &b.scene
	var intents [controls.MaxLocalPlayers]sim.Intent
	for player, seat := range view.LocalSeats {
		intents[player] = b.controls.PeekIntent(player, view.Predicted, seat)
	}
	if b.room.IsOnline() {
		b.room.HintIntents(view, intents[:]...)
	}
	scene.Confirmed, scene.Predicted, scene.Next = view.Confirmed, view.Predicted, view.GetNextFrame(&b.nextWorld, intents[:]...)
	// In a small window, a draw between frames changes only what its cause changed, which keeps a
	// key response short on a slow link.
	isInterpolated := b.GetRegion().GetHeight() >= minInterpolatedHeight
	if scene.InterpolationFactor = 0; isInterpolated {
		scene.InterpolationFactor = min(float64(time.Since(view.PredictedAt))/float64(lockstep.FrameTime), 1)
	}
	scene.MatchID = arena.MatchID(view.MatchID)
	scene.Title, scene.LocalSeats, scene.BlockingPeers, scene.Notice = view.Title, view.LocalSeats, view.BlockingPeers, b.getCurrentNotice()
	for seat, s := range view.Seats {
		scene.Seats[seat] = arena.SeatInfo{Name: s.Name, Color: arena.ColorIndex(s.Color), Bot: s.Bot, LinkState: arena.LinkState(s.Link.State), Ping: s.Link.Ping}
	}
	if !arena.CanFollow(view.Confirmed, scene.FollowedSeat) {
		b.followNextSeat(1)
	}
	b.removeExpiredChat()
	if b.getRoundScreen() == highlightScreen {
		b.highlight.fillScene(scene, view)
	}
	b.updateHints()
	if !b.hasPauseMenu() {
		b.pauseMenu = ui.Menu{}
	}
	if view.Confirmed.Paused {
		scene.PauseHints = formatPauseHints(view, b.controls.GetKeyName(controls.Pause))
	} else if isInterpolated {
		b.scheduleHalfFrameRedraw()
	}
	scene.Overlay = nil
	if b.netStats != nil {
		b.netStats.sampleRates(view, time.Now())
		scene.Overlay = b.netStats.formatLines(view)
	}
}

func (b *battle) scheduleHalfFrameRedraw() {
	delay := time.Until(b.view.PredictedAt.Add(lockstep.FrameTime / 2))
	switch {
	case delay <= 0:
	case b.halfFrameTimer == nil:
		b.halfFrameTimer = time.AfterFunc(delay, b.Stack.Redraw)
	default:
		b.halfFrameTimer.Reset(delay)
	}
}

func (b *battle) draw(r ui.Region) {
	switch screen := b.getRoundScreen(); {
	case screen == ceremonyScreen:
		b.drawCeremony(r)
	case screen == resultsScreen && b.isStandingsVisible:
		b.drawStandings(r)
	case screen == resultsScreen:
		b.drawResults(r)
	default:
		b.drawField(r)
	}
}

func (b *battle) drawField(r ui.Region) {
	field := ui.NewRegion(r.Screen, b.console.Renderer.Draw(r.Screen, r.Bounds, &b.scene))
	switch world := b.view.Confirmed; {
	case world.Phase == sim.Over:
	case world.Phase == sim.Cleared && world.PhaseAge >= outcomeDelay && !world.Paused: // the dialog would hide the pause banner
		b.drawStageTally(r, field)
	case b.isScoreboardVisible:
		b.drawScoreboard(r, field)
	case b.hasPauseMenu() && b.IsOnTop():
		b.drawPauseMenu(field)
	}
}

func (b *battle) buildHints() (hints []arena.KeyHint) {
	addHint := func(key, description string) {
		hints = append(hints, arena.KeyHint{Key: key, Description: description})
	}
	addCommand := func(action controls.Action) {
		if key := b.controls.GetKeyName(action); key != "" {
			addHint(key, action.String())
		}
	}
	switch state := b.hintKey; {
	case state.isHighlight:
		addHint("Enter", "skip")
	case state.isSeated && !state.isEliminated:
		for _, line := range b.controls.GetHints() {
			addHint(line.Keys, line.Description)
		}
	case state.queuePosition > 0:
		addHint("", formatOrdinal(state.queuePosition)+" in the queue")
		addHint("←→", "follow")
	case state.seatRequestLabel != "":
		addHint("Enter", strings.ToLower(state.seatRequestLabel))
		fallthrough
	default:
		addHint("←→", "follow")
	}
	addCommand(controls.Help)
	if b.room.IsOnline() {
		addCommand(controls.Chat)
	}
	if b.hintKey.isSeated && !b.hintKey.isHighlight && b.view.Kind != match.PublicRoom {
		addCommand(controls.Pause)
	}
	addCommand(controls.Quit)
	return hints
}

// hintKey holds everything on which the footer depends. The zero value forces a rebuild.
type hintKey struct {
	scheme                              controls.Scheme
	isSeated, isEliminated, isHighlight bool
	queuePosition                       int
	seatRequestLabel                    string
}

func (b *battle) updateHints() {
	key := hintKey{
		scheme: b.controls.GetScheme(), isSeated: len(b.view.LocalSeats) > 0, isEliminated: b.scene.IsEliminated(),
		isHighlight: b.getRoundScreen() == highlightScreen, queuePosition: b.getLocalPeer().QueuePosition,
	}
	if b.canRequestSeat() {
		key.seatRequestLabel = b.getSeatRequestLabel()
	}
	if key != b.hintKey {
		b.hintKey = key
		b.scene.Hints = b.buildHints()
	}
}
