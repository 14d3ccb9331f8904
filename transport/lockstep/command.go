package lockstep

import "slices"

const (
	// MaxCommandSize is the longest command, in bytes.
	MaxCommandSize = 16 << 10
	// maxFragmentSize limits the command bytes in one turn, so that a turn fits in a datagram.
	maxFragmentSize    = 400
	maxQueuedFragments = 512
	fragmentOverhead   = 16 // encoded bytes in addition to the body

	maxTurnCommandBytes = maxFragmentSize + fragmentOverhead
)

// commandNumber numbers one peer's fragments. The owner retransmits each until it is
// committed, and the sequencer commits each number once.
type commandNumber uint32

// commandQueue holds the local fragments that have not yet executed.
type commandQueue struct {
	lastNumber commandNumber
	pending    []commandFragment
	batch      commandBatch
}

// SubmitCommand queues body for every peer's game, which receives it exactly once, in
// submission order and in the same turn. It returns false if body exceeds MaxCommandSize or
// the queue is full.
func (n *Node) SubmitCommand(body []byte) bool {
	q := &n.commands
	if len(body) > MaxCommandSize || len(q.pending)+len(body)/maxFragmentSize >= maxQueuedFragments {
		return false
	}
	isCompressed := false
	if len(body) > maxFragmentSize {
		if compressed := compress(body); len(compressed) < len(body) {
			body, isCompressed = compressed, true
		}
	}
	for fragment := range slices.Chunk(body, maxFragmentSize) {
		body = body[len(fragment):]
		q.lastNumber++
		q.pending = append(q.pending, commandFragment{q.lastNumber, len(body) > 0, fragment, isCompressed})
	}
	return true
}

// CountPendingFragments returns how many fragments of local commands have not yet executed.
func (n *Node) CountPendingFragments() int { return len(n.commands.pending) }

func (q *commandQueue) removeExecuted(through commandNumber) {
	q.pending = slices.DeleteFunc(q.pending, func(c commandFragment) bool { return c.Number <= through })
}

// selectWithinBudget returns the longest prefix of commands that fits in budget bytes, and the
// remaining budget.
func selectWithinBudget(commands []commandFragment, budget int) ([]commandFragment, int) {
	for i, c := range commands {
		if len(c.Body)+fragmentOverhead > budget {
			return commands[:i], budget
		}
		budget -= len(c.Body) + fragmentOverhead
	}
	return commands, budget
}

// sendCommands sends the uncommitted local commands to the sequencer.
func (n *Node) sendCommands() {
	sequencer := n.findPeer(n.epoch.Sequencer)
	if sequencer == nil || !n.isReachableInEpoch(sequencer) {
		return
	}
	if commands := n.selectCommands(sequencer, selectAfter(n.commands.pending, n.getCommittedNumber(n.self))); len(commands) > 0 {
		n.enqueueMessage(sequencer, controlMessage{Commands: commands}.encode())
	}
}

// getCommittedNumber returns the number of owner's last command in a committed turn.
func (n *Node) getCommittedNumber(owner PeerID) commandNumber {
	number := n.position.Commands[owner].Number
	for e := range n.iterateUnexecutedEvents {
		if e.peer == owner && e.kind == CommandEvent {
			number = e.command.Number
		}
	}
	return number
}

func (peer *peerState) receiveCommands(commands []commandFragment) {
	if peer.isMember && !slices.ContainsFunc(commands, func(c commandFragment) bool { return len(c.Body) > maxFragmentSize }) {
		peer.commands = commands
	}
}

func selectAfter(commands []commandFragment, number commandNumber) []commandFragment {
	for len(commands) > 0 && commands[0].Number <= number {
		commands = commands[1:]
	}
	return commands
}

// collectCommandEvents returns the command events for the turn being committed.
func (n *Node) collectCommandEvents() (events []turnEvent) {
	budget := n.getCommandBudget(n.pending.commitFrame)
	members := n.roster.Members
	for i := range members {
		// Round-robin order prevents one member from starving the others.
		id := members[(i+int(n.position.Turn%TurnNumber(len(members))))%len(members)].ID
		pending := n.commands.pending
		if peer := n.findPeer(id); peer != nil {
			pending = peer.commands
		}
		pending, budget = selectWithinBudget(selectAfter(pending, n.getCommittedNumber(id)), budget)
		for _, c := range pending {
			events = append(events, turnEvent{CommandEvent, id, c})
		}
	}
	return events
}

// reassembleEvents converts the events of a committed turn for the game, and joins fragments
// into commands.
func (n *Node) reassembleEvents(committed []turnEvent) (events []Event) {
	for _, e := range committed {
		if e.kind != CommandEvent {
			events = append(events, Event{Kind: e.kind, Peer: e.peer})
			continue
		}
		progress := n.position.Commands[e.peer]
		// A gap in the numbers means that earlier fragments executed in a discarded epoch.
		if e.command.Number != progress.Number+1 || len(progress.Partial) >= MaxCommandSize {
			progress.Partial = nil
		}
		progress = commandProgress{e.command.Number, append(progress.Partial, e.command.Body...)}
		if !e.command.HasMore {
			body, ok := progress.Partial, true
			if e.command.IsCompressed {
				body, ok = decompress(body, MaxCommandSize)
			}
			if ok {
				events = append(events, Event{CommandEvent, e.peer, body})
			}
			progress.Partial = nil
		}
		n.position.Commands[e.peer] = progress
	}
	return events
}
