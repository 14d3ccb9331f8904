package lockstep

import "slices"

// Small data is repeated on every tick until it is acknowledged, so a loss costs one frame.
// Repeating bulk data, such as a level or a backlog of turns, would congest a slow link. So
// one bulk batch is in flight per peer, and it is retransmitted only when the receiver
// acknowledges a later sequence number without acknowledging the batch.

const (
	bulkCommandBytes = 128
	bulkTurnCount    = 32
	maxPacketTurns   = 64
	// bulkAckTimeout is how many frames one member can delay the next bulk command.
	bulkAckTimeout = 30
)

// turnBatch is the last bulk batch of turns sent to a peer.
type turnBatch struct {
	end      Frame
	sequence sequenceNumber
}

// commandBatch is the last bulk batch of local commands sent to the sequencer.
type commandBatch struct {
	receiver PeerID
	first    commandNumber
	sequence sequenceNumber
}

// hasAckedSince reports whether peer has acknowledged a packet sent at least ticks after
// sequence number sent.
func (n *Node) hasAckedSince(peer *peerState, sent sequenceNumber, ticks Frame) bool {
	// Ages are compared because sequence numbers wrap.
	return Frame(n.sendHistory.newest-sent) >= Frame(n.sendHistory.newest-peer.ackedSequence)+ticks
}

func isBulkTurn(t committedTurn) bool {
	size := 0
	for _, e := range t.events {
		size += len(e.command.Body)
	}
	return size > bulkCommandBytes
}

// selectTurns returns the committed turns for the next packet to peer.
func (n *Node) selectTurns(peer *peerState) []committedTurn {
	start := peer.commitFrame
	isBatchInFlight := peer.turnBatch.end > start && !n.hasAckedSince(peer, peer.turnBatch.sequence, 0)
	if isBatchInFlight {
		start = peer.turnBatch.end
	}
	turns := n.getCommittedTurnsFrom(start)
	turns = turns[:min(len(turns), maxPacketTurns)]
	if i := slices.IndexFunc(turns, isBulkTurn); i >= 0 {
		turns = turns[:i+1]
	} else if len(turns) < bulkTurnCount {
		return turns
	}
	if isBatchInFlight {
		return nil
	}
	peer.turnBatch = turnBatch{turns[len(turns)-1].getEndFrame(), n.sendHistory.newest}
	return turns
}

// selectCommands returns those of the pending commands to send to sequencer in this tick.
func (n *Node) selectCommands(sequencer *peerState, pending []commandFragment) []commandFragment {
	commands, budget := selectWithinBudget(pending, maxTurnCommandBytes)
	if maxTurnCommandBytes-budget <= bulkCommandBytes {
		return commands
	}
	// The acknowledgement is a committed turn, which the sequencer sends once per turn length.
	last := &n.commands.batch
	isRepeat := last.receiver == sequencer.id && last.first == commands[0].Number
	if isRepeat && !n.hasAckedSince(sequencer, last.sequence, n.position.Length+1) {
		return nil
	}
	*last = commandBatch{sequencer.id, commands[0].Number, n.sendHistory.newest}
	return commands
}

// getCommandBudget returns how many bytes of commands the turn that starts at start may carry.
func (n *Node) getCommandBudget(start Frame) int {
	for _, t := range slices.Backward(n.committed) {
		if t.start < start-bulkAckTimeout {
			break
		}
		if isBulkTurn(t) && slices.ContainsFunc(n.getReachableMembers(), func(peer *peerState) bool { return peer.commitFrame < t.getEndFrame() }) {
			return bulkCommandBytes
		}
	}
	return maxTurnCommandBytes
}
