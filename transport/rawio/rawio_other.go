//go:build !(linux && (amd64 || arm64))

package rawio

import (
	"io"
	"net"
)

func WrapStream(stream Stream) io.ReadWriter { return stream }

func WrapUDP(conn *net.UDPConn) UDPConn { return conn }

func NewKernelTimer() Timer { return NewRuntimeTimer() }
