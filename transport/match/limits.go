package match

import (
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
)

// Package lockstep imports nothing of the game, so it states the limits that its formats assume.
// A conversion below fails to compile if one of them differs from the value of its owner.
const (
	_ = uint(sim.MaxSeats-lockstep.MaxSeats) + uint(lockstep.MaxSeats-sim.MaxSeats)
	_ = uint(sim.FramesPerSecond-time.Second/lockstep.FrameTime) + uint(time.Second/lockstep.FrameTime-sim.FramesPerSecond)
	_ = uint(transport.MaxPayload-lockstep.MaxMessageSize) + uint(lockstep.MaxMessageSize-transport.MaxPayload)
)
