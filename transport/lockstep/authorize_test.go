package lockstep_test

import (
	"testing"
	"time"

	"tanks/transport/internal/netsim"
	. "tanks/transport/lockstep"
)

// Peer 1 is the sequencer, and has no path to peer 2. Peer 3 sends data in their names.
func TestNoMemberSendsDataForAnother(t *testing.T) {
	const forgedInput Input = 0xee
	net, peers := startCluster(3, Auto, netsim.Link{Delay: ms})
	dropLink(net, 1, 2)
	dropLink(net, 2, 1)
	net.RunFor(600 * ms)
	frame := peers[0].GetStats().ClockFrame + 10
	peers[0].Receive(0, 3, ForgeInput(peers[2].Node, peers[0].Node, 1, frame, forgedInput))
	if peers[0].PredictInputs(frame)[1] == forgedInput {
		t.Error("the sequencer accepted an input of peer 2 from peer 3")
	}
	peers[1].Receive(0, 3, ForgeTurn(peers[2].Node, peers[1].Node, 1, []byte("forged")))
	if net.RunFor(time.Second); len(peers[1].commands) > 0 {
		t.Error("peer 2 executed a turn from peer 3")
	}
}

func TestOnlyTheSequencerDrivesItsSeats(t *testing.T) {
	const botSeat Seat = 7
	net, peers := startCluster(3, Auto, netsim.Link{Delay: ms})
	for _, g := range peers {
		g.roster.SequencerSeats = 1 << botSeat
	}
	net.RunFor(100 * ms)
	frame := peers[1].GetStats().ClockFrame + 10
	peers[1].Receive(0, 3, ForgeInput(peers[2].Node, peers[1].Node, botSeat, frame, 0xee))
	if peers[1].PredictInputs(frame)[botSeat] == 0xee {
		t.Error("peer 2 accepted an input from peer 3 for a seat of the sequencer")
	}
}
