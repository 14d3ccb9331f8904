package terminal

import "github.com/gdamore/tcell/v2"

// Sequences of the kitty keyboard protocol. Flags 31 request all five enhancements.
const (
	pushKeyboardFlags  = csi + ">31u"
	popKeyboardFlags   = csi + "<u"
	queryKeyboardFlags = csi + "?u"
)

// maxBaseKeys bounds Screen.baseRunes. It exceeds the character count of any layout.
const maxBaseKeys = 256

// SetEnhancedKeyboard requests or cancels key release and base-layout reports.
// While they are enabled the terminal sends every key as an escape sequence, so
// if this process hangs or dies the user can type neither ssh's "~." nor "reset".
func (s *Screen) SetEnhancedKeyboard(enabled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.output.isEnhancedKeyboardEnabled != enabled {
		s.output.isEnhancedKeyboardEnabled, s.output.hasModeChange = enabled, true
		signalChannel(s.writerWakeSignal)
	}
}

// SupportsEnhancedKeyboard reports whether the terminal replied to queryKeyboardFlags.
func (s *Screen) SupportsEnhancedKeyboard() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.detectedProfile.hasKittyKeyboard
}

// IsRemote reports whether the terminal is connected through SSH.
func (s *Screen) IsRemote() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.detectedProfile.isRemote
}

// appendKeyboardFlags appends the push or pop, if any, that makes the terminal's
// state equal enabled. A push includes a query, whose reply marks the point in the
// input from which releases are reported.
func (o *outputState) appendKeyboardFlags(out []byte, enabled bool) []byte {
	if o.hasPushedKeyboardFlags == enabled {
		return out
	}
	o.hasPushedKeyboardFlags = enabled
	return append(out, selectString(enabled, pushKeyboardFlags+queryKeyboardFlags, popKeyboardFlags)...)
}

// releaseKeyboardFlags returns the sequence that pops the flags, if they are pushed.
func (s *Screen) releaseKeyboardFlags() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.output.appendKeyboardFlags(nil, false))
}

// GetBaseKey returns the key that the US layout has at the position of key, as of
// key's last reported press. ok is false if that is unknown or equal to key.
func (s *Screen) GetBaseKey(key Key) (base Key, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if baseRune, ok := s.baseRunes[key.Rune]; ok {
		return Key{tcell.KeyRune, baseRune}, true
	}
	return Key{}, false
}

// recordBaseKeyLocked stores the baseRune reported with key; 0 means equal to key.
func (s *Screen) recordBaseKeyLocked(key Key, baseRune rune) {
	if key.Code != tcell.KeyRune || baseRune == 0 || baseRune == key.Rune {
		delete(s.baseRunes, key.Rune)
		return
	}
	if len(s.baseRunes) >= maxBaseKeys {
		clear(s.baseRunes)
	}
	s.baseRunes[key.Rune] = baseRune
}
