package sim

func newFlag(home Cell) Flag { return Flag{Exists: true, Home: home, Position: home.ToPoint()} }

// IsAtHome reports whether the flag is at f.Home.
func (f *Flag) IsAtHome() bool { return !f.Carried && f.Return == 0 }

// IsCarriedBy reports whether a tank carries the flag.
func (f *Flag) IsCarriedBy(id TankID) bool { return f.Carried && TankID(f.Carrier) == id }

// updateFlags updates both flags before it checks for captures, so the result is independent of
// team order.
func (w *World) updateFlags() {
	if w.Mode != CaptureTheFlag {
		return
	}
	for team := range Team(Teams) {
		w.updateFlag(team)
	}
	for team := range Team(Teams) {
		ownFlag, opposingFlag := &w.Flags[team], &w.Flags[team.GetOpponent()]
		if ownFlag.Exists && ownFlag.IsAtHome() && opposingFlag.Carried && opposingFlag.Position.GetBox().Overlaps(ownFlag.Position.GetBox().Expand(-w.Rules.PickupInset)) {
			addScore(&w.TeamScores[team], 1)
			w.creditObjective(opposingFlag.Carrier)
			w.appendFeedEntry(FeedEntry{Kind: FlagCaptured, Actor: TankID(opposingFlag.Carrier), Team: team.GetOpponent()})
			*opposingFlag = newFlag(opposingFlag.Home)
		}
	}
}

func (w *World) updateFlag(team Team) {
	f := &w.Flags[team]
	if !f.Exists {
		return
	}
	if f.Carried {
		f.Position = w.Tanks[f.Carrier].Position
		return
	}
	s, touched := w.pickOverlappingSeat(f.Position.GetBox().Expand(-w.Rules.PickupInset), func(s Seat) bool {
		return w.Players[s].Team != team || !f.IsAtHome()
	})
	switch {
	case touched && w.Players[s].Team != team:
		f.Carried, f.Carrier, f.Position, f.Return = true, s, w.Tanks[s].Position, 0
		w.appendFeedEntry(FeedEntry{Kind: FlagTaken, Actor: TankID(s), Team: team})
	case touched:
		*f = newFlag(f.Home)
		w.appendFeedEntry(FeedEntry{Kind: FlagReturned, Actor: TankID(s), Team: team})
	case f.Return.countDown():
		*f = newFlag(f.Home)
		w.appendFeedEntry(FeedEntry{Kind: FlagReturned, Actor: NoTank, Team: team})
	}
}

// NoTank is the Actor of a FeedEntry that no tank caused, such as a flag's return on timeout. The
// ID is unused in versus modes.
const NoTank TankID = MaxTanks - 1

// dropFlag releases the flag that tank id carries, if any, at its current position.
func (w *World) dropFlag(id TankID) {
	for team := range Team(Teams) {
		if f := &w.Flags[team]; f.IsCarriedBy(id) {
			f.Carried, f.Carrier, f.Return = false, 0, max(w.Rules.FlagReturnDelay, 1)
			w.appendFeedEntry(FeedEntry{Kind: FlagDropped, Actor: id, Team: team})
		}
	}
}
