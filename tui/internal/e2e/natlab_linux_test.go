package e2e

import (
	bytecodec "encoding/binary" // the name binary is taken
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tanks/transport/memnet"
)

// startOnMemnet runs cmd in a network namespace of its own. The namespace's only interface is a
// TUN device, through which one UDP port exchanges datagrams with conn. It needs root.
func startOnMemnet(t testing.TB, cmd *exec.Cmd, conn *memnet.Conn) {
	t.Helper()
	ipPath, local := findProgram(t, "ip"), conn.GetAddr()
	started := make(chan error)
	var tun *os.File
	go func() {
		// The thread stays locked, so it exits with this goroutine and no other inherits its namespace.
		runtime.LockOSThread()
		err := unix.Unshare(unix.CLONE_NEWNET)
		if err == nil {
			tun, err = openTUN("tun0")
		}
		if err == nil {
			configure := exec.Command(ipPath, "-batch", "-")
			configure.Stdin = strings.NewReader(fmt.Sprintf("link set lo up\naddr add %s/24 dev tun0\nlink set tun0 up\nroute add default dev tun0\n", local.Addr()))
			err = configure.Run()
		}
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	if err := <-started; err != nil {
		t.Skipf("cannot run a process in a network namespace: %v", err)
	}
	t.Cleanup(func() {
		cmd.Wait()
		tun.Close()
		conn.Close()
	})
	go copyFromTUN(conn, tun, local.Port())
	go copyToTUN(tun, conn, local)
}

func openTUN(name string) (*os.File, error) {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	request, _ := unix.NewIfreq(name) // name is short
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// udpPacketHeader is an IPv4 header without options, and a UDP header.
type udpPacketHeader struct {
	VersionAndLength, _            uint8
	TotalLength                    uint16
	_                              uint32
	TimeToLive, Protocol           uint8
	Checksum                       uint16
	SourceIP, DestinationIP        [4]byte
	SourcePort, DestinationPort    uint16
	UDPLength, OptionalUDPChecksum uint16
}

const ipHeaderSize, udpHeaderSize, ipv4WithoutOptions = 20, 8, 0x45

func copyFromTUN(conn *memnet.Conn, tun *os.File, port uint16) {
	for buffer := make([]byte, 2048); ; {
		size, err := tun.Read(buffer)
		if err != nil {
			return
		}
		var h udpPacketHeader
		headerSize, err := bytecodec.Decode(buffer[:size], bytecodec.BigEndian, &h)
		if err == nil && h.VersionAndLength == ipv4WithoutOptions && h.Protocol == unix.IPPROTO_UDP && h.SourcePort == port {
			conn.WriteTo(buffer[headerSize:size], net.UDPAddrFromAddrPort(netip.AddrPortFrom(netip.AddrFrom4(h.DestinationIP), h.DestinationPort)))
		}
	}
}

func copyToTUN(tun *os.File, conn *memnet.Conn, local netip.AddrPort) {
	for buffer := make([]byte, 2048); ; {
		size, from, err := conn.ReadFrom(buffer)
		if err != nil {
			return
		}
		source := from.(*net.UDPAddr).AddrPort()
		packet, _ := bytecodec.Append(nil, bytecodec.BigEndian, udpPacketHeader{
			VersionAndLength: ipv4WithoutOptions, TotalLength: uint16(ipHeaderSize + udpHeaderSize + size), TimeToLive: 64, Protocol: unix.IPPROTO_UDP,
			SourceIP: source.Addr().As4(), DestinationIP: local.Addr().As4(),
			SourcePort: source.Port(), DestinationPort: local.Port(), UDPLength: uint16(udpHeaderSize + size),
		})
		var sum uint32
		for offset := 0; offset < ipHeaderSize; offset += 2 {
			sum += uint32(bytecodec.BigEndian.Uint16(packet[offset:]))
		}
		const checksumOffset = 10
		bytecodec.BigEndian.PutUint16(packet[checksumOffset:], 0xffff-uint16(sum%0xffff)) // one's complement, RFC 1071
		tun.Write(append(packet, buffer[:size]...))
	}
}
