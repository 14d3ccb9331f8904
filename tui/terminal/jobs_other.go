//go:build !unix

package terminal

// jobControl is a no-op on this platform, so Ctrl-Z is an ordinary key.
type jobControl struct{}

func newJobControl() jobControl           { return jobControl{} }
func (jobControl) getSuspendFunc() func() { return nil }
func (jobControl) runSignalLoop(*Screen)  {}
