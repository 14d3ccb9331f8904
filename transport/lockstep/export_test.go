package lockstep

// ForgeInput returns a packet from sender with an input for seat in frame.
func ForgeInput(sender, receiver *Node, seat Seat, frame Frame, input Input) []byte {
	r := buildNextPacket(sender, receiver)
	r.actions = []action{{seat, frame + 1, []Input{input}}}
	return r.encode()
}

// ForgeTurn returns a packet from sender that commits the receiver's next turn, with body as a
// command of owner.
func ForgeTurn(sender, receiver *Node, owner PeerID, body []byte) []byte {
	turn := receiver.getNextUncommittedTurn()
	turn.nextLength, turn.events = turn.length, []turnEvent{{CommandEvent, owner, commandFragment{Number: 1, Body: body}}}
	r := buildNextPacket(sender, receiver)
	r.turns = []committedTurn{turn}
	return r.encode()
}

func buildNextPacket(sender, receiver *Node) inputPacket {
	r := sender.buildInputPacket(sender.findPeer(receiver.self))
	r.sequence++
	return r
}

// ForgeHint returns a hint that no Node has checked or rate-limited.
func ForgeHint(seat Seat, frame Frame, input Input) []byte {
	return inputHint{seat, frame, input}.encode()
}
