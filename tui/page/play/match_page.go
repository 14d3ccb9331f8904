// Package play holds the page of a running match: its lobby, battle, results and chat.
package play

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/page/options"
	"tanks/tui/ui"
)

// Config is what a MatchPage uses besides its console.
type Config struct {
	// Room is closed with the page.
	Room *room.Room
	// Controls is the input source of the match.Options with which Room was entered.
	Controls *controls.Controls
	// LevelsDirectory holds the custom levels that the lobby offers. It may be empty.
	LevelsDirectory string
	// SavesRecords enables high scores and campaign progress.
	SavesRecords bool
}

// MatchPage shows the lobby or the battle, according to the latest view, and holds the state that spans both.
type MatchPage struct {
	*ui.Page
	console  *page.Console
	room     *room.Room
	controls *controls.Controls
	view     *match.View      // applyLatestView invalidates it, with its worlds
	lease    *match.ViewLease // holds view; nil for the first
	cancel   context.CancelFunc

	lobby      lobby
	battle     battle
	records    recordSaver
	levelSaver levelSaver
	chatInput  *ui.Page // the last one opened, or nil

	notices            ui.NoticeQueue
	lastLogSequence    int
	sequencerID        lockstep.PeerID // in the previous view, to detect a takeover
	hasOfferedHeldKeys bool
}

func OpenMatch(stack *ui.Stack, console *page.Console, config Config) *MatchPage {
	ctx, cancel := context.WithCancel(context.Background())
	p := &MatchPage{console: console, room: config.Room, controls: config.Controls, view: config.Room.GetView(), cancel: cancel}
	p.Page = stack.NewPage(p.draw, p.handleKey)
	p.OnUpdate, p.OnNotice, p.OnHidden, p.OnClose = p.update, p.showNotice, p.suspendWhileHidden, p.leaveMatch
	p.lobby = lobby{MatchPage: p, levelsDirectory: config.LevelsDirectory}
	p.battle = battle{MatchPage: p}
	p.records = recordSaver{stack: stack, console: console, isEnabled: config.SavesRecords && console.Storage != nil}
	p.levelSaver.directory = config.LevelsDirectory
	p.lastLogSequence = getLastSequence(p.view.Log)
	// Suspending this process would also freeze the screens of its SSH guests.
	console.Screen.AllowSuspend(!p.room.GetSSHAddr().IsValid())
	p.Open()
	p.applyLatestView()
	stack.RunInBackground(func() { p.watchViews(ctx) })
	return p
}

// watchViews schedules a redraw for each new view. It never waits for the screen.
func (p *MatchPage) watchViews(ctx context.Context) {
	applyIfOpen := func() {
		if ctx.Err() == nil {
			p.forwardRoomNotices()
			p.applyLatestView()
		}
	}
	defer p.room.Observe(func() { p.Stack.Post(applyIfOpen) })()
	p.Stack.Post(applyIfOpen)
	select {
	case <-ctx.Done():
		return
	case <-p.room.Done():
	}
	p.Stack.Post(func() {
		if ctx.Err() != nil {
			return
		}
		applyIfOpen()
		p.Close()
		if err := p.room.Err(); err != nil {
			p.Stack.ReportFailure("The game has ended", err)
		}
	})
}

func (p *MatchPage) forwardRoomNotices() {
	for _, notice := range p.room.DrainNotices() {
		p.Stack.PostNotice(notice)
	}
}

// applyLatestView replaces p.view, and reacts to the differences.
func (p *MatchPage) applyLatestView() {
	previous := p.view
	defer p.lease.Release()
	p.lease = p.room.AcquireView()
	p.view = &p.lease.View
	if p.view.Round != previous.Round || p.view.Playing != previous.Playing {
		p.controls.ResetInput()
		p.battle.resetForRound()
		if p.view.Playing && p.room.IsOnline() {
			p.console.RingBell()
		}
		// Dialogs would hide the battle, but a chat message may be finished.
		if p.view.Playing && !previous.Playing && !p.chatInput.IsOnTop() {
			p.CloseAbove()
		}
	}
	p.controls.SetPlayerCount(len(p.view.LocalSeats))
	p.records.observeView(p.view)
	p.levelSaver.observeView(p.view)
	p.announceSeating(previous)
	p.processNewLogEntries()
	if p.view.Code != previous.Code {
		p.showNotice("The join code is now " + string(p.view.Code))
	}
	p.announceTakeover()
	p.updateKeyboardMode()
}

func (p *MatchPage) announceTakeover() {
	i := slices.IndexFunc(p.view.Peers, func(peer match.PeerView) bool { return peer.IsSequencer })
	if i < 0 || p.view.Peers[i].ID == p.sequencerID {
		return
	}
	if p.sequencerID != 0 {
		notice, invite := cmp.Or(p.view.Peers[i].Name, "The server")+" now hosts. ", p.room.GetInvite()
		switch {
		case invite.Internet.Room != 0: // the room belongs to the match, not to its host
			notice += "The invite has not changed."
		case invite.Code != "":
			notice += "The join code is " + string(invite.Code) + ". "
			fallthrough
		default:
			notice += "To join: " + invite.Command
		}
		p.showNotice(notice)
	}
	p.sequencerID = p.view.Peers[i].ID
}

// updateKeyboardMode enables the enhanced keyboard during a battle only. Over SSH
// it would block "~." if the host hangs, so the latched scheme, which is the
// default of SSH guests, does without it.
func (p *MatchPage) updateKeyboardMode() {
	screen := p.console.Screen
	isDeclined := screen.IsRemote() && p.console.Settings.Controls.Scheme == controls.SchemeLatched
	screen.SetEnhancedKeyboard(p.isInBattle() && !isDeclined)
	p.KeyMode = ui.KeyModeCommands
	if p.isInBattle() {
		p.KeyMode = ui.KeyModePositional // Controls needs the typed key to detect its release
	}
	if p.console.CanToggleHeldKeys() && len(p.view.LocalSeats) > 0 && !p.hasOfferedHeldKeys {
		p.hasOfferedHeldKeys = true
		p.showNotice("Your terminal can drive while you hold a key. Switch it on in Help: press ?")
	}
}

func (p *MatchPage) isInBattle() bool { return p.view.Playing && !p.battle.isShowingResults() }

func (p *MatchPage) showNotice(notice string) {
	delay := time.Until(p.notices.Enqueue(notice, time.Now()))
	time.AfterFunc(delay, p.Stack.Redraw)
	time.AfterFunc(delay+ui.NoticeDuration, p.Stack.Redraw)
}

func (p *MatchPage) getCurrentNotice() string { return p.notices.GetCurrent(time.Now()) }

func (p *MatchPage) update() {
	if p.view.Playing {
		p.battle.update()
	} else {
		p.lobby.update()
	}
}

func (p *MatchPage) draw(r ui.Region) {
	if p.view.Playing {
		p.battle.draw(r)
	} else {
		p.lobby.draw(r)
	}
}

func (p *MatchPage) handleKey(event *tcell.EventKey) {
	p.applyLatestView()
	if p.view.Playing {
		p.battle.handleKey(event)
	} else {
		p.lobby.handleKey(event)
	}
}

// runCommand handles the commands that the lobby and the battle share.
func (p *MatchPage) runCommand(action controls.Action) {
	switch action {
	case controls.Chat, controls.TeamChat:
		if p.room.IsOnline() {
			p.controls.ResetInput()
			p.openChatInput(action == controls.TeamChat && p.view.Setup.Mode.HasTeams())
		}
	case controls.Help:
		help := options.OpenHelp(p.Stack, p.console, p.controls)
		help.OnClose = p.suspendInput()
		if p.room.IsOnline() {
			help.AddTextTab("Invite a friend", p.formatInvite)
		}
	case controls.Quit:
		p.confirmLeave()
	}
}

// suspendInput stops the local tanks, and pauses a local match. resume ends that pause.
func (p *MatchPage) suspendInput() (resume func()) {
	p.controls.ResetInput()
	if p.room.IsOnline() || !p.view.Playing || p.view.Confirmed.Paused {
		return func() {}
	}
	p.room.SetPaused(true)
	return func() { p.room.SetPaused(false) }
}

// suspendWhileHidden leaves it to the player to resume, once the battle is visible again.
func (p *MatchPage) suspendWhileHidden() {
	if p.view.Playing && p.view.Confirmed.Phase != sim.Over {
		p.suspendInput()
	}
}

func (p *MatchPage) confirmLeave() *ui.ChoiceDialog {
	var message string
	switch {
	case p.room.CountSSHGuests() > 0:
		message = "Those who came by ssh play inside this program, so they will be cut off."
	case len(p.view.Peers) > 1:
		message = "The others play on without you."
	}
	dialog := p.Stack.ShowConfirmation("Leave the game?", message, "Leave", "Stay", p.Close)
	if p.room.IsOnline() && p.view.Playing && p.view.IsLeader {
		dialog.AddChoice("End the match, and take everyone to the lobby", p.room.ReturnToLobby)
		if len(p.listKickablePeers()) > 0 {
			dialog.AddChoice("Stay, and remove someone", p.openKickList)
		}
	}
	if p.view.Playing {
		for _, item := range p.buildSeatingItems() {
			dialog.AddChoice(item.Label, item.OnSelect)
		}
	}
	for _, item := range p.buildKeepLevelItems() {
		dialog.AddChoice(item.Label, item.OnSelect)
	}
	dialog.OnClose = p.suspendInput()
	return dialog
}

func (p *MatchPage) leaveMatch() {
	p.cancel()
	p.records.saveScores()
	p.console.Screen.AllowSuspend(true)
	p.console.Screen.SetEnhancedKeyboard(false)
	for _, notice := range p.notices.GetPending(time.Now()) {
		p.Stack.PostNotice(notice)
	}
	p.Stack.RunInBackground(func() {
		p.room.Close()
		p.forwardRoomNotices()
	})
}

func (p *MatchPage) makeQuitHint() ui.Hint { return p.makeHint(controls.Quit, "leave") }

// makeHint pairs description with the key that the player has bound to action.
func (p *MatchPage) makeHint(action controls.Action, description string) ui.Hint {
	return ui.NewHint(p.controls.GetKeyName(action), description)
}
