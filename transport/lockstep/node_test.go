package lockstep_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tanks/transport/internal/netsim"
	. "tanks/transport/lockstep"
)

const ms = time.Millisecond

// fakeGame records the turns that it executes. Peer N controls seat N-1, and each input
// encodes the frame in which it was issued.
type fakeGame struct {
	*Node
	roster   Roster
	state    []byte
	executed []executedTurn
	commands [][]byte
}

type executedTurn struct {
	Turn
	clock Frame
}

func getExpectedInput(frame Frame) Input { return Input(frame%255 + 1) }

func (g *fakeGame) GetRoster() Roster                 { return g.roster }
func (g *fakeGame) ComputeHash() uint64               { return uint64(len(g.state)) }
func (g *fakeGame) EncodeSnapshot(PeerID) []byte      { return g.state }
func (g *fakeGame) GetStateHistory(Frame) []byte      { return nil }
func (g *fakeGame) HandleSnapshotError(PeerID, error) {}
func (g *fakeGame) HandleRollback(Frame)              {}
func (g *fakeGame) HandleDesync(Frame, []byte)        {}

func (g *fakeGame) RestoreSnapshot(snapshot []byte, _ Frame) error {
	g.state = snapshot
	return nil
}

func (g *fakeGame) SampleInputs(frame Frame, seats SeatSet) (inputs Inputs) {
	for seat := range seats.All {
		inputs[seat] = getExpectedInput(frame)
	}
	return inputs
}

func (g *fakeGame) RunTurn(turn Turn) {
	g.executed = append(g.executed, executedTurn{turn, g.GetStats().ClockFrame})
	for _, inputs := range turn.Frames {
		for _, in := range inputs[:len(g.roster.Members)] {
			g.state = append(g.state, byte(in))
		}
	}
	for _, e := range turn.Events {
		if e.Kind == CommandEvent {
			g.commands = append(g.commands, e.Body)
		}
	}
}

// startCluster returns size peers in a steady state, with empty lists of executed turns.
func startCluster(size int, policy SyncPolicy, link netsim.Link) (*netsim.Network, []*fakeGame) {
	net := netsim.New(1, link)
	roster := Roster{SyncPolicy: policy}
	for i := range size {
		roster.Members = append(roster.Members, Member{ID: PeerID(i + 1), Number: PeerNumber(i + 1), Seats: 1 << i})
	}
	var peers []*fakeGame
	for _, m := range roster.Members {
		g := &fakeGame{roster: roster}
		if m.ID == 1 {
			g.Node = Bootstrap(0, m.ID, g)
		} else {
			g.Node = NewNode(0, m.ID, g)
			g.RequestSnapshot(1)
		}
		peers = append(peers, g)
		net.AddMachine(m.ID, g, 1)
		net.RunFor(7 * ms)
	}
	net.RunFor(8 * time.Second)
	for _, g := range peers {
		g.executed = nil
	}
	return net, peers
}

func dropLink(net *netsim.Network, from, to PeerID) {
	before := net.Route
	net.Route = func(a, b PeerID) netsim.Link {
		if a == from && b == to {
			return netsim.Blackhole
		}
		return before(a, b)
	}
}

func TestAnActionRunsTwoTurnsAfterItIsIssued(t *testing.T) {
	for roundTrip, length := range map[time.Duration]Frame{ms: 1, 30 * ms: 2, 100 * ms: 5, 200 * ms: 8} {
		net, peers := startCluster(4, Auto, netsim.Link{Delay: roundTrip / 2})
		net.RunFor(5 * time.Second)
		for i, g := range peers {
			if len(g.executed) < 15 {
				t.Fatalf("at %v peer %d ran %d turns", roundTrip, i, len(g.executed))
			}
			for k, turn := range g.executed[:len(g.executed)-2] {
				// At MaxTurnLength, a commit can reach a guest one frame into T+2.
				if dueTurn := g.executed[k+2]; turn.clock < dueTurn.Start || turn.clock > dueTurn.Start+length/MaxTurnLength || Frame(len(turn.Frames)) != length {
					t.Fatalf("at %v peer %d ran the turn of %d frames from %d with its clock at %d, and T+2 begins at %d",
						roundTrip, i, len(turn.Frames), turn.Start, turn.clock, dueTurn.Start)
				}
				for offset, inputs := range turn.Frames {
					if in := getExpectedInput(turn.Start + Frame(offset)); inputs != (Inputs{in, in, in, in}) {
						t.Fatalf("at %v peer %d ran %v with expected input %d", roundTrip, i, inputs, in)
					}
				}
			}
		}
	}
}

func TestNoTurnRunsWithoutAnAwaitedAction(t *testing.T) {
	net, peers := startCluster(3, Strict, netsim.Link{Delay: ms})
	net.SuspendMachine(3, 4*time.Second)
	last := peers[2].GetStats().ClockFrame
	net.RunFor(3900 * ms)
	for _, g := range peers {
		if f := g.GetStats(); f.Frame > last+1 {
			t.Errorf("frame %d ran, and the last action was for %d", f.Frame-1, last)
		}
	}
}

// Peer 2 sends but does not receive, so only its acknowledgements are missing.
func TestSequencerRunsNoTurnWithoutAnAwaitedConfirmation(t *testing.T) {
	net, peers := startCluster(2, Strict, netsim.Link{Delay: ms})
	dropLink(net, 1, 2)
	last := peers[0].GetStats().ClockFrame
	net.RunFor(900 * ms)
	if f := peers[0].GetStats(); f.Frame > last+1 || f.PendingInputCount < 2*20 || f.ConfirmedPeerCount != 0 {
		t.Errorf("the last action confirmed was for frame %d, and the sequencer is at %+v", last, f)
	}
}

// The sequencer has every input and commits the turns, so peer 2 lacks only an acknowledgement.
func TestAGuestAwaitsAnotherGuestsConfirmationBriefly(t *testing.T) {
	net, peers := startCluster(3, Strict, netsim.Link{Delay: ms})
	dropLink(net, 3, 2)
	net.RunFor(time.Second)
	var waited Frame
	for _, turn := range peers[1].executed {
		waited = max(waited, turn.clock-turn.Start-2)
	}
	if last := peers[1].executed[len(peers[1].executed)-1]; waited != 3 || last.clock != last.Start+2 {
		t.Errorf("it waited %d frames, and ran frame %d at %d", waited, last.Start, last.clock)
	}
}

func TestLossDuplicationAndReorderingChangeNothing(t *testing.T) {
	net, peers := startCluster(4, Strict, netsim.Link{Delay: ms})
	net.Route = func(_, _ PeerID) netsim.Link {
		return netsim.Link{Delay: 60 * ms, Jitter: 60 * ms, Loss: 0.25, Duplicate: 0.3}
	}
	net.RunFor(30 * time.Second)
	for i, g := range peers {
		next := g.executed[0].Start
		for _, turn := range g.executed {
			for _, inputs := range turn.Frames {
				if slices.Contains(inputs[:4], 0) || inputs != peers[0].getExecutedInputs(next) {
					t.Fatalf("peer %d ran %v in frame %d", i, inputs, next)
				}
				next++
			}
		}
		if next-g.executed[0].Start < 850 {
			t.Errorf("peer %d ran %d frames", i, next-g.executed[0].Start)
		}
	}
}

// getExecutedInputs returns the inputs executed in frame, or the expected ones if frame has
// not executed.
func (g *fakeGame) getExecutedInputs(frame Frame) (inputs Inputs) {
	for seat := range g.roster.Members {
		inputs[seat] = getExpectedInput(frame)
		if at := int(frame-1)*len(g.roster.Members) + seat; at < len(g.state) {
			inputs[seat] = Input(g.state[at])
		}
	}
	return inputs
}

func TestCommandsRunOnceAndInOrder(t *testing.T) {
	net, peers := startCluster(3, Auto, netsim.Link{Delay: 20 * ms, Jitter: 20 * ms, Loss: 0.2, Duplicate: 0.3})
	var sent [][]byte
	for i := range 20 {
		sent = append(sent, make([]byte, 1+4*i*i))
		// Random bytes do not compress, so these commands are fragmented.
		rand.NewChaCha8([32]byte{byte(i)}).Read(sent[i][:len(sent[i])>>(i%2)])
		peers[2].SubmitCommand(sent[i])
	}
	net.RunFor(20 * time.Second)
	for i, g := range peers {
		if !slices.EqualFunc(g.commands, sent, bytes.Equal) {
			t.Errorf("peer %d ran %d commands, which differ from those submitted", i, len(g.commands))
		}
	}
	if peers[0].SubmitCommand(make([]byte, MaxCommandSize+1)) {
		t.Error("a command longer than MaxCommandSize was accepted")
	}
}

func TestTurnLengthIncreasesImmediatelyAndDecreasesGradually(t *testing.T) {
	net, peers := startCluster(3, Auto, netsim.Link{Delay: ms})
	for _, step := range []struct {
		delay, wait time.Duration
		length      Frame
	}{{50 * ms, time.Second, 5}, {ms, 1500 * ms, 5}, {ms, 2 * time.Second, 4}, {ms, 6 * time.Second, 1}} {
		net.Route = func(_, _ PeerID) netsim.Link { return netsim.Link{Delay: step.delay} }
		net.RunFor(step.wait)
		if actual := peers[1].GetStats().TurnLength; actual != step.length {
			t.Errorf("after %+v a turn has %d frames", step, actual)
		}
	}
}

// Sequence numbers wrap after 36 minutes.
func TestDriftingClocksStaySyncedAcrossSequenceWrap(t *testing.T) {
	for _, rate := range []float64{0.99, 1.01} {
		net, peers := startCluster(1, Auto, netsim.Link{Delay: ms})
		net.RunFor(1<<16*FrameTime - time.Minute)
		host := peers[0]
		host.state = nil
		host.roster.Members = append(host.roster.Members, Member{ID: 2, Number: 2, Seats: 2})
		guest := &fakeGame{roster: host.roster}
		guest.Node = NewNode(0, 2, guest)
		guest.RequestSnapshot(1)
		net.AddMachine(2, guest, rate)
		net.RunFor(2 * time.Minute)
		for _, turn := range guest.executed[60:] {
			if in := getExpectedInput(turn.Start); turn.Frames[0] != (Inputs{in, in}) || turn.clock != turn.Start+2 {
				t.Fatalf("at rate %v, %+v", rate, turn)
			}
		}
		if frame := guest.GetStats().Frame; frame < 1<<16 {
			t.Errorf("only frame %d was reached", frame)
		}
	}
}

// After 65,536 frames the low 16 bits of the sequencer's frame equal the suspended peer's.
func TestLongSuspensionRunsNoTurnAtTheWrongFrame(t *testing.T) {
	net, peers := startCluster(2, Optimistic, netsim.Link{Delay: ms})
	const suspension = 1 << 16 * FrameTime
	net.SuspendMachine(2, suspension)
	net.RunFor(suspension + 2*time.Second)
	for _, turn := range peers[1].executed {
		if actual, expected := turn.Frames[0][0], getExpectedInput(turn.Start); actual != expected {
			t.Fatalf("frame %d ran with input %d, expected %d", turn.Start, actual, expected)
		}
	}
	if lag := peers[0].GetStats().Frame - peers[1].GetStats().Frame; lag > MaxPrediction {
		t.Errorf("the peer is %d frames behind 2 s after it resumed", lag)
	}
}
