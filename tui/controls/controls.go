// Package controls converts key events to a sim.Intent for one or two players.
//
// Most terminals report only presses, so a direction is latched until another key or a wall
// cancels it. Once the terminal has reported a release, a direction is active only while its
// key is held.
package controls

import (
	"sync"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/terminal"
)

// Scheme selects how direction keys are interpreted. Its values are stored in settings.
type Scheme string

const (
	SchemeLatched Scheme = "latched"
	SchemeHeld    Scheme = "held"
	// SchemeAuto is SchemeHeld if the terminal reports releases, and SchemeLatched otherwise.
	SchemeAuto Scheme = "auto"
)

// Config holds the player's control settings.
type Config struct {
	Scheme Scheme // SchemeAuto or SchemeLatched
	// Autofire makes the fire key toggle continuous fire.
	Autofire bool
	Keys     KeyMap
}

func DefaultConfig() Config { return Config{Scheme: SchemeAuto, Keys: DefaultKeyMap()} }

// Keyboard provides key state and layout information. *terminal.Screen implements it.
type Keyboard interface {
	ReportsReleases() bool
	IsKeyHeld(terminal.Key) bool
	GetBaseKey(terminal.Key) (terminal.Key, bool)
}

// Controls holds the input state of the local players. The UI goroutine may call HandleKey
// while the match goroutine calls ConsumeIntent.
type Controls struct {
	config   Config
	keyboard Keyboard

	hasPressedLeft bool // used only by the goroutine that calls HandleKey

	mu          sync.Mutex
	inputStates []inputState
}

// New returns controls for playerCount local players. If playerCount is 0 (a spectator), only
// commands have an effect.
func New(config Config, playerCount int, keyboard Keyboard) *Controls {
	return &Controls{config: config, keyboard: keyboard, inputStates: make([]inputState, min(playerCount, MaxLocalPlayers))}
}

// GetScheme returns the effective scheme: SchemeLatched or SchemeHeld.
func (c *Controls) GetScheme() Scheme {
	if c.config.Scheme != SchemeLatched && c.keyboard.ReportsReleases() {
		return SchemeHeld
	}
	return SchemeLatched
}

// SetScheme changes Config.Scheme. Only the goroutine that calls HandleKey may call it.
func (c *Controls) SetScheme(scheme Scheme) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config.Scheme = scheme
}

// SetConfig replaces the settings. Only the goroutine that calls HandleKey may call it.
func (c *Controls) SetConfig(config Config) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.config = config
}

// SetPlayerCount follows the number of local seats. Only the goroutine that calls HandleKey may call it.
func (c *Controls) SetPlayerCount(playerCount int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if playerCount = min(playerCount, MaxLocalPlayers); playerCount != len(c.inputStates) {
		c.inputStates = make([]inputState, playerCount)
	}
}

// HandleKey applies event to the input state and returns its action. The caller executes
// commands.
func (c *Controls) HandleKey(event *tcell.EventKey) Action {
	key := terminal.GetEventKey(event)
	binding := c.resolveBinding(key)
	if binding.Action == None || binding.Action.IsCommand() || len(c.inputStates) == 0 {
		return binding.Action
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	state := &c.inputStates[binding.Player%len(c.inputStates)]
	c.hasPressedLeft = c.hasPressedLeft || binding.Action == Left
	direction, isDirection := binding.Action.getDirection()
	switch {
	case isDirection && key.Code != tcell.KeyRune && event.Modifiers()&tcell.ModShift != 0:
		state.faceDirection(direction)
	case isDirection:
		state.pressDirection(direction, key)
	case binding.Action == Stop:
		state.clearDirections()
	default:
		state.pressFire(key, c.config.Autofire)
	}
	return binding.Action
}

// ConsumeIntent returns player's intent for the frame after w. Call it once per frame.
func (c *Controls) ConsumeIntent(player int, w *sim.World, seat sim.Seat) sim.Intent {
	c.mu.Lock()
	defer c.mu.Unlock()
	if player >= len(c.inputStates) {
		return sim.Intent{} // seated since the last SetPlayerCount
	}
	return c.inputStates[player].advanceFrame(w, seat, c.getHeldKeyboard())
}

// PeekIntent returns the same value as ConsumeIntent without changing the input state.
func (c *Controls) PeekIntent(player int, w *sim.World, seat sim.Seat) sim.Intent {
	c.mu.Lock()
	defer c.mu.Unlock()
	stateCopy := c.inputStates[player]
	return stateCopy.advanceFrame(w, seat, c.getHeldKeyboard())
}

// getHeldKeyboard returns the keyboard in the held scheme and nil in the latched scheme.
func (c *Controls) getHeldKeyboard() Keyboard {
	if c.GetScheme() == SchemeHeld {
		return c.keyboard
	}
	return nil
}

// ResetInput clears every player's input state. Call it when the battle loses keyboard focus.
func (c *Controls) ResetInput() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.inputStates)
}
