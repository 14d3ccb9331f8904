package controls

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/terminal"
)

// Action is the operation bound to a key.
type Action uint8

const (
	None Action = iota

	// Tank actions. The four directions are in the order of sim.Direction.
	Up
	Right
	Down
	Left
	Fire
	Stop

	// Commands, which the UI executes.
	Chat
	TeamChat
	Pause
	Scores
	Network
	Help
	Quit
)

var actionNames = [...]string{
	"none", "up", "right", "down", "left", "fire", "stop",
	"chat", "team chat", "pause", "scores", "network", "help", "quit",
}

func (a Action) String() string { return actionNames[a] }

// IsCommand reports whether a is a UI command and not a tank action.
func (a Action) IsCommand() bool { return a >= Chat }

func (a Action) getDirection() (d sim.Direction, ok bool) {
	return sim.Direction(a - Up), a >= Up && a <= Left
}

// MaxLocalPlayers is the maximum number of players on one keyboard.
const MaxLocalPlayers = 2

// Binding identifies a tank action in one player's key set, or a command, for which Player is
// 0. A single player uses both key sets.
type Binding struct {
	Player int
	Action Action
}

func (b Binding) String() string {
	if b.Action.IsCommand() {
		return b.Action.String()
	}
	return fmt.Sprintf("player %d %s", b.Player+1, b.Action)
}

// ListBindings returns every binding in display order.
func ListBindings() []Binding {
	var bindings []Binding
	for player := range MaxLocalPlayers {
		for _, action := range []Action{Up, Left, Down, Right, Fire, Stop} {
			bindings = append(bindings, Binding{player, action})
		}
	}
	for action := Chat; action <= Quit; action++ {
		bindings = append(bindings, Binding{Action: action})
	}
	return bindings
}

// KeyMap maps each binding to its keys, primary key first. A key has at most one binding.
// Treat it as immutable: WithBinding returns a modified copy.
type KeyMap map[Binding][]terminal.Key

func DefaultKeyMap() KeyMap {
	newRuneKey := func(r rune) terminal.Key { return terminal.Key{Code: tcell.KeyRune, Rune: r} }
	return KeyMap{
		{0, Up}:    {newRuneKey('w')},
		{0, Left}:  {newRuneKey('a')},
		{0, Down}:  {newRuneKey('s')},
		{0, Right}: {newRuneKey('d')},
		{0, Fire}:  {newRuneKey(' ')},
		{0, Stop}:  {newRuneKey('x')},

		{1, Up}:    {{Code: tcell.KeyUp}, newRuneKey('k')},
		{1, Left}:  {{Code: tcell.KeyLeft}, newRuneKey('h')},
		{1, Down}:  {{Code: tcell.KeyDown}, newRuneKey('j')},
		{1, Right}: {{Code: tcell.KeyRight}, newRuneKey('l')},
		{1, Fire}:  {{Code: tcell.KeyEnter}},
		{1, Stop}:  {newRuneKey('/')},

		{0, Chat}:     {newRuneKey('t')},
		{0, TeamChat}: {newRuneKey('y')},
		{0, Pause}:    {newRuneKey('p')},
		{0, Scores}:   {{Code: tcell.KeyTab}},
		{0, Network}:  {newRuneKey('n')},
		{0, Help}:     {newRuneKey('?')},
		{0, Quit}:     {newRuneKey('q'), {Code: tcell.KeyEsc}},
	}
}

// FindBinding returns key's binding, whose Action is None if key is unbound.
func (k KeyMap) FindBinding(key terminal.Key) Binding {
	for binding, keys := range k {
		if slices.Contains(keys, key) {
			return binding
		}
	}
	return Binding{}
}

// WithBinding returns a copy of k in which binding has exactly keys, each removed from its
// previous binding.
func (k KeyMap) WithBinding(binding Binding, keys ...terminal.Key) (KeyMap, error) {
	updated := maps.Clone(k)
	updated[binding] = nil
	for _, key := range keys {
		if key.Code == tcell.KeyCtrlC || key.Code == tcell.KeyCtrlL || key.Code == tcell.KeyCtrlZ {
			return k, fmt.Errorf("%s belongs to the terminal", key)
		}
		if other := updated.FindBinding(key); other.Action != None {
			updated[other] = slices.DeleteFunc(slices.Clone(updated[other]), func(k terminal.Key) bool { return k == key })
		}
		updated[binding] = append(updated[binding], key)
	}
	return updated, nil
}
