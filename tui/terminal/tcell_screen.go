package terminal

import "github.com/gdamore/tcell/v2"

var _ tcell.Screen = (*Screen)(nil)

func (s *Screen) Colors() int { return s.GetCapabilities().ColorCount }
func (s *Screen) CharacterSet() string {
	return selectString(s.GetCapabilities().ASCIIOnly, "US-ASCII", "UTF-8")
}
func (s *Screen) HasMouse() bool         { return true }
func (s *Screen) HasKey(tcell.Key) bool  { return true }
func (s *Screen) Tty() (tcell.Tty, bool) { return s.tty, true }

func (s *Screen) CanDisplay(r rune, withFallbacks bool) bool {
	return withFallbacks || r <= '~' || !s.GetCapabilities().ASCIIOnly
}

// The remaining tcell.Screen methods are no-ops: focus reporting is always on, every
// glyph has a fallback, and the window and clipboard are never modified.

func (s *Screen) EnableFocus()                                     {}
func (s *Screen) DisableFocus()                                    {}
func (s *Screen) RegisterRuneFallback(rune, string)                {}
func (s *Screen) UnregisterRuneFallback(rune)                      {}
func (s *Screen) SetStyle(tcell.Style)                             {}
func (s *Screen) SetCursorStyle(tcell.CursorStyle, ...tcell.Color) {}
func (s *Screen) LockRegion(int, int, int, int, bool)              {}
func (s *Screen) Resize(int, int, int, int)                        {}
func (s *Screen) SetSize(int, int)                                 {}
func (s *Screen) SetTitle(string)                                  {}
func (s *Screen) SetClipboard([]byte)                              {}
func (s *Screen) GetClipboard()                                    {}
