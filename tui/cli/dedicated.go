package cli

import (
	"fmt"
	"io"
	"net/netip"

	"tanks/transport/joincode"
	"tanks/transport/netaddr"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui/userdata"
)

// openCodeFile returns the file that holds a dedicated host's join code, and stores
// generatedCode in it if it is new. On failure it prints a warning and returns nil, so that
// a host with a read-only home directory still runs.
//
// A code that a kick generates is never stored, because it ends with the guests' visit.
func (f *hostFlags) openCodeFile(directory string, generatedCode joincode.Code) *userdata.CodeFile {
	udpAddr, _ := netaddr.ParseListenAddr(f.listenAddress, 0) // opening the room reports an invalid address
	var sshAddr netip.AddrPort
	if f.sshAddress != "" {
		sshAddr, _ = netaddr.ParseListenAddr(f.sshAddress, sshd.DefaultPort)
	}
	file, err := userdata.OpenCodeFile(directory, udpAddr, sshAddr)
	if err == nil && file.Code == "" {
		if err = file.Save(generatedCode); err != nil {
			file.Close()
		}
	}
	if err != nil {
		printWarning(fmt.Sprintf("cannot store the join code, so a restart will change it: %v", err))
		return nil
	}
	return file
}

// newCodePrinter returns a view observer that writes the join code to out whenever it changes.
func newCodePrinter(out io.Writer) func(*room.Room) {
	var previous joincode.Code
	return func(r *room.Room) {
		code := r.GetView().Code
		if previous != "" && code != previous {
			printLogLine(out, "Join code: "+string(code))
		}
		previous = code
	}
}
