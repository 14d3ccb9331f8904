package lockstep_test

import (
	"bytes"
	"testing"
	"time"

	"tanks/transport/internal/netsim"
	. "tanks/transport/lockstep"
)

// wrongInput is never issued by a fakeGame.
const wrongInput Input = 0

func getNextFrame(g *fakeGame) Frame { return g.GetStats().ClockFrame + 1 }

// deliverOutbox passes the messages of peer from to their recipients with no delay, and returns
// their count.
func deliverOutbox(peers []*fakeGame, from PeerID) int {
	messages := peers[from-1].DrainOutbox()
	for _, m := range messages {
		peers[m.To-1].Receive(0, from, m.Data)
	}
	return len(messages)
}

func TestHintChangesThePredictionButNoTurn(t *testing.T) {
	runCluster := func(sendsHints bool) []byte {
		net, peers := startCluster(3, Auto, netsim.Link{Delay: 20 * ms})
		for range 50 {
			if frame := getNextFrame(peers[1]); sendsHints {
				peers[1].SubmitHint(0, 1, wrongInput)
				deliverOutbox(peers, 2)
				for i, g := range peers {
					if seats, in := g.DrainHintedSeats(), g.PredictInputs(frame)[1]; seats != 1<<1 || in != wrongInput {
						t.Fatalf("peer %d has hinted seats %08b and predicts %d, expected seat 1 and %d", i+1, seats, in, wrongInput)
					}
				}
			}
			net.RunFor(110 * ms)
			if in := peers[0].PredictInputs(getNextFrame(peers[1]))[1]; in == wrongInput {
				t.Fatal("the issued input did not supersede the hint")
			}
		}
		return peers[0].state
	}
	if !bytes.Equal(runCluster(true), runCluster(false)) {
		t.Error("hints changed the executed inputs")
	}
}

func TestHintIsAcceptedOnlyForTheSendersSeatAndACurrentFrame(t *testing.T) {
	_, peers := startCluster(3, Auto, netsim.Link{Delay: ms})
	receiver, next := peers[0], getNextFrame(peers[1])
	receiver.AddProvisionalPeer(9)
	for name, c := range map[string]struct {
		sender   PeerID
		seat     Seat
		frame    Frame
		expected SeatSet
	}{
		"own seat":        {2, 1, next, 1 << 1},
		"another's seat":  {2, 2, next, 0},
		"receiver's seat": {2, 0, next, 0},
		"free seat":       {2, 5, next, 0},
		"non-member":      {9, 1, next, 0},
		"issued frame":    {2, 1, next - 3, 0},
		"distant frame":   {2, 1, next + 100, 0},
	} {
		receiver.Receive(0, c.sender, ForgeHint(c.seat, c.frame, wrongInput))
		if seats := receiver.DrainHintedSeats(); seats != c.expected {
			t.Errorf("%s: hinted seats = %08b, expected %08b", name, seats, c.expected)
		}
	}
}

func TestHintRateIsLimited(t *testing.T) {
	net, peers := startCluster(2, Auto, netsim.Link{Delay: ms})
	sentCount, acceptedCount := 0, 0
	for i := range time.Second / ms {
		peers[0].SubmitHint(0, 0, Input(i))
		sentCount += len(peers[0].DrainOutbox())
		peers[0].Receive(0, 2, ForgeHint(1, getNextFrame(peers[1]), Input(i)))
		if peers[0].DrainHintedSeats().Contains(1) {
			acceptedCount++
		}
		net.RunFor(ms)
	}
	if sentCount < 15 || sentCount > 15+4 || acceptedCount < 30 || acceptedCount > 30+8 {
		t.Errorf("of 1,000 hints in 1 s, %d were sent and %d accepted; expected 15 and 30, plus a burst", sentCount, acceptedCount)
	}
}

func TestHubForwardsHints(t *testing.T) {
	net, peers := startCluster(3, Auto, netsim.Link{Delay: ms})
	for _, g := range peers {
		g.roster.Hub = 1
	}
	dropLink(net, 2, 3)
	dropLink(net, 3, 2)
	net.RunFor(time.Second)
	peers[1].SubmitHint(0, 1, wrongInput)
	if sent, forwarded := deliverOutbox(peers, 2), deliverOutbox(peers, 1); sent != 1 || forwarded != 1 || peers[2].DrainHintedSeats() != 1<<1 {
		t.Errorf("%d hints were sent and %d forwarded, expected one that reaches peer 3 through the hub", sent, forwarded)
	}
}
