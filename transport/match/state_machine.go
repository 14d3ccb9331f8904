package match

import (
	"slices"

	"github.com/zeebo/xxh3"

	"tanks/sim"
	"tanks/sim/bot"
	"tanks/transport/lockstep"
)

// stateMachine implements [lockstep.Game]. Only state is replicated; the other fields are local.
type stateMachine struct {
	state    *replicatedState
	self     lockstep.PeerID
	identity identity
	options  Options
	clients  []*client
	node     *lockstep.Node
	now      lockstep.Time

	frame       lockstep.Frame // the next frame of the confirmed world
	predicted   sim.World
	issuedFrame lockstep.Frame
	controllers [sim.MaxSeats]seatController

	recorder    recorderAdapter
	history     worldHistory
	highlights  highlightRecorder
	collector   statsCollector
	repairCount int
}

// seatController produces the inputs of one locally controlled seat.
type seatController struct {
	firstFrame lockstep.Frame // of local input; 0 if the seat is not local
	trigger    sim.Trigger
	bot        *bot.Bot
}

func (sm *stateMachine) GetRoster() lockstep.Roster { return sm.state.buildRoster() }
func (sm *stateMachine) ComputeHash() uint64        { return xxh3.Hash(sm.state.encodeWithLog(nil)) }

func (sm *stateMachine) EncodeSnapshot(recipient lockstep.PeerID) []byte {
	return sm.state.encodeWithLog(sm.state.filterLogForPeer(recipient))
}

func (sm *stateMachine) RunTurn(turn lockstep.Turn) {
	var events []sim.Event
	for _, e := range turn.Events {
		if e.Kind != lockstep.CommandEvent {
			sm.options.Logger.Info("peer presence changed", "peer", e.Peer, "connected", e.Kind == lockstep.PeerReconnected)
		}
		events = sm.state.applyEvent(e, events)
		sm.recordUserCommand(e)
	}
	sm.frame = turn.Start
	for _, inputs := range turn.Frames {
		if !sm.state.isFinished() {
			sm.stepFrame(toSimInputs(inputs), events)
		}
		events = nil
		sm.frame++
		if sm.state.Playing && sm.state.countPeers() > 1 {
			sm.history.recordWorld(sm.frame, &sm.state.world)
		}
	}
}

// stepFrame runs one frame of the confirmed world.
func (sm *stateMachine) stepFrame(in sim.Inputs, events []sim.Event) {
	sm.state.expireAbsentPlayers()
	sm.state.drainDebts()
	sm.state.updateDedicated(in)
	sm.state.advanceLifecycle()
	sm.recorder.syncState(sm.state, sm.getStats())
	if !sm.state.Playing {
		return
	}
	events = sm.state.appendSeatEvents(sm.state.expirePause(events))
	wasOver := sm.state.world.Phase == sim.Over
	if sm.highlights.stepWorld(sm.state, in, events); !wasOver && sm.state.world.Phase == sim.Over {
		sm.state.recordRoundResult()
	}
	sm.recorder.recordFrame(in, events, &sm.state.world)

	isLate := false
	for seat, controller := range sm.controllers {
		isLate = isLate || controller.firstFrame != 0 && controller.firstFrame <= sm.frame && in[seat] == 0 && !sm.state.Seats[seat].isDrivenByBot()
	}
	sm.collector.recordConfirmedFrame(sm.now, &sm.state.world, isLate)
}

func (sm *stateMachine) RestoreSnapshot(snapshot []byte, frame lockstep.Frame) error {
	s, err := decodeState(snapshot)
	if err != nil {
		return err
	}
	if !sm.collector.Started && s.world.Phase != sim.Countdown {
		sm.collector.FirstFrame = s.world.Frame
	}
	s.mergeLog(sm.state.filterLogForPeer(sm.self))
	sm.state, sm.frame = s, frame
	sm.predicted, sm.issuedFrame = s.world, frame-1
	sm.options.Logger.Info("snapshot installed", "frame", frame, "size", len(snapshot))
	sm.history.clearEntries()
	sm.highlights = highlightRecorder{}
	sm.recorder.handleRestore(s, sm.getStats())
	return nil
}

func (sm *stateMachine) HandleSnapshotError(source lockstep.PeerID, err error) {
	sm.options.Logger.Warn("snapshot rejected", "peer", source, "error", err)
}

// SampleInputs predicts the world up to frame, so that players and bots act on the current state.
func (sm *stateMachine) SampleInputs(frame lockstep.Frame, seats lockstep.SeatSet) (inputs lockstep.Inputs) {
	sm.collector.recordIssuedFrame(sm.now, sm.state.Playing && !sm.state.isFinished())
	sm.issuedFrame = frame
	if !sm.state.Playing {
		sm.controllers = [sim.MaxSeats]seatController{}
		return inputs
	}
	sm.predicted = sm.state.world
	sm.predictWorld(&sm.predicted, frame)
	inputs = sm.node.PredictInputs(frame)
	for seat := range sim.Seat(sim.MaxSeats) {
		controller := &sm.controllers[seat]
		if !seats.Contains(lockstep.Seat(seat)) {
			*controller = seatController{}
			continue
		}
		if controller.firstFrame == 0 {
			controller.firstFrame = frame
		}
		inputs[seat] = lockstep.Input(controller.trigger.Input(sm.getIntent(seat), sm.state.world.Players[seat].Shot))
	}
	sm.predicted.Step(toSimInputs(inputs))
	return inputs
}

// predictWorld advances w, a copy of the confirmed world, to just before frame end.
func (sm *stateMachine) predictWorld(w *sim.World, end lockstep.Frame) {
	for frame := sm.frame; frame < end; frame++ {
		w.Step(toSimInputs(sm.node.PredictInputs(frame)))
	}
}

// getIntent asks the input source of the seat's member, or a bot if there is none.
func (sm *stateMachine) getIntent(seat sim.Seat) sim.Intent {
	if occupant := sm.state.Seats[seat]; !occupant.isDrivenByBot() {
		m, source := sm.getOwnMember(), sm.options.InputSource
		if occupant.Peer != sm.self {
			c := sm.findClient(occupant.Peer)
			if c == nil {
				return sim.Intent{} // detached; its commandQuit is pending
			}
			m, source = sm.state.findMember(occupant.Peer), c.options.InputSource
			if !c.isAdmittedAs(m) {
				m = nil
			}
		}
		if m != nil && source != nil {
			if player := slices.Index(m.getPlayerNames(), occupant.Name); player >= 0 {
				return source(player, &sm.predicted, seat)
			}
		}
	}
	controller := &sm.controllers[seat]
	if controller.bot == nil {
		controller.bot = bot.New(seat, sm.state.Setup.Skill, sm.state.Setup.Seed)
	}
	return controller.bot.Decide(&sm.predicted)
}

func (sm *stateMachine) getStats() Stats {
	stats := sm.collector.Stats
	stats.Desyncs = max(sm.state.DesyncCount, sm.repairCount) // a local repair counts before its command is committed
	return stats
}

func toSimInputs(inputs lockstep.Inputs) (in sim.Inputs) {
	for seat, input := range inputs {
		in[seat] = sim.Input(input)
	}
	return in
}
